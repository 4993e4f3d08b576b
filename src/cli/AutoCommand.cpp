// `weft auto` runs in steps. The search is a process of its own, so that Ctrl-C or a crash ends only that,
// and so is each build. What they do is in library/weft/auto/command.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/Files.h"
#include "base/Installation.h"
#include "base/Interrupts.h"
#include "base/Process.h"
#include "cli/WeaveOptions.h"
#include "driver/Build.h"
#include "driver/Paths.h"
#include "frontend/clang/ClangFrontend.h"

namespace weft {
namespace {

/// Tells a process that weft has started which step it is: Job in Job.js, or BuildRequest in Builds.js.
constexpr const char* stepVariable = "WEFT_AUTO_STEP";
constexpr const char* strategyHeading = "// Written by 'weft auto'";

void runAutoModule(const char* module, const nlohmann::json& job, Program& program) {
  script::runStrategy(
      [&]() -> Program& { return program; },
      {.settings = {{"auto", job.dump()}}, .lastModule = fmt::format("weft/auto/command/{}.js", module)});
}

void searchForStrategy(const Project& project, const nlohmann::json& job) {
  const std::unique_ptr<Program> program = parseProject(project);
  for (const SourceFile* file : program->files())
    if (isSameFile(file->path(), job.at("output")))
      throw UsageError(fmt::format("can't write '{}': it is one of the input files", file->path()));
  runAutoModule("Search", job, *program);
}

void buildOnRequest(Project project, const nlohmann::json& request) {
  const std::string objects = request.at("objects");
  const std::optional<std::vector<std::string>> changed =
      request.contains("changed") ? std::optional(request.at("changed").get<std::vector<std::string>>())
                                  : std::nullopt;
  const CompileCommand leading = project.wovenCommands().front();
  for (size_t index = 0; index < project.units.size(); ++index) {
    BuildUnit& unit = project.units[index];
    if (unit.kind == BuildUnit::Kind::Object) continue;
    if (request.value("isQuiet", false)) unit.command.flags.emplace_back("-w");
    const auto isUnit = [&](const std::string& path) {
      return isSameFile(path, realPath(unit.command.file, unit.command.directory));
    };
    if (changed && std::ranges::none_of(*changed, isUnit))
      unit = {.kind = BuildUnit::Kind::Object, .command = {.file = keptObjectPath(objects, index)}};
  }
  if (request.contains("extraSource"))
    project.units.push_back({.kind = BuildUnit::Kind::Plain,
                             .command = {.file = request.at("extraSource"),
                                         .directory = realPath("."),
                                         .compiler = leading.compiler},
                             .forcedLanguage = "c"});
  // What is measured links the runtime, which a static program can't.
  if (request.value("needsRuntime", false))
    std::erase_if(project.linkFlags, [](const std::string& flag) {
      return flag == "-static" || flag == "--static" || flag == "-static-pie";
    });
  const Weaving weaving(project, {.strategy = {.path = request.value("strategy", ""),
                                               .settings = {{"auto", request.dump()}},
                                               .lastModule = request.value("module", "")}});
  buildProgram(project, weaving, request.at("output"), request.value("keepsObjects", false) ? objects : "");
}

void requireRoomForResults(const Invocation& invocation, const Project& project) {
  const std::string output = invocation.value("-o"), strategy = output + ".lara";
  if (output.empty()) throw UsageError("name the program to build: -o EXE");
  if (project.isJava())
    throw UsageError("'weft auto' takes C and C++", "for Java, write a strategy and use 'weft build'");
  if (!project.strategy.empty())
    throw UsageError(
        fmt::format("'weft auto' writes the strategy itself, so it can't take '{}'", project.strategy),
        "to apply that one, use 'weft build'");
  const CompilerArguments link(project.linkFlags);
  if (link.has("-shared"))
    throw UsageError(
        "'weft auto' runs what it builds, so that can't be a library",
        "tune a program that has the library's sources, then build the library with the strategy");
  if (!invocation.has("--freeze") && (link.has("-static") || link.has("--static") || link.has("-static-pie")))
    throw UsageError("a static program can't keep a tuner", "add --freeze, or leave out -static");
  requireProgramName(output);
  if (output.ends_with('/'))
    throw UsageError(fmt::format("can't write the program to '{}': it is a folder", output));
  for (const std::string& operand : invocation.operands)
    if (isSameFile(operand, output))
      throw UsageError(fmt::format("can't write '{}': it is one of the input files", output));
  if (std::filesystem::is_other(output))
    throw UsageError(fmt::format("can't write the program and its strategy beside '{}'", output));
  requireWritableFile(output);
  requireWritableFile(strategy);
  if (modificationTime(strategy) && readFile(strategy).find(strategyHeading) == std::string::npos)
    throw UsageError(fmt::format("'{}' exists, and 'weft auto' didn't write it", strategy),
                     "move it, or give the program another name");
}

nlohmann::json jobOf(const Invocation& invocation, const std::string& folder) {
  std::vector<std::string> words = invocation.operands;
  if (invocation.has("-p")) append(words, {"-p", invocation.value("-p")});
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return {{"weft", realPath("/proc/self/exe")},
          {"words", words},
          {"arguments", invocation.programArguments},
          {"output", invocation.value("-o")},
          {"heading", strategyHeading},
          {"folder", folder},
          {"library", installedPath("share/weft/library")},
          {"began", now.count()},
          {"budget", invocation.positiveNumber("--budget", 300)},
          {"verify", invocation.value("--verify")},
          {"freezes", invocation.has("--freeze")},
          {"threads", invocation.has("--threads")},
          {"candidates", invocation.has("--candidates") ? realPath(invocation.value("--candidates"))
                                                        : "weft/auto/Candidates.js"},
          {"isVerbose", invocation.has("--trials")},
          // Nobody would see a prompt, so a terminal is not read.
          {"input", isatty(STDIN_FILENO) ? -1 : fcntl(STDIN_FILENO, F_DUPFD, 3)}};
}

int executeAuto(const Invocation& invocation) {
  const Project project = projectOf(invocation);
  if (const char* given = std::getenv(stepVariable)) {
    const nlohmann::json step = nlohmann::json::parse(given);
    unsetenv(stepVariable);
    step.contains("objects") ? buildOnRequest(project, step) : searchForStrategy(project, step);
    return 0;
  }
  requireRoomForResults(invocation, project);
  if (invocation.has("--candidates")) requireFile(invocation.value("--candidates"));
  const TemporaryPath folder = TemporaryPath::folder();
  nlohmann::json job = jobOf(invocation, folder.path());
  Process search{.arguments = {job.at("weft"), "auto"},
                 .environment = {{stepVariable, job.dump()}},
                 .takesSignals = true};
  append(search.arguments, job.at("words"));
  const ProcessResult result = runProcess(search);

  const int signal = result.interruption ? result.interruption : result.signal;
  const bool hasFindings = modificationTime(folder / "findings.json").has_value();
  if (result.interruption && (signal != SIGINT || !hasFindings)) endBySignal(signal);
  if (!hasFindings && result.signal) throw Error(fmt::format("the search was ended by signal {}", signal));
  if (!hasFindings) return result.status;
  job["ending"] = signal == SIGINT ? "interrupted" : result.succeeded() ? "done" : "failed";
  Program nothing({}, makeClangFrontend());
  runAutoModule("Finish", job, nothing);
  return 0;
}

}  // namespace

Command autoCommand() {
  return {
      .name = "auto",
      .usage = "SOURCES... [FLAGS] -o EXE [-- ARGS]",
      .summary = "Find a strategy by trying, and write a faster program",
      .details =
          "Runs the program MANY TIMES with ARGS and the same standard input, and ends some of those runs "
          "early,\n"
          "so choose a workload that is safe to repeat. Writes EXE, and EXE.lara, from which 'weft build' "
          "gives the\n"
          "same program. Ctrl-C keeps the best so far.\n"
          "Example: weft auto app.c -O3 -march=native -o app -- typical-input.dat",
      .options = withProjectOptions({
          {"-o", "EXE", "The program to write"},
          {"--budget", "SECONDS", "How long to search at most; default 300"},
          {"--verify", "COMMAND",
           "A shell command that must succeed after a run of EXE, whose output it is given"},
          {"--threads", "", "Also try running loops on several threads"},
          {"--freeze", "", "Keep no tuner: the winners become plain code with no runtime"},
          {"--candidates", "FILE", "Take the candidates from this module, not from weft/auto/Candidates.js"},
          {"--trials", "", "Show each trial: the candidate's code and its time"},
      }),
      .operands = Command::Operands::CompilerArguments,
      .takesProgramArguments = true,
      .run = executeAuto};
}

}  // namespace weft
