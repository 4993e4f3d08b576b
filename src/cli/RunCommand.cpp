#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "base/Interrupts.h"
#include "base/Process.h"
#include "cli/WeaveOptions.h"
#include "driver/Build.h"
#include "driver/Paths.h"
#include "report/Terminal.h"

namespace weft {
namespace {

/// The weaver's memory is given back before the program starts.
std::vector<std::string> buildToRun(const Invocation& invocation, const TemporaryPath& folder) {
  const Project project = projectOf(invocation);
  WeaveSettings settings = weaveSettingsOf(invocation, project.strategy);
  settings.strategy.output = stderr;
  Weaving weaving(project, settings);
  std::vector<std::string> command = buildRunnable(project, weaving, folder.path());
  weaving.writeMetrics();
  return command;
}

void sumUpTuning(const std::string& reportFile) {
  try {
    fmt::print(stderr, "{}", report::summarize(report::readReport(reportFile)));
  } catch (const Error& error) {
    // The exit status stays the program's.
    fmt::print(stderr, "weft: can't sum up the tuning: {}\n", error.what());
  }
}

int executeRun(const Invocation& invocation) {
  const TemporaryPath folder = TemporaryPath::folder();
  Process process{.arguments = buildToRun(invocation, folder), .takesSignals = true};
  append(process.arguments, invocation.programArguments);
  const char* chosen = std::getenv("WEFT_REPORT");
  const std::string reportFile = chosen && *chosen ? chosen : folder / "report.json";
  process.environment["WEFT_REPORT"] = reportFile;

  // A program that crashes writes no report, and an earlier run's must not pass for it.
  const auto earlierReport = modificationTime(reportFile);
  const ProcessResult result = runProcess(process);
  if (modificationTime(reportFile) != earlierReport) sumUpTuning(reportFile);
  if (!result.signal) return result.status;
  if (result.signal != result.interruption && result.signal != SIGPIPE)
    fmt::print(stderr, "weft: the program was ended by signal {} ({})\n", result.signal,
               strsignal(result.signal));
  endBySignal(result.signal);
}

}  // namespace

Command runCommand() {
  return {.name = "run",
          .usage = "[STRATEGY] SOURCES... [FLAGS] [-- ARGS]",
          .summary = "Build and run, then sum up the tuning on standard error",
          .details =
              "ARGS go to the program, and weft ends with its exit status.\n"
              "Example: weft run median.lara median.c -O3 -march=native -- photo.jpg",
          .options = withProjectOptions(withStrategyOptions({})),
          .operands = Command::Operands::CompilerArguments,
          .takesProgramArguments = true,
          .run = executeRun};
}

}  // namespace weft
