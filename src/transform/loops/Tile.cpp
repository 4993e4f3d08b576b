#include <algorithm>

#include "transform/loops/PlanRecipes.h"

namespace weft {

LoopId tile(NestPlan& plan, const LoopId& loop, const TileSize& size, const LoopId& outside) {
  const std::vector<PlanNode*> path = plan.pathTo(loop);
  const LoopHeader tiled = path.back()->header;
  if (tiled.strip)
    throw Obstacle("they are tiles already; tile the loop inside them again, with the larger size first");
  if (std::ranges::find(path, &plan.loop(outside)) == path.end())
    throw Obstacle(plan.loop(outside).describe() + " doesn't lie around it");

  plan.reorders = plan.reorders || &plan.loop(outside) != path.back();
  plan.isolate(outside, loop);
  PlanNode& place = plan.loop(outside);
  const PlanNode strips{{.ids = {plan.freshId()},
                         .origin = tiled.origin,
                         .variable = tiled.variable,
                         .descends = tiled.descends,
                         .strip = size},
                        {place}};
  place = strips;
  return strips.header.ids.front();
}

}  // namespace weft
