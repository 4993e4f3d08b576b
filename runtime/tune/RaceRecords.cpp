// How a race goes on from one process to the next.
#include <algorithm>
#include <utility>

#include "tune/Race.h"

namespace weft::runtime {

void Race::resume(const ScenarioRecord& record) {
  for (const CandidateRecord& saved : record.candidates) {
    Configuration configuration = normalized(context_.description, space_, saved.configuration);
    if (!permits(configuration)) continue;
    Candidate& candidate = enter(configuration);
    candidate.verdict = saved.verdict;
    candidate.reason = saved.reason;
    candidate.checked = saved.checked;
    candidate.runs = saved.runs;
    candidate.excuse = saved.excuse;
    candidate.fruitlessCalls = saved.verdict == Verdict::SetAside;
    for (size_t metric = 0; metric < saved.samples.size(); ++metric)
      for (double sample : saved.samples[metric]) candidate.metrics[metric].add(sample);
    for (size_t metric = 0; metric < saved.given.size(); ++metric)
      candidate.metrics[metric].assume(saved.given[metric].mean, saved.given[metric].deviation);
    candidate.assess(context_.goal);
    candidate.entitled &= candidate.sampleCount() == 0;
    samples_ += candidate.sampleCount();
    if (configuration == record.best && candidate.usable()) leader_ = &candidate;
  }
  era_ = record.era;
  hearing_ = record.hearing;
  seldomCalled_ = record.runs > 0 && record.calls <= 4 * record.runs;
  bool learned = context_.learned;
  if (record.goal != context_.goal.signature() || !leader_->active())
    rehear();
  else
    reopen();
  if (record.searched && hearing_ == record.hearing) std::ranges::fill(searching_, Searching::Over);
  conclude();
  context_.learned = learned;
}

void Race::store(ScenarioRecord& record) {
  record.era = era_;
  record.hearing = hearing_;
  record.goal = context_.goal.signature();
  record.searched = std::ranges::all_of(searching_, [](Searching state) { return state == Searching::Over; });
  record.best = leader_->configuration;
  for (Candidate& candidate : candidates_) {
    CandidateRecord& saved = record.candidates.emplace_back();
    saved = {candidate.configuration, candidate.verdict, candidate.reason,
             candidate.checked,       candidate.runs,    candidate.excuse};
    saved.unsaved = std::exchange(candidate.unsaved, 0);
    for (const Series& series : candidate.metrics) saved.samples.push_back(series.samples());
    // A generator that failed here may work in the next run.
    record.searched &= candidate.code.failure().empty();
  }
}

void Race::afterFork() {
  std::ranges::replace(searching_, Searching::Asked, Searching::Open);
  for (Candidate& candidate : candidates_) {
    candidate.startedAt = NAN;
    candidate.unsaved = 0;
  }
}

}  // namespace weft::runtime
