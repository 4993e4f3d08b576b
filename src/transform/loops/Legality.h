#pragma once

#include "transform/loops/NestPlan.h"

namespace weft {

/// The one test that every plan must pass: each dependence's source still runs before its sink.
///
/// It follows a dependence down the loops that hold both of its ends. None may run it backward. An ordinary
/// loop that runs it forward has settled it. A strip or a jammed loop settles nothing, since both ends may
/// fall in one strip; so tiling is legal when the band is permutable, whatever the size. What is left at the
/// end must be in the order of the text. A parallel loop must carry nothing but reductions.
///
/// A dependence that breaks only for unusual parameters goes into `plan.illegal`, for the guard. Any other
/// throws Obstacle, naming both accesses.
void checkLegality(NestPlan& plan);

/// Pairs of instances in the source's counters, as far as two leaves run them, in the plan's variables.
Set pairsBetween(const Set& pairs, const PlanNode& source, const PlanNode& sink);
/// The pairs that agree in every variable but those that `differs` names.
Set inSameIteration(Set pairs, const NameTest& differs);

/// Whether some instance under `sink` must wait for one under `source` that lies in the same iteration of the
/// loops in `around`.
bool mustFollow(const NestPlan& plan, const std::vector<PlanNode*>& around, const PlanNode& source,
                const PlanNode& sink);

}  // namespace weft
