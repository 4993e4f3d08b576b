// How a race has other ranks make its trials, and takes over their verdict.
#include <algorithm>
#include <utility>

#include "tune/Race.h"

namespace weft::runtime {

Candidate* Race::lend() {
  Candidate* own = std::exchange(current_, nullptr);
  if (own) ++own->lent;
  // The samples of a candidate at most double before it is judged again.
  Candidate* next =
      nextTrial([](Candidate& other) { return other.lent < std::max<size_t>(other.sampleCount(), 1); });
  if (own) --own->lent;
  current_ = settled_ ? nullptr : own;
  if (!next) return nullptr;
  if (next != own) next->startedAt = NAN;
  if (next == leader_) sinceFront_ = 0;
  ++next->lent;
  return next;
}

void Race::takeLent(Candidate& candidate, std::span<const double> sample, double excuse, size_t sharers) {
  if (candidate.sampleCount() == 0) candidate.excuse = excuse;
  candidate.addSample(sample);
  candidate.fruitlessCalls = 0;
  const double before = context_.budget.balance();
  charge(candidate, sample[0]);
  // Trials on several ranks at once cost the job about as much as one.
  context_.budget.add((before - context_.budget.balance()) * (1 - 1 / static_cast<double>(sharers)));
  sampled(candidate);
}

void Race::adopt(Candidate& winner) {
  for (Candidate& candidate : candidates_) {
    candidate.forgetSamples();
    if (candidate.verdict == Verdict::Wrong) continue;
    candidate.verdict = &candidate == &winner ? Verdict::Active : Verdict::Beaten;
    candidate.reason = "another rank's search chose otherwise";
  }
  leader_ = &winner;
  reopen();
  std::ranges::fill(searching_, Searching::Over);
  conclude();
}

}  // namespace weft::runtime
