#include <fmt/core.h>

#include "base/Diagnostic.h"
#include "base/Files.h"
#include "base/Spelling.h"
#include "cli/Command.h"
#include "driver/Paths.h"
#include "report/MargotWriter.h"
#include "report/Page.h"
#include "report/Terminal.h"

namespace weft {
namespace {

void keepOnlyTuner(report::Report& report, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(report.tuners.size());
  for (const report::Tuner& tuner : report.tuners) names.push_back(tuner.name);
  std::erase_if(report.tuners, [&](const report::Tuner& tuner) { return tuner.name != name; });
  if (report.tuners.empty())
    throw Error(fmt::format("the report has no tuner '{}'", name), didYouMean(name, names));
}

const report::Tuner& soleTuner(const report::Report& report) {
  if (report.tuners.empty()) throw Error("there are no operating points to write: no tuned site ran");
  if (report.tuners.size() > 1)
    throw Error(
        fmt::format("mARGOt's XML holds one block, and the report has {} tuners", report.tuners.size()),
        fmt::format("pick one, as in --tuner '{}'", report.tuners.front().name));
  return report.tuners.front();
}

int executeReport(const Invocation& invocation) {
  if (invocation.operands.size() != 1)
    throw UsageError("give one report", "a woven program writes it at exit if WEFT_REPORT names a file");
  const std::string& path = invocation.operands.front();
  report::Report report = report::readReport(path);
  if (invocation.has("--tuner")) keepOnlyTuner(report, invocation.value("--tuner"));

  // All are made before any is written, so that an error leaves nothing behind.
  std::vector<std::pair<std::string, std::string>> outputs;
  auto offer = [&](const char* option, const auto& make) {
    if (!invocation.has(option)) return;
    if (isSameFile(invocation.value(option), path))
      throw UsageError(fmt::format("{} would overwrite '{}'", option, path));
    outputs.emplace_back(invocation.value(option), make());
  };
  offer("--html",
        [&] { return report::toHtml(report, "Tuning report: " + path.substr(path.rfind('/') + 1)); });
  offer("--json", [&] { return report::toJson(report); });
  offer("--margot-xml", [&] { return report::toMargotXml(soleTuner(report)); });
  offer("--margot-json", [&] { return report::toMargotJson(report); });
  for (const auto& [file, text] : outputs) writeFile(file, text);
  if (outputs.empty()) fmt::print("{}", report::toText(report));
  return 0;
}

}  // namespace

Command reportCommand() {
  return {
      .name = "report",
      .usage = "FILE [--html OUT]",
      .summary = "Show a tuning report, or convert it",
      .details =
          "FILE is what a woven program wrote to $WEFT_REPORT, or mARGOt's operating points in XML or JSON.\n"
          "Example: WEFT_REPORT=report.json ./app && weft report report.json --html report.html",
      .options = {{"--html", "OUT", "Write one self-contained page, with charts"},
                  {"--json", "OUT", "Write a weft report, for --freeze or WEFT_POINTS"},
                  {"--margot-xml", "OUT", "Write one tuner's operating points in mARGOt's XML"},
                  {"--margot-json", "OUT", "Write the operating points in mARGOt's JSON"},
                  {"--tuner", "NAME", "Take only this tuner"}},
      .run = executeReport};
}

}  // namespace weft
