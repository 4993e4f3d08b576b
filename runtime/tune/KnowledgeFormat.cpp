// The JSON of knowledge files, and the reading of a report as operating points.
#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "tune/Json.h"
#include "tune/Records.h"

namespace weft::runtime {
namespace {

/// A decided candidate needs only enough samples to show its time; one in the race needs them all.
constexpr size_t samplesKeptWhenOut = 16, samplesKeptOfWinner = 32, samplesKeptInRace = 640;

Json encodeCandidate(const CandidateRecord& candidate, bool racing) {
  size_t kept = candidate.verdict != Verdict::Active ? samplesKeptWhenOut
                : racing                             ? samplesKeptInRace
                                                     : samplesKeptOfWinner;
  Json samples = Json::array();
  for (const std::vector<double>& series : candidate.samples)
    samples.push_back(std::vector<double>(series.end() - std::min(kept, series.size()), series.end()));
  return {{"version", candidate.configuration.version},
          {"knobs", candidate.configuration.knobs},
          {"verdict", verdictNames[static_cast<int>(candidate.verdict)]},
          {"reason", candidate.reason},
          {"checked", candidate.checked},
          {"runs", candidate.runs},
          {"excuse", candidate.excuse},
          {"samples", std::move(samples)}};
}

CandidateRecord decodeCandidate(const Description& description, const Json& json) {
  CandidateRecord candidate{.configuration = {json.at("version"), json.at("knobs")},
                            .reason = json.at("reason"),
                            .checked = json.at("checked"),
                            .runs = json.at("runs"),
                            .excuse = json.at("excuse"),
                            .samples = json.at("samples")};
  const auto* verdict = std::ranges::find(verdictNames, json.at("verdict").get<std::string>());
  const auto& [version, knobs] = candidate.configuration;
  auto ragged = [&](const std::vector<double>& series) {
    return series.size() != candidate.samples[0].size();
  };
  if (verdict == verdictNames.end() || version < 0 || version >= std::ssize(description.versions) ||
      knobs.size() != description.knobs.size() || candidate.samples.size() != description.metrics.size() ||
      std::ranges::any_of(candidate.samples, ragged))
    throw std::runtime_error("a candidate doesn't fit the tuner");
  candidate.verdict = static_cast<Verdict>(verdict - verdictNames.begin());
  return candidate;
}

bool sameName(std::string_view one, std::string_view other) {
  // mARGOt's tools lower the case of names.
  auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return std::ranges::equal(one, other, {}, lower, lower);
}

const Json* memberNamed(const Json& object, std::string_view name) {
  for (auto member = object.begin(); member != object.end(); ++member)
    if (sameName(member.key(), name)) return &*member;
  return nullptr;
}

double decodeKnob(const Knob& knob, const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (!value.is_string()) return value;
  auto name = std::ranges::find(knob.names, value.get<std::string>());
  if (name == knob.names.end())
    throw std::runtime_error("knob '" + knob.name + "' has no value " + value.dump());
  return static_cast<double>(name - knob.names.begin());
}

std::optional<CandidateRecord> decodePoint(const Description& description, const Json& json) {
  const Json &knobs = json.at("knobs"), &metrics = json.at("metrics");
  std::string version = json.at("version"), status = json.value("status", "");
  if (metrics.empty() || status == "wrong") return std::nullopt;
  CandidateRecord point{
      .configuration = {indexOfName(description.versions, version), description.space.initial}};
  if (point.configuration.version < 0) throw std::runtime_error("it has no version '" + version + "'");
  for (auto knob = knobs.begin(); knob != knobs.end(); ++knob) {
    auto own = std::ranges::find_if(description.knobs,
                                    [&](const Knob& known) { return sameName(known.name, knob.key()); });
    if (own == description.knobs.end()) throw std::runtime_error("it has no knob '" + knob.key() + "'");
    point.configuration.knobs[own - description.knobs.begin()] = decodeKnob(*own, *knob);
  }
  for (const Metric& metric : description.metrics) {
    const Json* given = memberNamed(metrics, metric.name);
    if (!given && (metric.kind != Metric::Time || description.states[0].seeksSpeed()))
      throw std::runtime_error("a point lacks the metric '" + metric.name + "'");
    point.given.push_back(given ? Estimate{given->at("mean"), given->value("deviation", 0.0)} : Estimate{});
  }
  point.runs = settledRuns;
  return point;
}

ScenarioRecord decodePointsOfScenario(const Description& description, const Json& tuner,
                                      const Json& scenario) {
  ScenarioRecord record;
  const Json &key = scenario.at("key"), inputs = tuner.value("inputs", Json::array());
  for (size_t at = 0; at < key.size() && std::cmp_less(at, description.keyCount); ++at) {
    // By name where the names agree, since mARGOt sorts its features.
    auto named = std::ranges::find_if(inputs, [&](const Json& input) {
      return sameName(input.value("name", ""), description.inputs[at].name);
    });
    const Json& value = key.at(named == inputs.end() ? at : named - inputs.begin());
    record.features.push_back(value.is_array()    ? value.size()
                              : value.is_number() ? value.get<double>()
                                                  : 1e308);
  }
  for (const Json& candidate : scenario.at("candidates"))
    if (std::optional<CandidateRecord> point = decodePoint(description, candidate))
      record.candidates.push_back(*std::move(point));
  return record;
}

}  // namespace

std::string encodeKnowledge(const Description& description, const Knowledge& knowledge) {
  Json scenarios = Json::array();
  for (const auto& [key, record] : knowledge.scenarios) {
    bool racing = std::ranges::count(record.candidates, Verdict::Active, &CandidateRecord::verdict) > 1;
    Json candidates = Json::array();
    for (const CandidateRecord& candidate : record.candidates)
      candidates.push_back(encodeCandidate(candidate, racing));
    auto best = std::ranges::find(record.candidates, record.best, &CandidateRecord::configuration);
    scenarios.push_back({{"key", key},
                         {"features", record.features},
                         {"era", record.era},
                         {"hearing", record.hearing},
                         {"goal", record.goal},
                         {"searched", record.searched},
                         {"seconds", record.seconds},
                         {"calls", record.calls},
                         {"runs", record.runs},
                         {"best", best - record.candidates.begin()},
                         {"candidates", std::move(candidates)}});
  }
  return textOf({{"tuner", description.name},
                 {"balance", knowledge.balance},
                 {"scenarios", std::move(scenarios)}}) +
         "\n";
}

std::optional<Knowledge> decodeKnowledge(const Description& description, const std::string& text) try {
  Json json = Json::parse(text);
  if (textOf(json.at("tuner")) != textOf(description.name)) return std::nullopt;
  Knowledge knowledge{.balance = json.at("balance")};
  for (const Json& saved : json.at("scenarios")) {
    ScenarioRecord record{saved.at("features"), saved.at("era"),     saved.at("hearing"), saved.at("goal"),
                          saved.at("searched"), saved.at("seconds"), saved.at("calls"),   saved.at("runs")};
    for (const Json& candidate : saved.at("candidates"))
      record.candidates.push_back(decodeCandidate(description, candidate));
    if (size_t best = saved.at("best"); best < record.candidates.size())
      record.best = record.candidates[best].configuration;
    knowledge.scenarios.emplace(saved.at("key"), std::move(record));
  }
  return knowledge;
} catch (const std::exception&) {
  return std::nullopt;
}

std::vector<ScenarioRecord> decodePoints(const Description& description, const std::string& text) try {
  Json report = Json::parse(text.starts_with('<') ? "{}" : text);
  if (!report.is_object() || !report.contains("tuners"))
    throw std::runtime_error(
        "it is no weft report; convert mARGOt's files with 'weft report FILE --json OUT'");
  if (report.at("format") != 1)
    throw std::runtime_error("its format is " + report.at("format").dump() + ", not 1");
  std::vector<ScenarioRecord> records;
  for (const Json& tuner : report.at("tuners"))
    if (sameName(tuner.at("name").get<std::string>(), description.name))
      for (const Json& scenario : tuner.at("scenarios"))
        if (ScenarioRecord record = decodePointsOfScenario(description, tuner, scenario);
            !record.candidates.empty())
          records.push_back(std::move(record));
  return records;
} catch (const Json::exception& error) {
  std::string_view message = error.what();
  throw std::runtime_error(std::string(message.substr(message.find("] ") + 2)));
}

}  // namespace weft::runtime
