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
  /// The values from the first to the last.
  Set range;
};

/// `isKnown` tells the variables that have a value where the loop stands. Gives nothing if it never runs.
/// With `isTested`, the formulas are simpler, and right only where it runs.
std::optional<LoopBounds> boundsOf(const PlanNode& loop, const Set& context, const NameTest& isKnown,
                                   bool isTested);

/// Bounds that may take in iterations with nothing to do. Exact ones for the loops in and around blocks have
/// a case for each way in which a block can meet a corner.
std::optional<LoopBounds> roughBoundsOf(const PlanNode& loop, const Set& context, const NameTest& isKnown);

/// An innermost loop cut into the iterations before, during and after those in which all of its statements
/// run, so that most need no condition. Empty if that gains nothing.
std::vector<PlanNode> separated(const PlanNode& loop, const Set& context);

}  // namespace weft
