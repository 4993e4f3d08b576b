#include "transform/loops/PlanRecipes.h"

namespace weft {

void fuse(NestPlan& plan, const LoopId& first, const LoopId& second) {
  const std::vector<PlanNode*> path = plan.pathTo(first);
  PlanNode &parent = *path[path.size() - 2], &kept = *path.back(), &taken = plan.loop(second);
  if (&kept == &taken) throw Obstacle("they are the same loop");
  if (&taken + 1 == &kept) return fuse(plan, second, first);
  if (&kept + 1 != &taken || positionIn(parent, kept) + 1 == std::ssize(parent.body))
    throw Obstacle("the second doesn't follow the first at once");
  LoopHeader &header = kept.header, &other = taken.header;
  if (header.strip || other.strip || header.jam != other.jam)
    throw Obstacle("they were tiled or jammed apart; fuse them first");
  if (header.descends != other.descends) throw Obstacle("one counts up and the other down");

  if (header.variable != other.variable) {
    // Either variable may also name a loop further in.
    const std::string common = names::counter + plan.freshId();
    kept.substitute(header.variable, Affine::variable(common));
    taken.substitute(other.variable, Affine::variable(common));
    header.variable = common;
  }
  header.ids.insert(header.ids.end(), other.ids.begin(), other.ids.end());
  header.expands.insert(header.expands.end(), other.expands.begin(), other.expands.end());
  header.isParallel = header.isParallel && other.isParallel;
  header.mayReassociate = header.mayReassociate && other.mayReassociate;
  header.reuses = header.reuses || other.reuses;
  kept.body.insert(kept.body.end(), taken.body.begin(), taken.body.end());
  parent.body.erase(parent.body.begin() + positionIn(parent, taken));
  plan.reorders = true;
}

}  // namespace weft
