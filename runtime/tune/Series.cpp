#include "tune/Series.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weft::runtime {

Estimate estimateOf(std::span<const double> samples, bool trimmed) {
  if (samples.empty()) return {};
  std::vector<double> values(samples.begin(), samples.end());
  size_t count = values.size(), kept = trimmed ? count - (count + 2) / 4 : count;
  auto cut = values.begin() + kept;
  std::nth_element(values.begin(), cut - 1, values.end());
  std::fill(cut, values.end(), cut[-1]);
  // Sums run over differences, so that equal samples give exactly their value and no deviation.
  double base = values.front();
  auto addOffset = [&](double sum, double value) { return sum + (value - base); };
  Estimate estimate{.mean = base + std::accumulate(values.begin(), cut, 0.0, addOffset) / kept};
  if (kept < 2) return estimate;
  double centre = base + std::accumulate(values.begin(), values.end(), 0.0, addOffset) / count, squares = 0;
  for (double value : values) squares += (value - centre) * (value - centre);
  estimate.freedom = kept - 1;
  estimate.deviation = std::sqrt(squares / estimate.freedom * count / kept);
  return estimate;
}

void Series::add(double sample) {
  if (samples_.size() >= 1280) samples_.erase(samples_.begin(), samples_.begin() + 256);
  samples_.push_back(sample);
  // One more sample barely moves a long series.
  if (++sinceEstimate_ * 32 < samples_.size()) return;
  sinceEstimate_ = 0;
  estimate_ = estimateOf(samples_, trimmed_);
}

void Series::assume(double mean, double deviation) {
  samples_.assign(4, mean);
  estimate_ = {mean, deviation, 3};
}

std::span<const double> Series::latest(size_t count) const {
  return std::span(samples_).last(std::min(count, samples_.size()));
}

}  // namespace weft::runtime
