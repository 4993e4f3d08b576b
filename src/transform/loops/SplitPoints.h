#pragma once

#include "transform/loops/NestPlan.h"

namespace weft {

/// The value of the source text `point`, in the counters of the loops of `path` above the last.
///
/// Sums of counters, of the nest's bounds and of constants are understood, so that the pieces can fold their
/// conditions. Any other part becomes one of the plan's arguments.
Affine readSplitPoint(Program& program, NestPlan& plan, const std::vector<PlanNode*>& path,
                      const std::string& point);

/// The points that `#pragma clava data intervals: [{startValue: "0", endValue: "W"}, ...]` above `loop`
/// gives. Throws Error if there is no such pragma.
std::vector<std::string> pragmaSplitPoints(const Program& program, const Node& loop);

/// Throws Obstacle unless `code` means the same before the nest as inside it.
void requireFixedInNest(const Nest& nest, const std::string& code);

}  // namespace weft
