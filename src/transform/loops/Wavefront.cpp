#include "transform/loops/Legality.h"
#include "transform/loops/PlanRecipes.h"

namespace weft {
namespace {

void skewAndJam(NestPlan& plan, const LoopId& loop, std::int64_t lag, int rows) {
  for (const PlanNode& inner : plan.loop(loop).body)
    if (inner.header.origin) skew(plan, inner.header.ids.front(), loop, lag);
  unrollAndJam(plan, loop, rows);
}

}  // namespace

void wavefront(NestPlan& plan, const LoopId& loop, int rows) {
  constexpr std::int64_t longestLag = 8;
  if (plan.loop(loop).isInnermost()) throw Obstacle("it holds no loop; use it on the loop over rows");
  checkLegality(plan);
  for (std::int64_t lag = 0;; ++lag) {
    try {
      NestPlan trial = plan;
      skewAndJam(trial, loop, lag, rows);
      checkLegality(trial);
      // With one step more, no row waits for another in the same step.
      if (lag == longestLag || trial.illegal.implies(plan.illegal))
        return skewAndJam(plan, loop, lag + 1, rows);
    } catch (const Obstacle&) {
      if (lag == longestLag) throw;
    }
  }
}

}  // namespace weft
