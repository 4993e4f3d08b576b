#pragma once

#include <vector>

#include "tune/Candidate.h"

namespace weft::runtime {

/// Notices that a settled scenario's winner no longer behaves as it did when it won.
///
/// One odd sample makes it suspicious, and it then asks for every call until the run of odd samples either
/// breaks or is too long for noise. Each alarm that changed nothing makes that run longer.
class Watch {
public:
  enum class Finding { Steady, Suspicious, Drifted };

  /// Whether the winner has too few samples yet to tell a change from its noise.
  static bool needsBaseline(const Candidate& winner);

  Finding observe(const Goal& goal, const Candidate& winner, std::span<const double> sample);
  void reset() { window_.clear(); }
  void wasFalseAlarm() { patience_ = std::min(2 * patience_, 96U); }
  /// The winner's time in the samples that showed the drift.
  double latestTime() const { return latestTime_; }

private:
  bool breaksConstraint(const Goal& goal, const Candidate& winner) const;

  /// The latest samples of each metric.
  std::vector<std::vector<double>> window_;
  unsigned odd_ = 0, usual_ = 0, patience_ = 16;
  double latestTime_ = 0;
};

}  // namespace weft::runtime
