#include <algorithm>

#include "transform/loops/PlanRecipes.h"

namespace weft {

void replaceScalars(NestPlan& plan, const LoopId& loop) {
  plan.loop(loop);
  plan.wantsRegisters = true;
  plan.mustUseRegisters = {loop,
                           "no element is sure to be used again and again with nothing else touching it"};
}

void reuse(NestPlan& plan, const LoopId& loop) {
  PlanNode& sliding = plan.loop(loop);
  if (!sliding.isInnermost())
    throw Obstacle("it holds other loops; use it on the innermost, or unroll that first");
  if (sliding.header.isParallel || sliding.header.jam > 1)
    throw Obstacle("its iterations don't run one after another");
  sliding.header.reuses = true;
  plan.wantsRegisters = true;
  plan.mustUseRegisters = {
      loop, "no iteration is sure to use an element that an earlier one has loaded and nothing else changes"};
}

void expandScalar(NestPlan& plan, const LoopId& loop, const std::string& name) {
  PlanNode& around = plan.loop(loop);
  const Nest& nest = *plan.nest;
  const int index = static_cast<int>(around.header.origin - nest.loops.data());
  const std::vector<PlanNode*> leaves = around.leaves();
  const Access* shared = nullptr;
  for (const Access& access : nest.accesses) {
    if (!access.path.variable || access.path.variable->name != name || !access.path.steps.empty() ||
        std::ranges::count(leaves, access.statement, &PlanNode::statement) == 0)
      continue;
    if (access.privateIndex >= 0 && std::ranges::count(nest.privates[access.privateIndex].loops, index) > 0)
      return around.header.expands.push_back(access.path.variable);
    shared = &access;
  }
  if (shared)
    throw Obstacle("'" + name + "' carries a value from one iteration to the next, or out of the loop",
                   {{shared->node, "it is used here"}});
  throw Obstacle("it sets no scalar '" + name + "' whose value comes from data");
}

}  // namespace weft
