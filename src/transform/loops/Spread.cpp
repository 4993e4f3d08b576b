#include "transform/loops/Spread.h"

#include <algorithm>

#include "transform/loops/NumberType.h"
#include "tree/Tree.h"

namespace weft {
namespace {

/// The body of `points`, with that loop around each run of statements in it.
std::vector<PlanNode> sunk(NestPlan& plan, const std::vector<PlanNode>& body, const LoopHeader& points) {
  std::vector<PlanNode> result;
  bool isInRun = false;
  for (const PlanNode& child : body) {
    if (child.isLoop()) {
      result.push_back({child.header, sunk(plan, child.body, points)});
      if (child.header.origin) result.back().header.ids = {plan.freshId()};
    } else {
      if (!isInRun) result.emplace_back(PlanNode{points}).header.ids = {plan.freshId()};
      result.back().body.push_back(child);
    }
    isInRun = !child.isLoop();
  }
  return result;
}

/// The instances in which a subscript is clamped or a test on the counter goes another way than in the next.
Set irregularIn(const Nest& nest, const PlanNode& leaf, const ValueBlock& block) {
  const Affine next = Affine::variable(block.variable) + 1;
  const Set hasNext = leaf.domain & leaf.domain.substituted(block.variable, next);
  Set irregular = Set::none();
  for (const Decision& decision : nest.statements[leaf.statement].decisions) {
    const Set decides = leaf.inPlan(decision.reached - decision.tied).without(names::isInner),
              holds = leaf.inPlan(decision.holds).without(names::isInner);
    const Set nextHolds = holds.substituted(block.variable, next);
    // A test such as i % 2 changes in every block.
    if (holds.withoutStrides().implies(holds))
      irregular |= hasNext & decides & decides.substituted(block.variable, next) &
                   ((holds - nextHolds) | (nextHolds - holds));
  }
  for (const Access& access : nest.accesses) {
    if (access.statement != leaf.statement) continue;
    for (const Step& step : access.path.steps)
      for (const Affine& coordinate : step.coordinates) {
        const Affine value = leaf.inPlan(coordinate).given(leaf.domain);
        if (value.linear() || !value.mentions(block.variable) ||
            std::ranges::any_of(value.variables(), names::isInner))
          continue;
        const Set rises = (value.substituted(block.variable, next) - value).equalTo(1);
        if (!rises.isEmpty() && rises.withoutStrides().implies(rises)) irregular |= hasNext - rises;
      }
  }
  return irregular;
}

/// The blocks in which each statement runs for all values of the variable or for none.
Set wholeBlocks(const Nest& nest, const PlanNode& points, const ValueBlock& block) {
  VariableNames own;
  collectLoopVariables(points, own);
  const auto isOwn = [&](const std::string& name) { return own.contains(name); };
  const std::vector<const PlanNode*> leaves = points.leaves();
  const auto depthOf = [&](const PlanNode* leaf) { return nest.statements[leaf->statement].loops.size(); };
  Set whole = (*std::ranges::max_element(leaves, {}, depthOf))->domain.roughlyWithout(isOwn).simplified();
  for (const PlanNode* leaf : leaves)
    whole = (whole - ((leaf->domain.without(block.variable) & block.values()) - leaf->domain).without(isOwn))
                .simplified();
  for (const PlanNode* leaf : leaves)
    if (const Set plain = whole - irregularIn(nest, *leaf, block).without(isOwn); !plain.isEmpty())
      whole = plain.simplified();
  // A piece that needs an equality is a corner case, and not worth its test.
  Set usual = Set::none();
  for (const Set& piece : whole.pieces())
    if (!piece.isFlat()) usual |= piece;
  return usual.isEmpty() ? whole : usual.simplified();
}

std::uint64_t widestNumberIn(const Node& node) {
  std::uint64_t widest = 0;
  for (const Type* type : {node.type, node.converted})
    if (const std::optional<NumberType> number = NumberType::of(type))
      widest = std::max<std::uint64_t>(widest, number->size);
  if (node.kind != Kind::ArrayAccess && node.kind != Kind::Member && !node.is(Flag::LValue))
    for (const Node& child : node.children()) widest = std::max(widest, widestNumberIn(child));
  return widest;
}

}  // namespace

void collectLoopVariables(const PlanNode& node, VariableNames& all) {
  if (node.header.origin && !node.header.strip) all.insert(node.header.variable);
  for (const PlanNode& child : node.body) collectLoopVariables(child, all);
}

void requireUntiled(const PlanNode& node) {
  const LoopHeader& header = node.header;
  if (header.strip || header.block || header.condition || header.jam > 1 || header.isParallel)
    throw Obstacle(
        "its loops are tiled, jammed or parallel already; it makes its own tiles, and returns them");
  std::ranges::for_each(node.body, requireUntiled);
}

LoopHeader blocksOf(NestPlan& plan, const LoopHeader& points, const Affine& origin, std::int64_t size) {
  const LoopId id = plan.freshId();
  const std::string variable = names::counter + id;
  return {.ids = {id},
          .origin = points.origin,
          .variable = variable,
          .descends = points.descends,
          .block = ValueBlock{points.variable, origin + Affine::variable(variable) * size, size}};
}

PlanNode nestIn(LoopHeader header, std::vector<PlanNode> body) {
  PlanNode loop{std::move(header), std::move(body)};
  if (loop.header.block) loop.restrict(loop.header.block->values());
  return loop;
}

std::vector<PlanNode> spread(NestPlan& plan, const PlanNode& points, const ValueBlock& block,
                             int lanesPerVector) {
  const Set whole = wholeBlocks(*plan.nest, points, block);
  if (whole.isEmpty()) return {points};
  LoopHeader lanes = points.header;
  lanes.lanes = block;
  lanes.lanesPerVector = lanesPerVector;
  return {PlanNode{{.condition = whole}, sunk(plan, points.body, lanes)},
          PlanNode{{.condition = ~whole}, {points}}};
}

std::vector<PlanNode> spreadOverVectors(NestPlan& plan, const PlanNode& points, const ValueBlock& block,
                                        int lanesPerVector) {
  std::vector<PlanNode> branches = spread(plan, points, block, lanesPerVector);
  if (block.size == lanesPerVector) return branches;
  PlanNode single = nestIn(blocksOf(plan, points.header, block.least, lanesPerVector), {points});
  single.body = spread(plan, PlanNode(single.body.front()), *single.header.block, lanesPerVector);
  if (single.body.size() > 1) (branches.size() > 1 ? branches.back().body : branches) = {single};
  return branches;
}

int lanesPerVectorIn(const Nest& nest, const PlanNode& node) {
  std::uint64_t widest = sizeof(int);
  for (const PlanNode* leaf : node.leaves())
    for (const Node* code : nest.statements[leaf->statement].nodes)
      widest = std::max(widest, widestNumberIn(*code));
  return vectorBytesOf(*nest.roots.front()->tree->universe) / static_cast<int>(widest);
}

}  // namespace weft
