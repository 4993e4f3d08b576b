#include "cli/ProfileCommand.h"

#include <fmt/core.h>

#include <array>

#include "base/Files.h"
#include "base/Interrupts.h"
#include "cli/WeaveOptions.h"
#include "driver/Build.h"
#include "driver/Paths.h"
#include "driver/Recording.h"
#include "report/profile/Outputs.h"

namespace weft {
namespace {

constexpr const char *traceName = "events.jsonl", *profileName = "profile.json";
constexpr std::array otherOutputs = {"callgrind.out", "trace.json", "index.html"};

/// The option names a file, or the output folder that has it.
std::string storedFile(const Invocation& invocation, const char* option, const char* name) {
  const std::string path = invocation.value(option), inside = path + "/" + name;
  return isSameFile(path, path + "/.") ? inside : path;
}

void refuseOptions(const Invocation& invocation, std::initializer_list<const char*> options,
                   const char* reason) {
  for (const char* option : options)
    if (invocation.has(option)) throw UsageError(fmt::format("{} {}", option, reason));
}

/// Checks its options and reads the run to compare with at once, since a run is long and may overwrite that.
class Reporter {
public:
  explicit Reporter(const Invocation& invocation)
      : folder_(invocation.value("-o")), granularity_(invocation.positiveNumber("--granularity", 20) / 100) {
    if (granularity_ > 1 || granularity_ < 1e-4)
      throw UsageError("--granularity takes a percentage between 0.01 and 100");
    if (invocation.has("--compare"))
      baseline_ = report::readBaseline(storedFile(invocation, "--compare", profileName));
  }

  std::string path(const char* name) const { return folder_ + (folder_.ends_with('/') ? "" : "/") + name; }

  void write(report::Trace trace, std::FILE* terminal) const {
    const report::Profile profile = report::sumUp(std::move(trace));
    const report::Analyses analyses = report::analyse(profile, granularity_, baseline_);
    fmt::print(terminal, "{}", report::profileText(profile, analyses));
    if (folder_.empty()) return;
    const auto [callgrind, events, page] = otherOutputs;
    writeFile(path(profileName), report::profileJson(profile, analyses));
    writeFile(path(callgrind), report::callgrindText(profile));
    writeFile(path(events), report::traceEventJson(profile));
    writeFile(path(page), report::profilePage(profile, analyses));
    fmt::print(terminal, "\nOpen {} for the timeline and the source.\n", path(page));
  }

private:
  std::string folder_;
  double granularity_;
  std::optional<report::Baseline> baseline_;
};

/// The weaver's memory is given back before the program starts.
std::vector<std::string> buildMarked(const Invocation& invocation, const Reporter& reporter,
                                     const TemporaryPath& folder) {
  const Project project = projectOf(invocation);
  WeaveSettings settings = weaveSettingsOf(invocation, project.strategy);
  settings.strategy.output = stderr;
  settings.strategy.lastModule = "weft/concepts/Profiling.js";
  for (const char* option : {"--functions", "--values"})
    if (invocation.has(option)) settings.strategy.settings[option + 2] = "on";
  const Weaving weaving(project, settings);
  for (const char* name : {traceName, profileName}) weaving.refuseOverwritingInput(reporter.path(name));
  for (const char* name : otherOutputs) weaving.refuseOverwritingInput(reporter.path(name));
  std::vector<std::string> command = buildRunnable(project, weaving, folder.path());
  weaving.writeMetrics();
  return command;
}

int executeProfile(const Invocation& invocation) {
  const bool builds = !invocation.operands.empty() || invocation.has("-p");
  if (!builds)
    refuseOptions(invocation,
                  {"--functions", "--values", "--arg", "--aspect", "--import-dir", "--freeze", "--metrics"},
                  "changes what is woven, so it needs sources");
  const Reporter reporter(invocation);
  if (invocation.has("--trace")) {
    if (builds || !invocation.programArguments.empty())
      throw UsageError("--trace reads an earlier run, so it takes no sources and no command");
    refuseOptions(invocation, {"--sample", "--off"}, "changes a run, and --trace makes none");
    reporter.write(report::readTrace(storedFile(invocation, "--trace", traceName)), stdout);
    return 0;
  }
  if (!builds && invocation.programArguments.empty())
    throw UsageError("there is nothing to profile", "give sources, or a woven program after --");
  if (invocation.value("-o").empty()) throw UsageError("name a folder for the reports, with -o DIR");
  requireWritableFile(reporter.path(profileName));

  const TemporaryPath folder = TemporaryPath::folder();
  Process process{.takesSignals = true};
  if (builds) process.arguments = buildMarked(invocation, reporter, folder);
  append(process.arguments, invocation.programArguments);
  auto [result, trace] = record(process, {invocation.has("--sample"), invocation.values("--off")});
  for (std::string& word : process.arguments)
    if (word.starts_with(folder / "")) word.erase(0, folder.path().size() + 1);
  trace.command = shellQuoted(process.arguments);
  writeFile(reporter.path(traceName), report::traceFileText(trace));
  reporter.write(std::move(trace), stderr);
  if (result.signal) endBySignal(result.signal);
  return result.status;
}

}  // namespace

Command profileCommand() {
  return {
      .name = "profile",
      .usage = "[STRATEGY] SOURCES... [FLAGS] -o DIR [-- ARGS]",
      .summary = "Run with concept tracing, and write the reports",
      .details =
          "Mark concepts with '// @concept_begin Name' and '// @concept_end Name', or from a strategy.\n"
          "With no marks, functions and outermost loops are profiled. With no sources, ARGS is a command\n"
          "that runs a program which is woven already. weft ends with the program's exit status.\n"
          "Example: weft profile solver.c -O2 -o profile -- input.dat",
      .options = withProjectOptions(withStrategyOptions({
          {"-o", "DIR", "Write the reports here"},
          {"--functions", "", "Profile functions and outermost loops even where there are marks"},
          {"--values", "", "Also count the values of arguments, and the trips of loops"},
          {"--sample", "", "Sample once a millisecond instead of reading the clock at each mark"},
          {"--off", "CONCEPT", "Switch a concept off", true},
          {"--compare", "DIR", "Compare with the run whose reports are there"},
          {"--granularity", "PERCENT", "Advise how to get concepts of about this share; default 20"},
          {"--trace", "DIR", "Run nothing, and report on the trace that is there"},
      })),
      .operands = Command::Operands::CompilerArguments,
      .takesProgramArguments = true,
      .run = executeProfile};
}

}  // namespace weft
