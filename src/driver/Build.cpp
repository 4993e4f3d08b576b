#include "driver/Build.h"

#include <fmt/core.h>
#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/Files.h"
#include "base/Parallel.h"
#include "driver/JavaBuild.h"
#include "driver/Overlay.h"
#include "driver/Paths.h"
#include "driver/Requirements.h"
#include "transform/stage/EmbedQuotes.h"
#include "tree/KernelSource.h"

namespace weft {
namespace {

/// Whether the compiler writes files beside the object that outlive the build, as it does for coverage.
bool writesBesideObject(const BuildUnit& unit) {
  return std::ranges::any_of(unit.command.flags, [](const std::string& flag) {
    for (const char* prefix : {"--coverage", "-ftest-coverage", "-fprofile-", "-gsplit-dwarf", "-save-temps",
                               "-fstack-usage", "-fdump-", "-fsave-optimization-record", "-ftime-trace"})
      if (flag.starts_with(prefix)) return true;
    return false;
  });
}

class Builder {
public:
  Builder(const Project& project, const Program& program, const std::string& output,
          Process::Output messages = Process::Output::Shared)
      : project_(project),
        program_(program),
        output_(output),
        messages_(messages),
        units_(project.units),
        overlay_(program) {}

  void run(const std::string& keptObjects = {}) {
    addNewSources();
    std::erase_if(units_, [](const BuildUnit& unit) { return isKernelSource(unit.command.file); });
    nameObjects();
    inParallel(units_.size(), [&](size_t index) { compile(units_[index], objects_[index]); });
    link();
    for (size_t index = 0; !keptObjects.empty() && index < objects_.size(); ++index)
      writeFile(keptObjectPath(keptObjects, index), readFile(objects_[index]));
  }

  void writeAssembly(const std::string& source, std::vector<std::string> flags) {
    addNewSources();
    flags.emplace_back("-S");
    for (const BuildUnit& unit : units_)
      if (realPath(unit.command.file, unit.command.directory) == source) compile(unit, output_, flags);
  }

private:
  void addNewSources() {
    for (const SourceFile* file : program_.files()) {
      if (!file->isNew() || file->isHeader()) continue;
      BuildUnit unit{.command = file->command()};
      unit.command.compiler = compilerFromEnvironment(unit.command.language).compiler;
      for (const BuildUnit& other : project_.units)
        if (other.kind == unit.kind && other.command.language == unit.command.language)
          unit.command.compiler = other.command.compiler;
      units_.push_back(std::move(unit));
    }
  }

  void nameObjects() {
    std::set<std::string> taken;
    for (const BuildUnit& unit : units_) {
      if (unit.kind == BuildUnit::Kind::Object) {
        objects_.push_back(unit.command.file);
        continue;
      }
      // GCC's own name for it, so that gcov and the debugger find those files where they expect them.
      const std::string start = writesBesideObject(unit) ? realPath(output_) + '-' : overlay_.scratch() / "";
      std::string object = start + stemOf(unit.command.file) + ".o";
      while (modificationTime(object) || !taken.insert(object).second) object.insert(object.size() - 2, "+");
      objects_.push_back(object);
      temporaryObjects_.emplace_back(object);
    }
  }

  void compile(const BuildUnit& unit, const std::string& object,
               const std::vector<std::string>& lastFlags = {"-c"}) {
    if (unit.kind == BuildUnit::Kind::Object) return;
    Process process{.arguments = unit.command.compiler, .output = messages_};
    // Left alone where it is the current folder, which the compiler then names as the user's shell does.
    if (!isSameFile(unit.command.directory, ".")) process.directory = unit.command.directory;
    const bool isWoven = unit.kind == BuildUnit::Kind::Woven;
    append(process.arguments, unit.command.flags);
    if (isWoven) append(process.arguments, program_.compileFlags());
    if (!unit.forcedLanguage.empty()) append(process.arguments, {"-x", unit.forcedLanguage});
    append(process.arguments, lastFlags);
    append(process.arguments, {unit.command.file, "-o", object});
    const ProcessResult result = isWoven ? overlay_.compile(process, {}) : runProcess(process);
    if (!result.succeeded())
      throw Error(fmt::format("'{}' failed to compile '{}'", unit.command.compiler.back(), unit.command.file),
                  result.output);
  }

  void link() {
    std::vector<std::string> arguments = objects_;
    append(arguments, project_.linkFlags);
    LinkNeeds needs = linkNeedsOf(program_);
    addLinkNeedsOfInputs(CompilerArguments(arguments), needs);
    append(arguments, linkFlagsFor(needs, arguments));

    // Linked beside its place and then renamed, so that a failure keeps the old program. A device stays one.
    const std::filesystem::path target = output_;
    const bool isDevice = is_other(target);
    const TemporaryPath staging = TemporaryPath::folder(isDevice ? "" : realPath(".", parentOf(output_)));
    const std::string linked = isDevice ? output_ : staging / target.filename().string();
    Process process{.arguments = project_.linker,
                    .environment = {{"TMPDIR", overlay_.scratch().path()}},
                    .output = messages_};
    append(process.arguments, arguments);
    append(process.arguments, {"-o", linked});
    if (const ProcessResult result = runProcess(process); !result.succeeded())
      throw Error(fmt::format("'{}' failed to link the program", project_.linker.front()), result.output);
    if (!isDevice) std::filesystem::rename(linked, target);
  }

  const Project& project_;
  const Program& program_;
  const std::string& output_;
  Process::Output messages_;
  std::vector<BuildUnit> units_;
  Overlay overlay_;
  std::vector<std::string> objects_;
  std::vector<TemporaryPath> temporaryObjects_;
};

}  // namespace

std::string keptObjectPath(const std::string& folder, size_t unit) {
  return fmt::format("{}/{}.o", folder, unit);
}

void requireProgramName(const std::string& output) {
  // As in `-o *.c`, where the first source is taken for the output and so was never read.
  if (CompilerArguments({output}).all().front().role == ArgumentRole::Source || isStrategyFile(output) ||
      output.ends_with(".java"))
    throw UsageError(fmt::format("can't write the program to '{}': that is the name of a source", output));
}

void buildProgram(const Project& project, const Weaving& weaving, const std::string& output,
                  const std::string& keptObjects) {
  weaving.refuseOverwritingInput(output);
  requireProgramName(output);
  if (project.isJava()) return buildJava(project, weaving, output);
  if (std::filesystem::is_directory(output) || output.ends_with('/'))
    throw Error(fmt::format("can't write the program to '{}': it is a folder", output));
  Builder(project, weaving.program(), output).run(keptObjects);
}

void buildTrial(Project project, Program& program, const script::TrialBuild& trial) {
  if (trial.source.empty() && project.linker.empty())
    throw Error("can't build the program here: 'weft cc' sees only one step of its build",
                "explore with 'weft build' or 'weft weave', which take -p, and give 'weft cc' what won");
  if (!trial.compiler.empty()) {
    project.linker = splitCommand(trial.compiler);
    for (BuildUnit& unit : project.units) unit.command.compiler = project.linker;
  }
  program.save();
  const auto undo = llvm::make_scope_exit([&] { program.restore(); });
  embedQuotesAtFinish(program);
  program.finish();
  Builder builder(project, program, trial.output, Process::Output::Merged);
  if (trial.source.empty())
    builder.run();
  else
    builder.writeAssembly(trial.source, trial.flags);
}

std::vector<std::string> buildRunnable(const Project& project, const Weaving& weaving,
                                       const std::string& folder) {
  const std::string program = folder + '/' + stemOf(project.wovenCommands().front().file);
  if (project.isJava()) return buildRunnableJava(project, weaving, program + ".jar");
  buildProgram(project, weaving, program);
  return {program};
}

}  // namespace weft
