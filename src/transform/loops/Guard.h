#pragma once

#include "transform/loops/Printing.h"

namespace weft {

/// The run-time test that lets a plan run in place of its nest.
struct Guard {
  /// What must be computed before the test, and undone after either branch.
  Statements before;
  Statements after;
  /// Empty if the plan is always right.
  std::string test;
  /// What is known of the parameters once it has passed.
  Set context;
};

/// Tests what the model takes for granted, in an order in which no part reads or computes anything that the
/// original wouldn't. Without `printing.areAreasApart`, only what its bounds and pointers rely on.
/// Throws Obstacle if no run could pass.
Guard buildGuard(Printing& printing, const Set& known, const std::string& indentation);

}  // namespace weft
