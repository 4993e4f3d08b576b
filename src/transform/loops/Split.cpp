#include <algorithm>

#include "transform/loops/PlanRecipes.h"
#include "transform/loops/SplitPoints.h"

namespace weft {

std::vector<LoopId> split(Program& program, NestPlan& plan, const LoopId& loop,
                          const std::vector<std::string>& points, const SplitOptions& options) {
  const std::vector<PlanNode*> path = plan.pathTo(loop);
  const PlanNode whole = *path.back();
  const NestLoop& origin = *whole.header.origin;
  if (whole.header.strip) throw Obstacle("only the loop inside them can be split");
  if (!origin.counterValue) throw Obstacle("its counter is no sum of counters and fixed values");
  const std::vector<const PlanNode*> leaves = whole.leaves();
  if (leaves.empty()) throw Obstacle("its body does nothing");

  // The points are values of the counter as its first statement sees it, wherever recipes have moved that.
  const PlanNode& witness = *leaves.front();
  const Affine counter = witness.inPlan(*origin.counterValue);
  std::vector<PlanNode> pieces;
  Set left;
  for (std::size_t at = 0; at <= points.size(); ++at) {
    Set kept = left;
    if (at < points.size()) {
      const Affine point = witness.inPlan(readSplitPoint(program, plan, path, points[at]));
      const Set before = origin.counterDescends ? counter > point : counter < point;
      kept &= before;
      left = (left - before).simplified();
    }
    PlanNode piece = whole;
    piece.restrict(kept);
    const auto neverRuns = [](const PlanNode* leaf) { return leaf->domain.isEmpty(); };
    if (options.dropsEmpty && std::ranges::all_of(piece.leaves(), neverRuns) &&
        (at < points.size() || !pieces.empty()))
      continue;
    if (!pieces.empty()) plan.renumber(piece);
    pieces.push_back(std::move(piece));
  }
  // A counter that has been skewed or interchanged may not rise with this loop alone.
  plan.reorders = plan.reorders || !witness.substitutions.empty();

  std::vector<LoopId> ids;
  ids.reserve(pieces.size());
  for (const PlanNode& piece : pieces) ids.push_back(piece.header.ids.front());
  PlanNode& parent = *path[path.size() - 2];
  const auto place = parent.body.erase(parent.body.begin() + positionIn(parent, *path.back()));
  parent.body.insert(place, pieces.begin(), pieces.end());
  if (!options.distributes) return ids;
  if (path.size() < 3) throw Obstacle("no loop lies around it to distribute");
  if (!parent.header.origin) throw Obstacle("it runs only in the short blocks of the loop around it");
  for (const LoopId& id : ids) {
    const std::vector<PlanNode*> toPiece = plan.pathTo(id);
    plan.isolate(LoopId(toPiece[toPiece.size() - 2]->header.ids.front()), id);
  }
  return ids;
}

}  // namespace weft
