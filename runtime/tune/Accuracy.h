#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "tune/Series.h"

namespace weft::runtime {

/// What the audits of this run have shown of one candidate's error. See Auditor.h.
struct Accuracy {
  /// What its error is expected to stay under. `known` has the samples of earlier runs.
  double ceiling(const Series& known) const;
  /// The same by `errors` alone: the largest, or four deviations above the mean if that is more.
  double recentCeiling() const;

  /// The latest, since it last broke the bound.
  std::vector<double> errors;
  /// The ceiling with which it broke the bound, which stands until it has earned its way back.
  double brokeWith = NAN;
  double latest = 0;
  /// How many audits in a row it must pass to run without one.
  unsigned owed = 6;
  /// The scenario's count of calls at which its next audit is due.
  std::uint64_t dueAt = 0;
};

}  // namespace weft::runtime
