#include "tune/Auditor.h"

#include <weft/approx.h>

#include <algorithm>

namespace weft::runtime {
namespace {

constexpr unsigned mostErrorsKept = 48, usualGap = 16, mostProbePatience = 16;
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

Candidate* Auditor::nearestMiss(const Candidate& chosen) {
  bool chosenMisses = ceilingOf(chosen) > bound();
  const Candidate* nearest = chosenMisses ? &chosen : nullptr;
  for (const Candidate& other : race_.candidates()) {
    bool couldWin = other.usable() && other.sampleCount() > 0 && other.time() < 0.9 * chosen.time();
    if (!chosenMisses && couldWin && ceilingOf(other) > bound() &&
        (!nearest || ceilingOf(other) < ceilingOf(*nearest)))
      nearest = &other;
  }
  return nearest ? &race_.enter(nearest->configuration) : nullptr;
}

Candidate& Auditor::steer(Candidate& chosen, bool settled, std::uint64_t calls) {
  // Code between an update point and the site would see the probe's knobs, and is not run twice.
  if (settled && calls >= probeAt_ && !context_.description.options.pointsApart()) {
    if (Candidate* probe = nearestMiss(chosen)) return *probe;
    probeAt_ = calls + usualGap;
  }
  return ceilingOf(chosen) > bound() ? race_.original() : chosen;
}

std::uint64_t Auditor::credit(const Candidate& candidate, std::uint64_t calls) const {
  if (&candidate == &race_.original()) return std::max(probeAt_, calls + 4 * usualGap) - calls;
  return trusted(candidate) ? std::max(candidate.accuracy.dueAt, calls) - calls : 0;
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
    patience_ = wasOut ? std::min(2 * patience_, mostProbePatience) : 2;
    probeAt_ = calls + patience_ * gap(candidate);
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
