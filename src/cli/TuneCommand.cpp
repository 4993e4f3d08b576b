#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "base/Diagnostic.h"
#include "base/Files.h"
#include "base/Interrupts.h"
#include "base/Process.h"
#include "cli/Command.h"
#include "report/Terminal.h"
#include "report/Wording.h"

namespace weft {
namespace {

/// A program whose keys never repeat would otherwise be run for ever.
constexpr unsigned mostRunsUnbudgeted = 1000, mostIdleRuns = 5;

struct TuningRun {
  report::Report report;
  std::uint64_t trials = 0, scenarios = 0, open = 0;
};

/// The command may start several woven processes, and each writes a report of its own.
TuningRun collectReports(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  std::ranges::sort(files);
  TuningRun run;
  for (const std::string& file : files)
    for (report::Tuner& tuner : report::readReport(file).tuners)
      run.report.tuners.push_back(std::move(tuner));
  for (const report::Tuner& tuner : run.report.tuners) {
    for (const report::Scenario& scenario : tuner.scenarios) {
      run.trials += scenario.trials;
      ++run.scenarios;
      run.open += !scenario.settled && !scenario.tooCold;
    }
  }
  return run;
}

/// Nothing if the time ran out first.
std::optional<TuningRun> runOnce(const std::vector<std::string>& command, double seconds) {
  const TemporaryPath folder = TemporaryPath::folder();
  const ProcessResult result = runProcess({.arguments = command,
                                           .environment = {{"WEFT_REPORT", folder / "%p.json"},
                                                           {"WEFT_MODE", "tune"},
                                                           {"WEFT_FORCE", ""},
                                                           {"WEFT_BUDGET", "1e9"},
                                                           {"WEFT_WAIT", "1"}},
                                           .output = Process::Output::Merged,
                                           .timeoutSeconds = std::isfinite(seconds) ? seconds : 0});
  if (result.timedOut) return std::nullopt;
  if (!result.succeeded()) {
    constexpr size_t shownBytes = 2000;
    fmt::print(stderr, "{}",
               result.output.substr(result.output.size() - std::min(result.output.size(), shownBytes)));
    throw Error(fmt::format("{} {} {}", shellQuoted(command),
                            result.signal ? "was ended by signal" : "exited with status",
                            result.signal ? result.signal : result.status));
  }
  TuningRun run = collectReports(folder.path());
  if (run.report.tuners.empty())
    throw Error(fmt::format("{} ran no tuned site", shellQuoted(command)),
                "build it with 'weft build STRATEGY ...', give it input that reaches a site, and let it end "
                "by exit or from main");
  return run;
}

/// Returns why to stop, or nothing.
std::string reasonToStop(const TuningRun& run, unsigned runs, unsigned idleRuns, bool budgeted) {
  const std::string after = " after " + report::counted(runs, "run");
  if (run.open == 0) return "settled" + after;
  for (const report::Tuner& tuner : run.report.tuners)
    if (!tuner.knowledgeKept)
      throw Error("runs can't add up: " + (tuner.notes.empty() ? "there is no cache" : tuner.notes.back()),
                  "set WEFT_CACHE to a folder of your own");
  if (idleRuns >= mostIdleRuns)
    return "not settled" + after + "; the last few had nothing that they could try";
  if (!budgeted && runs >= mostRunsUnbudgeted)
    return "not settled" + after + "; --budget SECONDS allows more";
  return {};
}

int executeTune(const Invocation& invocation) {
  const std::vector<std::string>& command = invocation.programArguments;
  if (command.empty() || !invocation.operands.empty())
    throw UsageError("the command to run goes after '--'", "for example: weft tune -- ./app input.dat");
  if (const char* cache = std::getenv("WEFT_CACHE"); cache && std::string_view(cache) == "off")
    throw Error("WEFT_CACHE is off, so runs can't add up", "unset it, or set it to a folder");
  const double budget = invocation.positiveNumber("--budget", INFINITY);
  const auto began = std::chrono::steady_clock::now();
  const off_t inputStart = lseek(STDIN_FILENO, 0, SEEK_CUR);

  std::optional<TuningRun> last;
  std::string ending;
  for (unsigned runs = 0, idleRuns = 0; ending.empty();) {
    if (inputStart >= 0) lseek(STDIN_FILENO, inputStart, SEEK_SET);
    const double left =
        budget - std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    std::optional<TuningRun> run = left > 0 ? runOnce(command, left) : std::nullopt;
    if (!run && !last)
      throw Error(fmt::format("the budget of {:g} s ran out before the first run ended", budget),
                  "give a larger --budget, or a smaller input");
    if (!run) {
      ending = "not settled after " + report::counted(runs, "run") +
               ", when the budget ran out; another 'weft tune' goes on from here";
      break;
    }
    last = std::move(run);
    idleRuns = last->trials == 0 ? idleRuns + 1 : 0;
    fmt::print(stderr, "weft: run {}: {}; {} of {} settled\n", ++runs, report::counted(last->trials, "trial"),
               last->scenarios - last->open, report::counted(last->scenarios, "scenario"));
    ending = reasonToStop(*last, runs, idleRuns, std::isfinite(budget));
  }
  const char* named = std::getenv("WEFT_REPORT");
  const std::string reportFile = invocation.has("--report") ? invocation.value("--report")
                                 : named                    ? named
                                                            : "";
  if (!reportFile.empty()) writeFile(reportFile, report::toJson(last->report));
  fmt::print(stderr, "{}weft: {}\n", report::summarize(last->report), ending);
  return 0;
}

}  // namespace

Command tuneCommand() {
  return {
      .name = "tune",
      .usage = "[--budget SECONDS] -- COMMAND...",
      .summary = "Run a woven program again and again until it is settled",
      .details =
          "The program explores at full speed, and what it learns stays in the cache for its later runs.\n"
          "Its output is shown only if it fails. A file on standard input is read anew by each run.\n"
          "Example: weft tune --budget 60 --report tuned.json -- ./app input.dat",
      .options = {{"--budget", "SECONDS", "Stop after this long, settled or not"},
                  {"--report", "FILE",
                   "Write the last run's report, for 'weft report' or --freeze; default $WEFT_REPORT"}},
      .takesProgramArguments = true,
      .run = executeTune};
}

}  // namespace weft
