// The JSON of the report. docs/reports.md describes it.
#include <cstring>
#include <utility>

#include "tune/Json.h"
#include "tune/Process.h"

namespace weft::runtime {
namespace {

constexpr std::array<std::string_view, 5> typeNames{"int", "unsigned", "double", "float", "bool"};

/// Six digits are more than any measurement has, and make the report half the size.
double rounded(double value) {
  if (value == 0 || !std::isfinite(value) || std::abs(value) < 1e-15) return value;
  int digits = 5 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  return digits < 0 ? std::round(value) : std::round(value * std::pow(10, digits)) / std::pow(10, digits);
}

Json scalarJson(int type, weft_word bits) {
  weft_input input = weft_unsigned(bits);
  if (type == WEFT_INT) return weft_as_int(input);
  if (type != WEFT_DOUBLE && type != WEFT_FLOAT) return bits;
  double value = type == WEFT_DOUBLE ? weft_as_double(input) : weft_as_float(input);
  if (std::isfinite(value)) return value;
  return std::string(std::signbit(value) ? "-" : "") + (std::isnan(value) ? "nan" : "inf");
}

Json inputJson(const Input& described, const weft_input& input) {
  if (described.elementSize == 0) return scalarJson(described.type, input.bits);
  // Elements that are no machine word, such as structures, are shown as bytes.
  bool isWord = described.elementSize <= 8;
  size_t size = isWord ? described.elementSize : 1, spareBits = 64 - 8 * size;
  Json elements = Json::array();
  for (size_t at = 0; input.data && at + size <= input.bits; at += size) {
    weft_word bits = 0;
    std::memcpy(&bits, static_cast<const char*>(input.data) + at, size);
    if (isWord && described.type == WEFT_INT)
      bits = static_cast<weft_integer>(bits << spareBits) >> spareBits;
    elements.push_back(scalarJson(isWord ? described.type : WEFT_UNSIGNED, bits));
  }
  return elements;
}

Json configurationJson(const Description& description, const Configuration& configuration) {
  Json knobs = Json::object();
  for (size_t at = 0; at < description.knobs.size(); ++at) {
    const Knob& knob = description.knobs[at];
    double value = configuration.knobs[at];
    if (!knob.livesIn(configuration.version)) continue;
    if (value >= 0 && value < static_cast<double>(knob.names.size()))
      knobs[knob.name] = knob.names[static_cast<size_t>(value)];
    else if (knob.type == WEFT_BOOL)
      knobs[knob.name] = value != 0;
    else
      knobs[knob.name] =
          knob.type == WEFT_DOUBLE || knob.type == WEFT_FLOAT ? Json(value) : Json(std::llround(value));
  }
  return {{"version", description.versions[configuration.version].name}, {"knobs", std::move(knobs)}};
}

Json bestJson(const Description& description, const Scenario& scenario) {
  const Candidate& best = scenario.best().usable() ? scenario.best() : scenario.race().original();
  const Candidate& original = scenario.race().original();
  Json json = configurationJson(description, best.configuration);
  const weft_choice* code = best.code.chain();
  const weft_input* inputs = code ? code->inputs_ : scenario.inputs().data();
  for (size_t at = 0; at < description.inputs.size(); ++at)
    if (description.versions[best.configuration.version].bound >> at & 1)
      json["bound"][description.inputs[at].name] = inputJson(description.inputs[at], inputs[at]);
  double written = original.sampleCount() > 0 ? original.time() : original.formerTime;
  if (best.time() > 0 && written > 0) json["speedup"] = rounded(written / best.time());
  return json;
}

Json candidateJson(const Description& description, const Scenario& scenario, const Candidate& candidate) {
  Json json = configurationJson(description, candidate.configuration);
  bool generated = description.versions[candidate.configuration.version].generate;
  json["status"] = verdictNames[static_cast<int>(candidate.verdict)];
  if (!candidate.code.failure().empty()) {
    json["status"] = "failed";
    json["reason"] = candidate.code.failure();
  } else if (candidate.verdict != Verdict::Active) {
    json["reason"] = candidate.reason;
  } else if (generated && !candidate.code.chain() && !candidate.code.neverSought()) {
    json["status"] = "waiting";
    json["reason"] = candidate.code.compiling() ? "its code was still being generated"
                                                : "the site ran too briefly to repay a compile";
  } else if (&candidate == &scenario.best()) {
    json["status"] = "best";
  }
  json["samples"] = candidate.sampleCount();
  json["guard_failures"] = candidate.guardFailures;
  json["metrics"] = Json::object();
  for (size_t at = 0; at < description.metrics.size() && candidate.sampleCount() > 0; ++at) {
    Estimate estimate = candidate.metrics[at].estimate();
    if (description.metrics[at].kind == Metric::Error)
      estimate = {candidate.accuracy.ceiling(candidate.metrics[at])};
    json["metrics"][description.metrics[at].name] = {{"mean", rounded(estimate.mean)},
                                                     {"deviation", rounded(estimate.deviation)}};
  }
  return json;
}

Json timelineJson(const Scenario& scenario) {
  std::map<const Candidate*, size_t> numbers;
  for (const Candidate& candidate : scenario.race().candidates()) numbers.emplace(&candidate, numbers.size());
  std::vector<Timeline::Call> calls;
  std::ranges::merge(scenario.timeline().trials(), scenario.timeline().others(), std::back_inserter(calls),
                     {}, &Timeline::Call::at, &Timeline::Call::at);
  Json json = Json::array();
  for (const Timeline::Call& call : calls)
    json.push_back({rounded(call.at), rounded(call.seconds), numbers[call.candidate]});
  return json;
}

Json scenarioJson(const Description& description, const Scenario& scenario) {
  Json key = Json::array(), candidates = Json::array();
  for (int at = 0; at < description.keyCount; ++at)
    key.push_back(inputJson(description.inputs[at], scenario.inputs()[at]));
  for (const Candidate& candidate : scenario.race().candidates())
    candidates.push_back(candidateJson(description, scenario, candidate));
  Json json = {{"key", std::move(key)},
               {"state", scenario.settled() ? "settled" : "exploring"},
               {"calls", scenario.calls()},
               {"trials", scenario.tally().trials},
               {"best", bestJson(description, scenario)},
               {"fixed", scenario.fixed()},
               {"too_cold", scenario.tooCold()},
               {"restarts", scenario.race().restarts()},
               {"guard_failures", scenario.guardFailures()},
               {"seconds", rounded(scenario.tally().seconds)},
               {"trial_seconds", rounded(scenario.tally().trialSeconds)},
               {"lost_seconds", rounded(scenario.tally().lostSeconds)},
               {"candidates", std::move(candidates)},
               {"timeline", timelineJson(scenario)}};
  if (const auto& [audits, overBound, backOffs] = scenario.auditor().tally(); scenario.auditor().enabled())
    json["audits"] = {{"count", audits}, {"over_bound", overBound}, {"back_offs", backOffs}};
  return json;
}

}  // namespace

std::string reportOf(const Tuner& tuner) {
  const Description& description = tuner.description();
  Json inputs = Json::array();
  for (const Input& input : description.inputs)
    inputs.push_back({{"name", input.name},
                      {"type", std::string(typeNames[std::min<int>(input.type, WEFT_BOOL)]) +
                                   (input.elementSize ? "[]" : "")},
                      {"key", std::cmp_less(inputs.size(), description.keyCount)}});
  std::string text = textOf({{"name", description.name},
                             {"goal_state", tuner.context().goal.name},
                             {"inputs", std::move(inputs)},
                             {"knowledge_kept", tuner.keepsKnowledge()},
                             {"untuned_calls", tuner.untunedCalls.load()},
                             {"guard_failures", tuner.strayGuardFailures.load()},
                             {"notes", tuner.notes()}});
  // One scenario at a time, and a line each: the tree of thousands would take far more memory than their
  // text.
  text.back() = ',';
  text += "\"scenarios\":[";
  for (const Scenario& scenario : tuner.scenarios())
    text += (text.back() == '[' ? "\n" : ",\n") + textOf(scenarioJson(description, scenario));
  return text + "]}";
}

}  // namespace weft::runtime
