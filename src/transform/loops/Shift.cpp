#include <algorithm>

#include "transform/loops/PlanRecipes.h"

namespace weft {
namespace {

void delay(NestPlan& plan, const LoopId& loop, const Affine& amount) {
  const std::vector<PlanNode*> path = plan.pathTo(loop);
  const LoopHeader& header = path.back()->header;
  if (header.strip) throw Obstacle("only the loop inside them can be moved");
  path.back()->substitute(header.variable,
                          Affine::variable(header.variable) - (header.descends ? -amount : amount));
  // Inside its tiles, an iteration may now fall in another one.
  plan.reorders = plan.reorders || std::ranges::any_of(path, [](const PlanNode* around) {
                    return around->header.strip || around->header.jam > 1;
                  });
}

}  // namespace

void shift(NestPlan& plan, const LoopId& loop, std::int64_t amount) { delay(plan, loop, amount); }

void skew(NestPlan& plan, const LoopId& loop, const LoopId& outer, std::int64_t factor) {
  const std::vector<PlanNode*> path = plan.pathTo(loop);
  const PlanNode& around = plan.loop(outer);
  if (around.header.strip || std::find(path.begin(), path.end() - 1, &around) == path.end() - 1)
    throw Obstacle(around.describe() + " is not a loop around it");
  delay(plan, loop, Affine::variable(around.header.variable) * (around.header.descends ? -factor : factor));
}

}  // namespace weft
