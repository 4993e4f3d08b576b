#include "report/Report.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/Files.h"
#include "report/JsonCursor.h"
#include "report/MargotReader.h"

namespace weft::report {
namespace {

Value readValue(std::string name, const JsonCursor& cursor) {
  const Json& json = cursor.json();
  if (json.is_object() || json.is_null())
    cursor.fail("a value should be a number, a string, true, false or a list");
  Value value{std::move(name), json.is_string() ? cursor.text() : dump(json)};
  if (json.is_number()) value.number = cursor.number();
  if (json.is_boolean()) value.number = cursor.truth();
  if (!json.is_array()) return value;
  value.text = "[";
  for (const JsonCursor& element : cursor.elements())
    value.text += (value.text.size() > 1 ? ", " : "") + readValue("", element).text;
  value.text += "]";
  return value;
}

/// Leaves the field as it is where the object lacks that member.
template <class Field, class Read>
void readOptional(const JsonCursor& object, const char* name, Field& field, Read read) {
  if (std::optional<JsonCursor> member = object.find(name)) field = std::invoke(read, *member);
}

std::vector<JsonCursor> optionalList(const JsonCursor& object, const char* name) {
  std::optional<JsonCursor> list = object.find(name);
  return list ? list->elements() : std::vector<JsonCursor>();
}

Choice readChoice(const JsonCursor& cursor) {
  Choice choice{cursor["version"].text()};
  if (std::optional<JsonCursor> knobs = cursor.find("knobs"))
    for (const auto& [name, value] : knobs->members()) choice.knobs.push_back(readValue(name, value));
  return choice;
}

Candidate readCandidate(const JsonCursor& cursor) {
  Candidate candidate{readChoice(cursor)};
  readOptional(cursor, "status", candidate.status, &JsonCursor::text);
  readOptional(cursor, "reason", candidate.reason, &JsonCursor::text);
  readOptional(cursor, "samples", candidate.samples, &JsonCursor::count);
  readOptional(cursor, "guard_failures", candidate.guardFailures, &JsonCursor::count);
  for (const auto& [name, metric] : cursor["metrics"].members()) {
    candidate.metrics.push_back({name, metric["mean"].number()});
    readOptional(metric, "deviation", candidate.metrics.back().deviation, &JsonCursor::number);
  }
  return candidate;
}

TimedCall readCall(const JsonCursor& cursor, size_t candidates) {
  std::vector<JsonCursor> fields = cursor.elements();
  if (fields.size() < 3) cursor.fail("a call should be [when, seconds, candidate]");
  if (fields[2].count() >= candidates)
    fields[2].fail(fmt::format("there is no candidate {}", fields[2].count()));
  return {fields[0].number(), fields[1].number(), fields[2].count()};
}

Scenario readScenario(const JsonCursor& cursor, const std::vector<std::string>& inputNames) {
  Scenario scenario;
  for (const JsonCursor& value : cursor["key"].elements())
    scenario.key.push_back(
        readValue(scenario.key.size() < inputNames.size() ? inputNames[scenario.key.size()] : "", value));
  std::string state = cursor["state"].text();
  scenario.settled = state == "settled";
  if (!scenario.settled && state != "exploring")
    cursor["state"].fail("'state' should be \"exploring\" or \"settled\"");
  scenario.calls = cursor["calls"].count();
  scenario.trials = cursor["trials"].count();
  readOptional(cursor, "fixed", scenario.fixed, &JsonCursor::truth);
  readOptional(cursor, "too_cold", scenario.tooCold, &JsonCursor::truth);
  readOptional(cursor, "restarts", scenario.restarts, &JsonCursor::count);
  readOptional(cursor, "guard_failures", scenario.guardFailures, &JsonCursor::count);
  readOptional(cursor, "seconds", scenario.seconds, &JsonCursor::number);
  readOptional(cursor, "ranks", scenario.ranks, &JsonCursor::count);
  readOptional(cursor, "ranks_agreeing", scenario.ranksAgreeing, &JsonCursor::count);
  readOptional(cursor, "trial_seconds", scenario.trialSeconds, &JsonCursor::number);
  readOptional(cursor, "lost_seconds", scenario.lostSeconds, &JsonCursor::number);
  if (std::optional<JsonCursor> audits = cursor.find("audits")) {
    scenario.audits = (*audits)["count"].count();
    scenario.overBound = (*audits)["over_bound"].count();
    scenario.backOffs = (*audits)["back_offs"].count();
  }
  readOptional(cursor, "best", scenario.best, readChoice);
  if (scenario.best) readOptional(cursor["best"], "speedup", scenario.speedup, &JsonCursor::number);
  for (const JsonCursor& candidate : optionalList(cursor, "candidates"))
    scenario.candidates.push_back(readCandidate(candidate));
  for (const JsonCursor& call : optionalList(cursor, "timeline"))
    scenario.timeline.push_back(readCall(call, scenario.candidates.size()));
  return scenario;
}

Tuner readTuner(const JsonCursor& cursor) {
  Tuner tuner{.name = cursor["name"].text(), .json = dump(cursor.json())};
  readOptional(cursor, "knowledge_kept", tuner.knowledgeKept, &JsonCursor::truth);
  readOptional(cursor, "goal_state", tuner.goalState, &JsonCursor::text);
  readOptional(cursor, "untuned_calls", tuner.untunedCalls, &JsonCursor::count);
  readOptional(cursor, "guard_failures", tuner.guardFailures, &JsonCursor::count);
  for (const JsonCursor& note : optionalList(cursor, "notes")) tuner.notes.push_back(note.text());
  readOptional(cursor, "memo", tuner.memo, [](const JsonCursor& memo) {
    return Memo{memo["lookups"].count(), memo["hits"].count(), memo["oversized_keys"].count(),
                memo["switches"].count()};
  });
  std::vector<std::string> inputNames;
  for (const JsonCursor& input : optionalList(cursor, "inputs")) inputNames.push_back(input["name"].text());
  for (const JsonCursor& scenario : cursor["scenarios"].elements())
    tuner.scenarios.push_back(readScenario(scenario, inputNames));
  return tuner;
}

Report readTuners(const JsonCursor& root, bool isConverted) {
  if (JsonCursor format = root["format"]; format.count() != reportFormat)
    format.fail(
        fmt::format("this report has format {}, and this weft reads format {}", format.count(), reportFormat),
        format.count() > reportFormat ? "use the weft that built the program, or a newer one" : "");
  Report report{.isConverted = isConverted};
  for (const JsonCursor& tuner : root["tuners"].elements()) report.tuners.push_back(readTuner(tuner));
  return report;
}

}  // namespace

const Measure* Candidate::metric(const std::string& name) const {
  auto found = std::ranges::find(metrics, name, &Measure::name);
  return found == metrics.end() ? nullptr : &*found;
}

const Candidate* Scenario::baseline() const {
  bool timed =
      !candidates.empty() && candidates[0].choice.version == "original" && candidates[0].metric("time");
  return timed && calls > 0 ? candidates.data() : nullptr;
}

Report readReport(const std::string& path) {
  const Document document{path, readFile(path)};
  size_t start = document.text.find_first_not_of(std::string(" \t\r\n\xef\xbb\xbf\xff\xfe\0", 10));
  if (start == std::string::npos)
    throw Error(document.at(0), "the file is empty",
                "a woven program writes its report to $WEFT_REPORT when it exits");
  if (document.text[start] == '<') return readTuners({document, reportOfMargotXml(document)}, true);
  const Json json = document.parseJson();
  const JsonCursor root(document, json);
  if (root.find("format") || root.find("tuners") || json.empty()) return readTuners(root, false);
  return readTuners({document, reportOfMargotJson(root)}, true);
}

std::string toJson(const Report& report) {
  std::string tuners;
  for (const Tuner& tuner : report.tuners) tuners += (tuners.empty() ? "\n" : ",\n") + tuner.json;
  return fmt::format("{{\"format\": {}, \"tuners\": [{}]}}\n", reportFormat, tuners);
}

}  // namespace weft::report
