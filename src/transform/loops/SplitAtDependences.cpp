#include <algorithm>

#include "transform/loops/Legality.h"
#include "transform/loops/PlanRecipes.h"
#include "transform/loops/Spread.h"

namespace weft {
namespace {

/// The iterations that are one end of every dependence which `loop` carries, as far as there are such.
std::vector<Affine> pivotsOf(const Nest& nest, const PlanNode& loop) {
  VariableNames own;
  collectLoopVariables(loop, own);
  const auto isOwn = [&](const std::string& name) { return own.contains(name); };
  const auto varies = [&](const std::string& name) { return isOwn(name) || name.ends_with('\''); };
  const Affine earlier = Affine::variable(loop.header.variable), later = earlier.renamed(names::later);
  std::vector<Affine> pivots;
  for (const Dependence& dependence : nest.dependences)
    for (const PlanNode* source : loop.leaves())
      for (const PlanNode* sink : loop.leaves()) {
        if (source->statement != nest.accesses[dependence.source].statement ||
            sink->statement != nest.accesses[dependence.sink].statement)
          continue;
        const Set carried =
            inSameIteration(pairsBetween(dependence.pairs, *source, *sink), isOwn) - earlier.equalTo(later);
        const auto isAnEnd = [&](const Affine& pivot) {
          return carried.implies(earlier.equalTo(pivot) | later.equalTo(pivot));
        };
        if (carried.isEmpty() || std::ranges::any_of(pivots, isAnEnd)) continue;
        for (const Affine& end : {earlier, later}) {
          const Affine last = carried.maximum(end, varies), pivot = last.given(last.domain());
          if (!pivot.linear() || !isAnEnd(pivot)) continue;
          pivots.push_back(pivot);
          break;
        }
      }
  return pivots;
}

}  // namespace

std::vector<LoopId> splitAtDependences(NestPlan& plan, const LoopId& loop) {
  constexpr std::size_t mostPivots = 3;
  const std::vector<PlanNode*> path = plan.pathTo(loop);
  const LoopHeader header = path.back()->header;
  if (header.strip) throw Obstacle("only the loop inside them can be split");
  const std::vector<Affine> pivots = pivotsOf(*plan.nest, *path.back());
  if (pivots.empty() || pivots.size() > mostPivots)
    throw Obstacle("no few iterations are an end of every dependence between two accesses that it carries");

  std::vector<PlanNode> pieces = {*path.back()};
  for (const Affine& pivot : pivots) {
    const Affine beyond = (Affine::variable(header.variable) - pivot) * (header.descends ? -1 : 1);
    std::vector<PlanNode> finer;
    for (const PlanNode& piece : pieces)
      for (const Set& side : {beyond < 0, beyond.equalTo(0), beyond > 0}) {
        finer.emplace_back(piece).restrict(side);
        if (std::ranges::all_of(finer.back().leaves(),
                                [](const PlanNode* leaf) { return leaf->domain.isEmpty(); }))
          finer.pop_back();
      }
    pieces = std::move(finer);
  }
  std::vector<LoopId> ids;
  for (PlanNode& piece : pieces) {
    if (!ids.empty()) plan.renumber(piece);
    ids.push_back(piece.header.ids.front());
  }
  PlanNode& parent = *path[path.size() - 2];
  parent.body.insert(parent.body.erase(parent.body.begin() + positionIn(parent, *path.back())),
                     pieces.begin(), pieces.end());
  // The pivots, and the order inside a jam or tile, are the model's: they hold only if the areas are apart.
  plan.reorders = true;
  return ids;
}

}  // namespace weft
