#pragma once

#include "analysis/Formula.h"
#include "transform/loops/NestPlan.h"

namespace weft {

/// A value, with a formula for it that shows its minima and maxima.
struct Bound {
  Affine value;
  Formula formula;
};

/// The values that a loop's variable must take for every instance beneath it to run.
struct LoopBounds {
  /// In the loop's own direction: its first value, its last, and the one beyond.
  Bound first;
  Bound last;
  Bound end;
  /// Where it has anything to do.
  Set runs;
  /// Each value in the range has an instance, so the source's own loop took them all.
  bool isExact = false;
};

/// `isKnown` tells the variables that have a value where the loop stands. Gives nothing if it never runs.
std::optional<LoopBounds> boundsOf(const PlanNode& loop, const Set& context, const NameTest& isKnown);

}  // namespace weft
