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
  /// Its first part, which fails for a nest with an empty loop. That is no failure to report.
  std::string hasWork;
  /// What is known of the parameters once it has passed.
  Set context;
  /// From `measureAreas`: code for the address at which each area begins, and for the one after its end.
  std::map<int, std::pair<std::string, std::string>> limits;
};

/// Tests what the model takes for granted, in an order in which no part reads or computes anything that the
/// original wouldn't. Without `printing.areAreasApart`, only what its bounds and pointers rely on.
/// Throws Obstacle if no run could pass.
Guard buildGuard(Printing& printing, const Set& known, const std::string& indentation);

/// The same for a caller that tests for itself that the areas are apart. It passes only where `runs` holds
/// and each of them is touched.
Guard measureAreas(Printing& printing, const Set& known, const std::set<int>& areas, const Set& runs,
                   const std::string& indentation);

}  // namespace weft
