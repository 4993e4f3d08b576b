#include <algorithm>

#include "transform/loops/PlanRecipes.h"
#include "transform/loops/Spread.h"

namespace weft {
namespace {

std::set<std::int64_t> factorsOf(const std::vector<Affine>& bounds, const std::string& variable) {
  std::set<std::int64_t> factors;
  for (const Affine& bound : bounds)
    if (const std::optional<Affine::Linear> sum = bound.linear(); sum && sum->factors.contains(variable))
      factors.insert(sum->factors.at(variable));
  return factors;
}

/// The values of a loop's variable, for each value of those of the loops around it.
Set valuesOf(const PlanNode& loop) {
  VariableNames inner;
  for (const PlanNode& child : loop.body) collectLoopVariables(child, inner);
  Set values = Set::none();
  for (const PlanNode* leaf : loop.leaves())
    values |= leaf->domain.without([&](const std::string& name) { return inner.contains(name); });
  return values.simplified();
}

/// Makes each loop over a window that moves with `across` count from the window's middle, as every lane then
/// does.
void straightenWindows(PlanNode& node, const std::string& across) {
  for (PlanNode& child : node.body) {
    const LoopHeader& header = child.header;
    if (header.condition || header.block || header.isParallel)
      throw Obstacle(header.isParallel ? "it holds a parallel loop"
                                       : "it holds a loop that runs in blocks already");
    if (header.origin && !header.strip) {
      std::set<std::int64_t> lower, upper;
      for (const Set::Bounds& piece : valuesOf(child).boundsOf(header.variable)) {
        lower.merge(factorsOf(piece.lower, across));
        upper.merge(factorsOf(piece.upper, across));
      }
      if (lower.size() == 1 && lower == upper)
        child.substitute(header.variable,
                         Affine::variable(header.variable) + Affine::variable(across) * *lower.begin());
    }
    straightenWindows(child, across);
  }
}

/// Blocks begin at the loop's least value, so that only the last is short, if that is one sum.
Affine originOf(const std::vector<PlanNode*>& path) {
  const PlanNode& loop = *path.back();
  const std::vector<Set::Bounds> pieces = valuesOf(loop).hull().boundsOf(loop.header.variable);
  const auto isSteady = [&](const Affine& bound) {
    return bound.linear() && std::ranges::none_of(path, [&](const PlanNode* around) {
             return around->header.jam > 1 && bound.mentions(around->header.variable);
           });
  };
  if (pieces.empty()) return {};
  const auto bound = std::ranges::find_if(pieces.front().lower, isSteady);
  return bound == pieces.front().lower.end() ? Affine() : *bound;
}

}  // namespace

LoopId vectorize(NestPlan& plan, const LoopId& loop, int vectors) {
  const std::vector<PlanNode*> path = plan.pathTo(loop);
  PlanNode& points = *path.back();
  const LoopHeader header = points.header;
  if (points.leaves().empty()) throw Obstacle("its body does nothing");
  if (header.block || header.jam > 1 ||
      std::ranges::any_of(path, [](const PlanNode* node) { return node->header.condition.has_value(); }))
    throw Obstacle("its iterations run side by side already");
  if (std::ranges::any_of(path, [&](const PlanNode* node) {
        return node->header.strip && node->header.variable == header.variable;
      }))
    throw Obstacle("it is tiled; vectorizing makes blocks of its own");

  straightenWindows(points, header.variable);
  const int lanes = lanesPerVectorIn(*plan.nest, points);
  points.header.isParallel = points.header.reuses = false;
  PlanNode blocks = nestIn(blocksOf(plan, header, originOf(path), std::int64_t{vectors} * lanes), {points});
  blocks.header.isParallel = header.isParallel;
  blocks.header.mayReassociate = header.mayReassociate;
  blocks.body = spreadOverVectors(plan, PlanNode(blocks.body.front()), *blocks.header.block, lanes);
  if (blocks.body.front().is(loop))
    throw Obstacle(
        "it is shorter than a vector, or neighbouring iterations never run the same inner iterations");
  points = blocks;
  plan.reorders = true;
  return blocks.header.ids.front();
}

}  // namespace weft
