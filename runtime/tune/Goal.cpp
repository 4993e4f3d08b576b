#include "tune/Goal.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

namespace weft::runtime {
namespace {

/// Differences well below one reading of the clock mean nothing.
constexpr double finestTime = 20e-9;
constexpr double finestValue = 1e-30;

}  // namespace

Estimate Field::in(std::span<const Estimate> metrics, const Setting& knobs) const {
  if (source == OfKnob) return {.mean = knobs[index]};
  Estimate estimate = metrics[index];
  if (source == OfMetric) return estimate;
  double rate = 1 / std::max(estimate.mean, 1e-9);
  return {rate, estimate.deviation * rate * rate, estimate.freedom};
}

bool Standing::feasible() const {
  return std::ranges::none_of(limits, [](const Limit& limit) { return limit.excess > 0; });
}

int Standing::decidingLimit(const Standing& other) const {
  for (size_t at = 0; at < limits.size(); ++at)
    if (std::max(limits[at].excess, 0.0) != std::max(other.limits[at].excess, 0.0)) return at;
  return -1;
}

bool Goal::seeksSpeed() const {
  if (terms.size() != 1 || terms[0].field.source == Field::OfKnob || terms[0].field.index != 0) return false;
  bool growsWithTime = (terms[0].field.source == Field::OfMetric) == (terms[0].coefficient > 0);
  return growsWithTime != maximize;
}

Standing Goal::assess(std::span<const Estimate> metrics, const Setting& knobs) const {
  Standing standing;
  for (const Constraint& constraint : constraints) {
    Estimate field = constraint.field.in(metrics, knobs);
    double excess = constraint.upper ? field.mean - constraint.value : constraint.value - field.mean;
    excess += constraint.confidence * field.deviation;
    if (excess == 0 && constraint.strict) excess = DBL_MIN;
    standing.limits.push_back({std::isnan(excess) ? DBL_MAX : excess, field.deviation});
  }

  double rank = geometric ? 1 : 0, variance = 0;
  for (const auto& [field, coefficient] : terms) {
    Estimate estimate = field.in(metrics, knobs);
    double deviation = coefficient * estimate.deviation;
    if (geometric) deviation /= std::abs(estimate.mean) + finestValue;
    rank = geometric ? rank * std::pow(estimate.mean, coefficient) : rank + coefficient * estimate.mean;
    variance += deviation * deviation;
  }
  standing.value = std::isnan(rank) ? DBL_MAX : std::clamp(maximize ? -rank : rank, -DBL_MAX, DBL_MAX);
  standing.freedom = metrics[0].freedom;
  if (seeksSpeed()) {
    standing.score = std::log(metrics[0].mean + finestTime);
    standing.noise = metrics[0].deviation / (metrics[0].mean + finestTime);
  } else {
    double size = std::abs(standing.value) + finestValue;
    standing.score = std::copysign(std::log(size) - std::log(finestValue), standing.value);
    standing.noise = std::fmin(std::sqrt(variance) / (geometric ? 1 : size), 10);
  }
  return standing;
}

std::string Goal::signature() const {
  std::string text = name;
  for (const Constraint& constraint : constraints)
    text += " " + std::to_string(std::bit_cast<std::uint64_t>(constraint.value));
  return text;
}

}  // namespace weft::runtime
