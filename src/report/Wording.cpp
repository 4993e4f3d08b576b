#include "report/Wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace weft::report {
namespace {

std::string threeDigits(double value) {
  double size = std::abs(value);
  if (size >= 1e9 || (size < 0.01 && size > 0)) return fmt::format("{:.3g}", value);
  return fmt::format("{:.{}f}", value,
                     size >= 99.95 || size == 0 ? 0
                     : size >= 9.995            ? 1
                     : size >= 0.9995           ? 2
                                                : 3);
}

std::string measureText(const Measure& measure) {
  if (measure.name == "time" || measure.name == "cpu_time") return duration(measure.mean);
  if (measure.name == "memory") return threeDigits(measure.mean / 1024) + " KiB";
  return fmt::format("{:.4g}{}", measure.mean, measure.name == "energy" ? " J" : "");
}

std::string statusText(const Scenario& scenario, const Candidate& candidate) {
  std::string text = candidate.reason;
  if (candidate.status == "best") text = scenario.settled ? "best" : "best so far";
  if (candidate.status == "active")
    text = scenario.fixed ? "" : candidate.metrics.empty() ? "not tried yet" : "still in the race";
  if (candidate.status == "failed" || candidate.status == "wrong" || candidate.status == "set aside")
    text = (candidate.status == "set aside" ? "set aside: " : "dropped: ") + text;
  if (candidate.guardFailures > 0)
    text += (text.empty() ? "" : "; ") + counted(candidate.guardFailures, "failed guard");
  return text;
}

std::string memoText(const Memo& memo) {
  if (memo.lookups == 0) return "no call was looked up";
  std::string text = fmt::format("the hit rate was {:.1f}% in {}",
                                 100 * static_cast<double>(memo.hits) / static_cast<double>(memo.lookups),
                                 counted(memo.lookups, "lookup"));
  if (memo.switches > 0)
    text += "; the table switched itself off " + counted((memo.switches + 1) / 2, "time");
  if (memo.oversizedKeys > 0) text += "; " + counted(memo.oversizedKeys, "call") + " had too long a key";
  return text;
}

}  // namespace

std::string duration(double seconds) {
  for (auto [unit, size] : {std::pair{"s", 1.0}, {"ms", 1e-3}, {"us", 1e-6}})
    if (std::abs(seconds) >= 0.9995 * size) return threeDigits(seconds / size) + " " + unit;
  return threeDigits(seconds / 1e-9) + " ns";
}

std::string counted(std::uint64_t count, const std::string& noun) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits + " " + noun + (count == 1 ? "" : "s");
}

std::string label(const Choice& choice) {
  std::string text = choice.version;
  for (const Value& knob : choice.knobs) text += " " + knob.name + "=" + knob.text;
  return text;
}

std::string label(const Scenario& scenario) {
  constexpr size_t longestArray = 60;
  std::string text;
  for (const Value& key : scenario.key) {
    bool isLong = key.text.starts_with('[') && key.text.size() > longestArray;
    text += (text.empty() ? "" : ", ") + (key.name.empty() ? "" : key.name + " = ") +
            (isLong ? key.text.substr(0, key.text.rfind(',', longestArray)) + ", ...]" : key.text);
  }
  return text.empty() ? "all calls" : text;
}

std::string outcome(const Scenario& scenario) {
  if (!scenario.best) return counted(scenario.candidates.size(), "operating point");
  std::string text = label(*scenario.best);
  bool asWritten = scenario.candidates.empty()
                       ? scenario.best->version == "original" && scenario.best->knobs.empty()
                       : scenario.calls > 0 && scenario.candidates[0].choice == *scenario.best;
  if (asWritten) return text + ", the code as written";
  if (!scenario.speedup) return text;
  return fmt::format("{}, {} times as fast as the code as written", text, threeDigits(*scenario.speedup));
}

std::string progress(const Scenario& scenario) {
  if (scenario.calls == 0 && scenario.fixed) return "measured elsewhere";
  std::string text = scenario.fixed     ? "chosen without a search"
                     : scenario.settled ? "settled"
                     : scenario.tooCold ? "ran too briefly to repay a compile"
                                        : "still exploring";
  text += "; " + counted(scenario.calls, "call");
  if (!scenario.fixed) text += "; " + counted(scenario.trials, "trial");
  if (scenario.trialSeconds > 0)
    text += fmt::format(" took {} and lost {}", duration(scenario.trialSeconds),
                        scenario.lostSeconds > 0 ? duration(scenario.lostSeconds) : "nothing");
  if (scenario.audits > 0)
    text += fmt::format("; {}, of which {} found too large an error", counted(scenario.audits, "audit"),
                        scenario.overBound);
  if (scenario.backOffs > 0) text += "; backed off " + counted(scenario.backOffs, "time");
  if (scenario.ranks > 1)
    text += fmt::format("; {} of {} ranks agree", scenario.ranksAgreeing, scenario.ranks);
  if (scenario.restarts > 0) text += "; explored again " + counted(scenario.restarts, "time");
  if (scenario.guardFailures > 0) text += "; " + counted(scenario.guardFailures, "failed guard");
  return text;
}

std::vector<std::string> remarks(const Tuner& tuner) {
  std::vector<std::string> lines = tuner.notes;
  if (tuner.memo) lines.push_back(memoText(*tuner.memo));
  if (!tuner.goalState.empty() && tuner.goalState != "default")
    lines.push_back("its goal is the state '" + tuner.goalState + "'");
  if (tuner.untunedCalls > 0)
    lines.push_back(counted(tuner.untunedCalls, "call") +
                    " had keys too rare or too large for a scenario of their own");
  if (tuner.guardFailures > 0)
    lines.push_back(counted(tuner.guardFailures, "failed guard") + " outside any scenario");
  if (lines.empty() && tuner.scenarios.empty()) lines.emplace_back("no call was tuned");
  return lines;
}

CandidateTable tabulate(const Scenario& scenario) {
  std::vector<std::string> metrics;
  for (const Candidate& candidate : scenario.candidates)
    for (const Measure& measure : candidate.metrics)
      if (std::ranges::find(metrics, measure.name) == metrics.end()) metrics.push_back(measure.name);
  const Candidate* baseline = scenario.baseline();
  CandidateTable table{{"candidate"}};
  for (const std::string& metric : metrics) table.headings.insert(table.headings.end(), {metric, "spread"});
  if (baseline) table.headings.emplace_back("gain");
  if (scenario.calls > 0) table.headings.emplace_back("samples");
  table.headings.emplace_back("");

  for (const Candidate& candidate : scenario.candidates) {
    std::vector<std::string> cells{label(candidate.choice)};
    for (const std::string& metric : metrics) {
      const Measure* measure = candidate.metric(metric);
      bool hasSpread = measure && measure->mean != 0 && (measure->deviation > 0 || candidate.samples > 2);
      cells.push_back(measure ? measureText(*measure) : "-");
      cells.push_back(hasSpread ? fmt::format("{:.1f}%", 100 * measure->deviation / std::abs(measure->mean))
                                : "-");
    }
    const Measure* time = candidate.metric("time");
    if (baseline)
      cells.push_back(time && time->mean > 0 ? threeDigits(baseline->metric("time")->mean / time->mean) + "x"
                                             : "-");
    if (scenario.calls > 0) cells.push_back(std::to_string(candidate.samples));
    cells.push_back(statusText(scenario, candidate));
    table.rows.push_back({table.rows.size(), std::move(cells)});
  }
  std::ranges::sort(table.rows, {}, [&](const CandidateTable::Row& row) {
    const Candidate& candidate = scenario.candidates[row.candidate];
    const Measure* time = candidate.metric("time");
    return std::tuple(candidate.status != "best", time ? time->mean : INFINITY, row.candidate);
  });
  return table;
}

std::vector<size_t> busiest(const Tuner& tuner, size_t most) {
  std::vector<size_t> places(tuner.scenarios.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {},
                    [&](size_t place) { return std::pair(-tuner.scenarios[place].seconds, place); });
  places.resize(std::min(most, places.size()));
  std::ranges::sort(places);
  return places;
}

}  // namespace weft::report
