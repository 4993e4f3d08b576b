#include <algorithm>

#include "transform/loops/PlanRecipes.h"

namespace weft {

void permute(NestPlan& plan, const std::vector<LoopId>& order) {
  const auto depthOf = [&](const LoopId& id) { return plan.pathTo(id).size() - 1; };
  const LoopId outermost = *std::ranges::min_element(order, {}, depthOf);
  const LoopId innermost = *std::ranges::max_element(order, {}, depthOf);
  std::set<std::size_t> depths;
  for (const LoopId& id : order) {
    if (plan.pathTo(innermost)[depthOf(id)] != &plan.loop(id))
      throw Obstacle("neither loop lies inside the other");
    if (!depths.insert(depthOf(id)).second) throw Obstacle(plan.loop(id).describe() + " is named twice");
  }
  if (std::ranges::is_sorted(order, {}, depthOf)) return;

  plan.isolate(outermost, innermost);
  plan.reorders = true;
  std::vector<LoopHeader> headers;
  headers.reserve(order.size());
  for (const LoopId& id : order) headers.push_back(plan.loop(id).header);
  const std::vector<PlanNode*> path = plan.pathTo(innermost);
  auto next = headers.begin();
  for (const std::size_t depth : depths) path[depth]->header = *next++;
}

void interchange(NestPlan& plan, const LoopId& first, const LoopId& second) {
  const bool firstIsOuter = plan.pathTo(first).size() < plan.pathTo(second).size();
  permute(plan, firstIsOuter ? std::vector{second, first} : std::vector{first, second});
}

}  // namespace weft
