#include "tune/Judge.h"

#include <algorithm>

namespace weft::runtime {
namespace {

/// The noise assumed before any is measured. It weighs as much as one sample.
constexpr double priorNoise = 0.2;
/// Candidates closer than this aren't worth telling apart.
constexpr double indifference = 0.02;
constexpr size_t samplesForConstraints = 4;

}  // namespace

Judge::Judge(const Goal& goal, const Options& options, const Candidate& original,
             std::span<Candidate* const> field)
    : goal_(goal), original_(original), margin_(goal.seeksSpeed() ? std::log1p(options.margin) : 0) {
  double squares = priorNoise * priorNoise, freedom = 1;
  for (const Candidate* candidate : field) {
    squares += candidate->standing.freedom * candidate->standing.noise * candidate->standing.noise;
    freedom += candidate->standing.freedom;
  }
  noise_ = std::sqrt(squares / freedom);
  // As in Student's t, little evidence about the noise asks for more distance.
  strictness_ = 2.8 + 3 / freedom;
  for (Candidate* candidate : field)
    if (candidate->active() && (!front_ || ahead(*candidate, *front_))) front_ = candidate;
}

double Judge::score(const Candidate& candidate) const {
  return candidate.standing.score - (&candidate == &original_ ? margin_ : 0);
}

double Judge::error(const Candidate& candidate) const {
  const Standing& standing = candidate.standing;
  constexpr double borrowed = 12;
  double variance = (standing.freedom * standing.noise * standing.noise + borrowed * noise_ * noise_) /
                    (standing.freedom + borrowed);
  return std::sqrt(variance / candidate.sampleCount());
}

bool Judge::ahead(const Candidate& one, const Candidate& other) const {
  if (int limit = one.standing.decidingLimit(other.standing); limit >= 0)
    return one.standing.limits[limit].excess < other.standing.limits[limit].excess;
  if (sampledEnough(one) && sampledEnough(other)) return score(one) < score(other);
  return score(one) + error(one) < score(other) + error(other);
}

bool Judge::sampledEnough(const Candidate& candidate) const {
  return candidate.runs >= settledRuns ||
         candidate.sampleCount() >= std::clamp(5 / (candidate.time() + 1e-9), 12.0, 600.0);
}

bool Judge::surelyFeasible(const Candidate& candidate) const {
  if (goal_.constraints.empty() || sampledEnough(candidate)) return true;
  double doubt = strictness_ / std::sqrt(candidate.sampleCount());
  return candidate.sampleCount() >= samplesForConstraints &&
         std::ranges::all_of(candidate.standing.limits, [&](const Standing::Limit& limit) {
           return std::abs(limit.excess) >= doubt * limit.deviation;
         });
}

bool Judge::leads(const Candidate& other) const {
  if (!front_ || other.sampleCount() == 0) return false;
  if (front_->standing.decidingLimit(other.standing) >= 0) return true;
  return score(other) - score(*front_) > std::hypot(error(other), error(*front_));
}

/// How much slower than usual the front runner has been of late, when this candidate was sampled.
double Judge::handicap(const Candidate& candidate) const {
  if (!goal_.seeksSpeed()) return 0;
  const Series& times = front_->metrics[0];
  size_t count = std::max<size_t>(candidate.sampleCount(), 2);
  double lately = count <= 3 ? std::ranges::max(times.latest(count)) : times.estimateOfLatest(count).mean;
  return lately > front_->time() && front_->time() > 0 ? std::log(lately / front_->time()) : 0;
}

bool Judge::trails(const Candidate& candidate) const {
  return front_ && candidate.sampleCount() == 1 && front_->sampleCount() >= 2 &&
         front_->standing.feasible() &&
         score(candidate) - score(*front_) - handicap(candidate) > std::max(std::log(1.3), 2 * noise_);
}

bool Judge::misjudged(const Candidate& candidate) const {
  if (candidate.verdict != Verdict::Beaten || !candidate.usable() || front_->sampleCount() < 2) return false;
  int limit = candidate.standing.decidingLimit(front_->standing);
  return limit < 0 ? score(candidate) < score(*front_) - indifference : ahead(candidate, *front_);
}

bool Judge::hopeless(const Candidate& candidate, bool warm) const {
  if (!goal_.seeksSpeed() || !front_->standing.feasible() || front_->sampleCount() < 2) return false;
  // Calls may differ in their work, so the front runner's slowest recent one is the yardstick.
  double yardstick = std::ranges::max(front_->metrics[0].latest(4)) + 20e-9;
  return candidate.time() - candidate.excuse >
         (warm ? 5 : 20) * std::min(yardstick, 4 * front_->time() + 20e-9);
}

void Judge::judgeByConstraint(Candidate& candidate, int limit) const {
  const Standing::Limit &own = candidate.standing.limits[limit], &best = front_->standing.limits[limit];
  size_t count = std::min(candidate.sampleCount(), front_->sampleCount());
  double doubt = strictness_ * std::max(own.deviation, best.deviation) / std::sqrt(count);
  bool enough = count >= samplesForConstraints || goal_.constraints[limit].audited;
  bool clear = enough && own.excess - std::max(best.excess, 0.0) > doubt;
  if (!clear && !(sampledEnough(candidate) && sampledEnough(*front_))) return;
  candidate.verdict = Verdict::Beaten;
  candidate.reason = "misses the constraint on " + goal_.constraints[limit].field.name;
}

void Judge::judge(Candidate& candidate, bool warm) const {
  if (!front_ || &candidate == front_ || !candidate.active() || !surelyFeasible(*front_)) return;
  if (int limit = candidate.standing.decidingLimit(front_->standing); limit >= 0)
    return judgeByConstraint(candidate, limit);

  bool isOriginal = &candidate == &original_;
  if (candidate.sampleCount() == 1) {
    // The original's first call may have set up what every version needs.
    if ((isOriginal && candidate.measuredCalls < 2) || !hopeless(candidate, warm)) return;
    candidate.verdict = Verdict::Hopeless;
    candidate.reason = "far slower at its first try";
    return;
  }
  if (front_->sampleCount() < 2) return;
  double behind = score(candidate) - score(*front_);
  double doubt = strictness_ * std::hypot(error(candidate), error(*front_)) - (isOriginal ? 0 : indifference);
  bool clear = behind >= std::max(doubt, 0.0) && behind - handicap(candidate) >= doubt;
  if (!clear && !(sampledEnough(candidate) && sampledEnough(*front_))) return;
  candidate.verdict = Verdict::Beaten;
  if (candidate.standing.score - front_->standing.score < indifference)
    candidate.reason = front_ == &original_ ? "no gain beyond the margin" : "no better";
  else
    candidate.reason = goal_.seeksSpeed() ? "slower" : "ranks lower";
}

}  // namespace weft::runtime
