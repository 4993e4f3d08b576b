#include <fmt/core.h>

#include <algorithm>

#include "transform/loops/PlanRecipes.h"

namespace weft {
namespace {

constexpr std::int64_t mostCopies = 256;

/// How many copies of a statement the jammed loops in `node` make, at most.
std::int64_t copiesMadeBy(const PlanNode& node) {
  std::int64_t inside = 1;
  for (const PlanNode& child : node.body) inside = std::max(inside, copiesMadeBy(child));
  return inside * node.header.jam;
}

}  // namespace

void unrollAndJam(NestPlan& plan, const LoopId& loop, std::int64_t factor) {
  PlanNode& jammed = plan.loop(loop);
  if (jammed.header.strip) throw Obstacle("only the loop inside them can be jammed");
  jammed.header.jam = static_cast<int>(std::min(jammed.header.jam * factor, mostCopies + 1));
  if (copiesMadeBy(plan.root) > mostCopies)
    throw Obstacle(fmt::format("that would make more than {} copies of a statement", mostCopies));
  plan.reorders = plan.reorders || (factor > 1 && !jammed.isInnermost());
}

}  // namespace weft
