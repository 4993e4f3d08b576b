#include "tune/Watch.h"

#include <algorithm>

namespace weft::runtime {
namespace {

constexpr size_t windowSize = 32;

/// Whether a sample is too far from what the winner showed in the race.
bool isOdd(const Goal& goal, const Candidate& winner, std::span<const double> sample) {
  if (goal.seeksSpeed()) {
    // A rare sample runs colder than a trial did, which shows in a very short call.
    constexpr double slack = 100e-9;
    // The race's estimate left out the slow samples, so the usual call takes a little longer.
    double usual = winner.time() * (1 + std::min(winner.standing.noise / 2, 0.15));
    return sample[0] > std::max(1.5 * usual, 1.6 * winner.time()) + slack ||
           sample[0] < 0.4 * winner.time() - slack;
  }
  std::vector<Estimate> estimates;
  estimates.reserve(sample.size());
  for (double value : sample) estimates.push_back({.mean = value});
  double change = goal.assess(estimates, winner.configuration.knobs).score - winner.standing.score;
  return change > std::log(1.6) || change < std::log(0.4);
}

}  // namespace

bool Watch::needsBaseline(const Candidate& winner) {
  auto count = static_cast<double>(winner.sampleCount());
  return count < 12 || (count < 32 && winner.standing.noise > 0.03 * std::sqrt(count));
}

bool Watch::breaksConstraint(const Goal& goal, const Candidate& winner) const {
  size_t count = window_[0].size();
  if (goal.constraints.empty() || count < 4) return false;
  for (size_t latest : {size_t{4}, count}) {
    std::vector<Estimate> estimates;
    estimates.reserve(window_.size());
    for (const auto& samples : window_)
      estimates.push_back(estimateOf(std::span(samples).last(latest), false));
    Standing now = goal.assess(estimates, winner.configuration.knobs);
    for (size_t at = 0; at < now.limits.size(); ++at) {
      const Standing::Limit &was = winner.standing.limits[at], &is = now.limits[at];
      double doubt = 4 * std::max(was.deviation, is.deviation) / std::sqrt(latest);
      if (is.excess > 1.5 * std::max(was.excess, 0.0) + doubt) return true;
    }
  }
  return false;
}

Watch::Finding Watch::observe(const Goal& goal, const Candidate& winner, std::span<const double> sample) {
  if (window_.empty()) odd_ = usual_ = 0;
  window_.resize(sample.size());
  for (size_t at = 0; at < sample.size(); ++at) {
    if (window_[at].size() == windowSize) window_[at].erase(window_[at].begin());
    window_[at].push_back(sample[at]);
  }
  ++(isOdd(goal, winner, sample) ? odd_ : usual_);
  // A third of the run may look usual, for the sake of noise.
  if (2 * usual_ > odd_) odd_ = usual_ = 0;
  // Long calls average their own noise, and a full run of them would take too long.
  bool longEnough = odd_ >= patience_ || (odd_ >= 5 && odd_ * sample[0] > 0.1 * patience_);
  if (longEnough || breaksConstraint(goal, winner)) {
    latestTime_ = estimateOf(std::span(window_[0]).last(std::min<size_t>(window_[0].size(), 5)), true).mean;
    return Finding::Drifted;
  }
  return odd_ > 0 ? Finding::Suspicious : Finding::Steady;
}

}  // namespace weft::runtime
