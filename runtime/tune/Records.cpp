#include "tune/Records.h"

#include <algorithm>

namespace weft::runtime {

void ScenarioRecord::absorb(ScenarioRecord news) {
  news.seconds += seconds;
  news.calls += calls;
  news.runs += runs;
  if (news.era < era) {
    seconds = news.seconds;
    calls = news.calls;
    runs = news.runs;
    return;
  }
  bool sameEra = news.era == era, sameHearing = sameEra && news.hearing <= hearing && news.goal == goal;
  for (CandidateRecord& saved : candidates) {
    auto own = std::ranges::find(news.candidates, saved.configuration, &CandidateRecord::configuration);
    if (own == news.candidates.end()) {
      if (sameEra || saved.verdict == Verdict::Wrong) news.candidates.push_back(std::move(saved));
      continue;
    }
    own->checked |= saved.checked;
    // Each process keeps its own winner, so two that disagree leave a race for the next run to finish.
    bool outElsewhere = sameHearing && own->verdict == Verdict::Active && own->configuration != news.best;
    if (saved.verdict == Verdict::Wrong || outElsewhere) {
      own->verdict = saved.verdict;
      own->reason = saved.reason;
    }
    if (!sameEra) continue;
    own->runs = std::max(own->runs, saved.runs);
    for (size_t metric = 0; metric < saved.samples.size(); ++metric) {
      auto& samples = own->samples[metric];
      samples.erase(samples.begin(), samples.end() - std::min<size_t>(own->unsaved, samples.size()));
      samples.insert(samples.begin(), saved.samples[metric].begin(), saved.samples[metric].end());
    }
  }
  news.searched |= sameHearing && searched;
  news.hearing = std::max(news.hearing, hearing);
  *this = std::move(news);
}

std::vector<ScenarioRecord> measuredScenarios(const Description& description) {
  std::vector<Measurement> fastestFirst = description.measurements;
  std::ranges::sort(fastestFirst, {}, &Measurement::seconds);
  std::vector<ScenarioRecord> records;
  for (const auto& [key, version, seconds] : fastestFirst) {
    Configuration configuration{version, description.space.initial};
    auto record = std::ranges::find(records, key, &ScenarioRecord::features);
    if (record == records.end())
      record = records.insert(record, {.features = key,
                                       .goal = description.states[0].signature(),
                                       .searched = true,
                                       .best = configuration});
    const bool isBest = record->candidates.empty();
    record->candidates.push_back({.configuration = configuration,
                                  .verdict = isBest ? Verdict::Active : Verdict::Beaten,
                                  .reason = isBest ? "" : "slower when it was measured beforehand",
                                  .runs = settledRuns,
                                  .given = {{.mean = seconds}}});
  }
  return records;
}

}  // namespace weft::runtime
