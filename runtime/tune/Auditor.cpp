#include "tune/Auditor.h"

#include <weft/approx.h>

#include <algorithm>
#include <utility>

namespace weft::runtime {
namespace {

constexpr unsigned mostErrorsKept = 48, usualGap = 16;
/// An audit costs some work in the runtime too, which this much time between two makes small.
constexpr double leastSecondsBetweenAudits = 50e-6;

}  // namespace

double Accuracy::recentCeiling() const {
  double largest = std::ranges::max(errors);
  if (errors.size() < 4) return largest;
  Estimate estimate = estimateOf(errors, false);
  return std::max(largest, estimate.mean + 4 * estimate.deviation);
}

double Accuracy::ceiling(const Series& known) const {
  if (!std::isnan(brokeWith)) return brokeWith;
  if (!errors.empty()) return recentCeiling();
  return known.samples().empty() ? 0 : known.samples().back();
}

double Auditor::bound() const {
  double least = INFINITY;
  for (const Constraint& constraint : context_.goal.constraints)
    if (constraint.audited && constraint.upper)
      least = std::min(least, constraint.strict ? std::nextafter(constraint.value, -1) : constraint.value);
  return least;
}

double Auditor::ceilingOf(const Candidate& candidate) const {
  return candidate.accuracy.ceiling(candidate.metrics[context_.description.options.errorMetric]);
}

bool Auditor::trusted(const Candidate& candidate) const {
  return candidate.accuracy.errors.size() >= candidate.accuracy.owed && ceilingOf(candidate) <= bound();
}

std::uint64_t Auditor::gap(const Candidate& candidate) const {
  if (unsigned every = context_.description.options.auditEvery) return every;
  return std::clamp<double>(leastSecondsBetweenAudits / std::max(candidate.time(), 20e-9), usualGap, 1024);
}

/// One that has begun to pass goes on. Otherwise the slowest, which is likeliest to hold the bound, takes
/// turns with the one that has waited longest.
Candidate* Auditor::nextProbe(Candidate& chosen) {
  if (ceilingOf(chosen) > bound()) return &chosen;
  auto rank = [&](const Candidate& other) {
    double urgency = failedProbes_ % 2 == 0 ? other.time() : -static_cast<double>(other.accuracy.dueAt);
    return std::pair(!other.accuracy.errors.empty(), urgency);
  };
  const Candidate* next = nullptr;
  for (const Candidate& other : race_.candidates()) {
    bool couldWin = other.usable() && other.sampleCount() > 0 && other.time() < 0.9 * chosen.time();
    if (couldWin && ceilingOf(other) > bound() && (!next || rank(other) > rank(*next))) next = &other;
  }
  return next ? &race_.enter(next->configuration) : nullptr;
}

/// So that probes which fail add a few percent to the time.
std::uint64_t Auditor::probeGap(const Candidate& failed) const {
  double usual = ceilingOf(race_.leader()) > bound() ? race_.original().time() : race_.leader().time();
  double extra = (race_.original().time() + failed.time() - usual) / std::max(usual, 1e-9);
  auto calls = static_cast<double>(gap(failed));
  return std::clamp(32 * extra, calls, 6 * calls);
}

Candidate& Auditor::steer(Candidate& chosen, bool settled, std::uint64_t calls) {
  // Code between an update point and the site would see the probe's knobs, and is not run twice.
  if (settled && calls >= probeAt_ && !context_.description.options.pointsApart()) {
    if (Candidate* probe = nextProbe(chosen)) return *probe;
    probeAt_ = calls + usualGap;
  }
  return ceilingOf(chosen) > bound() ? race_.original() : chosen;
}

std::uint64_t Auditor::credit(const Candidate& candidate, std::uint64_t calls) const {
  if (&candidate == &race_.original()) return std::max(probeAt_, calls + 4 * usualGap) - calls;
  return trusted(candidate) ? std::max(candidate.accuracy.dueAt, calls) - calls : 0;
}

std::uint64_t Auditor::threadCredit(const Candidate& candidate, std::uint64_t callsSinceAudit) const {
  return &candidate == &race_.original() ? UINT64_MAX
                                         : gap(candidate) - std::min(gap(candidate), callsSinceAudit);
}

bool Auditor::take(Candidate& candidate, double error, std::uint64_t calls) {
  Accuracy& accuracy = candidate.accuracy;
  bool wasTrusted = trusted(candidate), wasOut = ceilingOf(candidate) > bound();
  ++tally_.audits;
  tally_.overBound += error > bound();
  accuracy.latest = error;
  if (accuracy.errors.size() == mostErrorsKept) accuracy.errors.erase(accuracy.errors.begin());
  accuracy.errors.push_back(error);

  if (double ceiling = accuracy.recentCeiling(); ceiling > bound()) {
    accuracy.brokeWith = ceiling;
    accuracy.errors.clear();
    accuracy.dueAt = calls;
    failedProbes_ += wasOut;
    probeAt_ = calls + probeGap(candidate);
    if (wasTrusted) {
      ++tally_.backOffs;
      accuracy.owed = std::min(2 * accuracy.owed, mostErrorsKept);
      for (const Candidate& other : race_.candidates())
        race_.enter(other.configuration).accuracy.errors.clear();
    }
    return !wasOut && candidate.sampleCount() > 0;
  }
  // A little sooner at random, so that inputs which come in turn are all seen.
  accuracy.dueAt = calls + gap(candidate) - Random(calls).below(gap(candidate) / 4 + 1);
  if (!wasOut || accuracy.errors.size() >= accuracy.owed) accuracy.brokeWith = NAN;
  return wasOut && std::isnan(accuracy.brokeWith);
}

}  // namespace weft::runtime

void weft_audit(weft_tuner* tuner, int norm, int every) {
  weft::runtime::Description& description = tuner->description;
  if (norm < WEFT_RELATIVE || norm > WEFT_MAX || every < 0)
    return description.complain("weft_audit was given an unknown norm or a negative count");
  weft::runtime::Options& options = description.options;
  options.check = true;
  options.errorMetric = description.addMetric("error");
  options.errorNorm = norm;
  options.auditEvery = every;
  description.metrics[options.errorMetric].kind = weft::runtime::Metric::Error;
}
