#pragma once

#include <span>
#include <vector>

namespace weft::runtime {

struct Estimate {
  double mean = 0;
  /// Of one sample.
  double deviation = 0;
  /// How many samples the deviation rests on, less one.
  unsigned freedom = 0;
};

/// The mean and standard deviation. Where `trimmed`, the slowest quarter of the samples is left out, since
/// cold caches and outside load only ever add time, and the deviation is that of Yuen's trimmed t test.
Estimate estimateOf(std::span<const double> samples, bool trimmed);

/// One candidate's samples of one metric, oldest first. The oldest are forgotten when there are very many.
class Series {
public:
  explicit Series(bool trimmed) : trimmed_(trimmed) {}

  void add(double sample);
  /// To be followed by `add`.
  void dropLatest() { samples_.pop_back(); }
  void clear() { *this = Series(trimmed_); }
  /// For a mean and a deviation that were measured elsewhere.
  void assume(double mean, double deviation);

  const std::vector<double>& samples() const { return samples_; }
  std::span<const double> latest(size_t count) const;
  const Estimate& estimate() const { return estimate_; }
  Estimate estimateOfLatest(size_t count) const { return estimateOf(latest(count), trimmed_); }

private:
  bool trimmed_;
  unsigned sinceEstimate_ = 0;
  std::vector<double> samples_;
  Estimate estimate_;
};

}  // namespace weft::runtime
