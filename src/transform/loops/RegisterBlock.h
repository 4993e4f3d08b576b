#pragma once

#include "transform/loops/NestPlan.h"

namespace weft {

/// What one block of rows and, if there are two `blocks`, of columns does of `nest`:
///
///   the instances that a kernel waits for;  a kernel for each contraction;  all others, in their old order
///
/// An instance belongs to the block of the element that it computes. Throws Obstacle if that is not known.
std::vector<PlanNode> blockBody(NestPlan& plan, PlanNode& nest, const std::vector<ValueBlock>& blocks,
                                int lanesPerVector);

}  // namespace weft
