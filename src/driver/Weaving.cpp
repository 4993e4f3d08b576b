#include "driver/Weaving.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>

#include "base/Files.h"
#include "driver/Build.h"
#include "driver/Metrics.h"
#include "driver/Paths.h"
#include "frontend/clang/ClangFrontend.h"
#include "frontend/java/JavaFrontend.h"
#include "transform/stage/EmbedQuotes.h"

namespace weft {
namespace {

std::optional<std::pair<std::uint64_t, std::uint64_t>> identityOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

void requireWritableFile(const std::string& path) {
  std::string existing = realPath(path);
  const bool isFolder = access((existing + "/.").c_str(), F_OK) == 0;
  while (access(existing.c_str(), F_OK) != 0 && errno == ENOENT) existing = parentOf(existing);
  if (isFolder || access(existing.c_str(), W_OK) != 0)
    throw Error(fmt::format("can't write '{}': {}", path, std::strerror(isFolder ? EISDIR : errno)));
}

std::unique_ptr<Program> parseProject(const Project& project) {
  const std::vector<CompileCommand> commands = project.wovenCommands();
  return std::make_unique<Program>(
      commands, project.isJava() ? std::make_shared<JavaFrontend>(commands) : makeClangFrontend());
}

Weaving::Weaving(const Project& project, const WeaveSettings& settings) : metricsFile_(settings.metricsFile) {
  const auto start = std::chrono::steady_clock::now();
  const auto parse = [&]() -> Program& { return *(program_ = parseProject(project)); };
  script::StrategyOptions options = settings.strategy;
  options.compile = [&](Program& program, const script::TrialBuild& trial) {
    buildTrial(project, program, trial);
  };
  if (!options.path.empty() || !options.lastModule.empty())
    strategy_ = script::runStrategy(parse, options);
  else
    parse();
  embedQuotesAtFinish(*program_);
  program_->finish();
  seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  if (settings.strategy.settings.contains("freeze"))
    strategy_.files.push_back(settings.strategy.settings.at("freeze"));
  std::vector<std::string> read = strategy_.files;
  append(read, CompilerArguments(project.linkFlags).wordsOf({ArgumentRole::LinkInput}));
  append(read, project.java.libraries);
  for (const BuildUnit& unit : project.units)
    read.push_back(realPath(unit.command.file, unit.command.directory));
  for (const SourceFile* file : program_->files())
    if (!file->isNew()) read.push_back(file->path());
  for (const std::string& path : read)
    if (const auto identity = identityOf(path)) inputs_.insert(*identity);

  if (metricsFile_.empty()) return;
  refuseOverwritingInput(metricsFile_);
  requireWritableFile(metricsFile_);
}

void Weaving::refuseOverwritingInput(const std::string& output) const {
  if (const auto identity = identityOf(output); identity && inputs_.contains(*identity))
    throw UsageError(fmt::format("can't write '{}': it is one of the input files", output),
                     "weft never writes what it reads; choose another place for the output");
}

void Weaving::writeMetrics() const {
  if (!metricsFile_.empty()) writeFile(metricsFile_, metricsJson(*program_, strategy_.counts, seconds_));
}

}  // namespace weft
