// The loops are those of the BLAS libraries:
//
//   for each stretch of the depth     pack the row operands
//     for each panel of columns       pack the column operands; they stay in the second cache
//       for each block of rows        its operands stay in the first cache
//         for each block of columns   a kernel, with the block of the target in registers
//
// A statement that can't leave its nest, as in a factorization, is blocked in place: each instance of the
// nest goes to the block of the element that it writes, and a kernel takes the part of each sum that needs
// nothing from its own block.
#include <algorithm>
#include <ranges>

#include "analysis/Dependences.h"
#include "transform/loops/Contraction.h"
#include "transform/loops/Legality.h"
#include "transform/loops/NumberType.h"
#include "transform/loops/PlanRecipes.h"
#include "transform/loops/RegisterBlock.h"
#include "transform/loops/Spread.h"
#include "tree/Tree.h"

namespace weft {
namespace {

/// The loops of `node` that lead to the leaves in `kept`, with those alone.
std::vector<PlanNode> partOf(const PlanNode& node, const std::set<const PlanNode*>& kept) {
  if (!node.isLoop()) return kept.contains(&node) ? std::vector{node} : std::vector<PlanNode>();
  PlanNode part{node.header};
  for (const PlanNode& child : node.body)
    std::ranges::move(partOf(child, kept), std::back_inserter(part.body));
  return part.body.empty() ? std::vector<PlanNode>() : std::vector{part};
}

void makeIdsDistinct(NestPlan& plan, PlanNode& node, std::set<LoopId>& seen) {
  if (node.header.origin && !seen.insert(node.header.ids.front()).second) node.header.ids = {plan.freshId()};
  for (PlanNode& child : node.body) makeIdsDistinct(plan, child, seen);
}

Pack::Axis axisOf(const LoopHeader& loop, const ValueBlock& block) {
  return {loop, Affine::variable(loop.variable) - block.least, block.size};
}

/// One contraction's loops.
class RegisterTiler {
public:
  RegisterTiler(NestPlan& plan, const Contraction& contraction, const RegisterTileOptions& options)
      : plan_(plan), nest_(*plan.nest), contraction_(contraction), options_(options) {
    const int bytes = vectorBytesOf(*nest_.roots.front()->tree->universe);
    // The block, a row of vectors and two more must fit in the registers: 32 with the widest vectors,
    // else 16.
    const bool hasManyRegisters = bytes == 64;
    constexpr int sumsInFlight = 8, rowsInFewRegisters = 6, depthInCache = 256, panelBytes = 256 << 10;
    lanes_ = lanesPerVectorIn(nest_, contraction.leaf());
    const int rows =
        options.rows.value_or(hasManyRegisters || !contraction.columns ? sumsInFlight : rowsInFewRegisters);
    rows_ = blocksOf(plan, contraction.rows->header, 0, rows);
    if (!contraction.columns) return;
    const std::int64_t columns = std::int64_t{lanes_} * options.vectors.value_or(hasManyRegisters ? 3 : 2);
    const auto operands = static_cast<std::int64_t>(contraction.columnOperands.size());
    const std::int64_t depth =
        options.depth.value_or(depthInCache / std::min<int>(static_cast<int>(operands), 2));
    const std::int64_t width = options.width.value_or(panelBytes / (depth * operands * bytes / lanes_));
    columns_ = blocksOf(plan, contraction.columns->header, 0, columns);
    panels_ =
        blocksOf(plan, contraction.columns->header, 0, std::max<std::int64_t>(width / columns, 1) * columns);
    stretches_ = blocksOf(plan, contraction.depth->header, 0, depth);
  }

  /// The statement in a nest of its own, between what must run before and after it.
  std::vector<PlanNode> apart(const std::vector<PlanNode*>& around, std::size_t top) {
    const PlanNode &whole = *contraction_.path[top], &leaf = contraction_.leaf();
    const std::vector<const PlanNode*> leaves = whole.leaves();
    std::set<const PlanNode*> after = {&leaf}, before(leaves.begin(), leaves.end());
    before.erase(&leaf);
    for (std::vector<const PlanNode*> open = {&leaf}; !open.empty();) {
      const PlanNode* first = open.back();
      open.pop_back();
      if (first != &leaf && mustFollow(plan_, around, *first, leaf))
        throw Obstacle("its statements wait for each other");
      for (const PlanNode* next : leaves)
        if (before.contains(next) && mustFollow(plan_, around, *first, *next))
          before.erase(next), after.insert(next), open.push_back(next);
    }
    after.erase(&leaf);

    const auto others = contraction_.path | std::views::drop(top) | std::views::reverse | std::views::drop(1);
    const auto goesInPanel = [&](const PlanNode* loop) {
      return !contraction_.hasRole(*loop) && contraction_.sharesColumns(nest_, *loop);
    };
    const std::vector<Pack::Axis> depths = {axisOf(contraction_.depth->header, *stretches_.block)};
    packColumns(depths, true);
    std::ranges::any_of(others, goesInPanel) ? packEachRowBlock(depths) : packAllRows();
    PlanNode own = leaf;
    for (const PlanNode* loop : {contraction_.depth, contraction_.columns, contraction_.rows})
      own = nestIn(loop->header, {own});
    for (const LoopHeader* loop : {&stretches_, &panels_}) own.restrict(loop->block->values());
    own = {rows_, {{columns_, blockBody(plan_, own, {*rows_.block, *columns_.block}, lanes_)}}};
    // Loops over which the packed columns stay the same go inside the panel.
    for (const bool isInside : {true, false}) {
      for (const PlanNode* loop : others)
        if (!contraction_.hasRole(*loop) && goesInPanel(loop) == isInside) own = nestIn(loop->header, {own});
      if (isInside) own = {stretches_, {{panels_, {own}}}};
    }
    made = {stretches_.ids.front(), panels_.ids.front(), rows_.ids.front(), columns_.ids.front()};
    std::vector<PlanNode> parts = partOf(whole, before);
    parts.push_back(std::move(own));
    std::ranges::move(partOf(whole, after), std::back_inserter(parts));
    return parts;
  }

  PlanNode inPlace(PlanNode& whole, bool putsRowsOutside) {
    if (!contraction_.columns) {
      made = {rows_.ids.front()};
      return {rows_, blockBody(plan_, whole, {*rows_.block}, 1)};
    }
    const std::vector<PlanNode> body = blockBody(plan_, whole, {*rows_.block, *columns_.block}, lanes_);
    if (putsRowsOutside) {
      made = {rows_.ids.front(), columns_.ids.front()};
      return {rows_, {{columns_, body}}};
    }
    VariableNames inner;
    collectLoopVariables(whole, inner);
    std::vector<Pack::Axis> depths;
    for (const PlanNode* loop : contraction_.path)
      if (inner.contains(loop->header.variable) && contraction_.sums(nest_, *loop))
        depths.push_back(wholeAxis(loop->header, Affine::variable(loop->header.variable)));
    const bool hasPanels = options_.width && panels_.block->size > columns_.block->size;
    packColumns(depths, hasPanels);
    if (hasPanels) packEachRowBlock(depths);
    if (!hasPanels) {
      made = {columns_.ids.front(), rows_.ids.front()};
      return {columns_, {{rows_, body}}};
    }
    made = {panels_.ids.front(), rows_.ids.front(), columns_.ids.front()};
    PlanNode panel{panels_, {{rows_, {{columns_, body}}}}};
    panel.restrict(blocksInPanel().values());
    return panel;
  }

  /// The loops over blocks, from the outside in.
  std::vector<LoopId> made;

private:
  ValueBlock blocksInPanel() const {
    const std::int64_t count = panels_.block->size / columns_.block->size;
    return {columns_.variable, Affine::variable(panels_.variable) * count, count};
  }

  /// All the values that `value` takes in the statement.
  Pack::Axis wholeAxis(const LoopHeader& loop, const Affine& value) const {
    const Set& domain = contraction_.leaf().domain;
    const Affine least = domain.minimum(value, names::varies);
    return {loop, Affine::variable(loop.variable) - least.given(least.domain()),
            (domain.maximum(value, names::varies) - least + 1).given(least.domain()).max(1)};
  }

  /// With `fillsAcrossBlocks`, the first axis is filled together with the last, as the source lies.
  void pack(LoopHeader& site, const Node* operand, const std::vector<Pack::Axis>& axes,
            bool fillsAcrossBlocks) const {
    if (!options_.packs) return;
    Pack& made = site.packs.emplace_back(Pack{contraction_.leaf().statement, operand, axes});
    for (std::size_t axis = 0; axis < axes.size(); ++axis) made.fillOrder.push_back(axis);
    if (fillsAcrossBlocks)
      std::rotate(made.fillOrder.begin(), made.fillOrder.begin() + 1, made.fillOrder.end() - 1);
  }

  void packColumns(std::vector<Pack::Axis> axes, bool hasPanels) {
    if (hasPanels) axes.insert(axes.begin(), axisOf(columns_, blocksInPanel()));
    axes.push_back(axisOf(contraction_.columns->header, *columns_.block));
    for (const Node* operand : contraction_.columnOperands)
      pack(hasPanels ? panels_ : columns_, operand, axes,
           hasPanels && runsAlong(nest_, contraction_.leaf(), *operand, *contraction_.columns));
  }

  /// For one block of rows, where that saves work or makes them contiguous.
  void packEachRowBlock(const std::vector<Pack::Axis>& depths) {
    for (const Node* operand : contraction_.rowOperands) {
      const bool isContiguous = runsAlong(nest_, contraction_.leaf(), *operand, *contraction_.depth);
      if (isContiguous && operand->is(Flag::LValue)) continue;
      std::vector<Pack::Axis> axes = depths;
      axes.insert(isContiguous ? axes.begin() : axes.end(), axisOf(contraction_.rows->header, *rows_.block));
      pack(rows_, operand, axes, false);
    }
  }

  /// For a whole stretch. Each panel then reads one stream, which the processor fetches ahead.
  void packAllRows() {
    const LoopHeader &rows = contraction_.rows->header, &depth = contraction_.depth->header;
    Pack::Axis steps = axisOf(depth, *stretches_.block);
    // A short sum over many rows needs no room for a whole stretch.
    const Set& domain = contraction_.leaf().domain;
    const Affine last = domain.maximum(Affine::variable(depth.variable), names::varies);
    if (domain.implies(Affine::variable(depth.variable) >= 0))
      steps.extent = steps.extent.min((last.given(last.domain()) + 1).max(1));
    for (const Node* operand : contraction_.rowOperands)
      pack(stretches_, operand,
           {wholeAxis(rows_, Affine::variable(rows.variable).floorDivided(rows_.block->size)), steps,
            axisOf(rows, *rows_.block)},
           runsAlong(nest_, contraction_.leaf(), *operand, *contraction_.rows));
  }

  NestPlan& plan_;
  const Nest& nest_;
  const Contraction& contraction_;
  const RegisterTileOptions& options_;
  int lanes_ = 1;
  LoopHeader stretches_, panels_, rows_, columns_;
};

enum class Arrangement { Apart, ColumnsOutside, RowsOutside };

/// Replaces the loops of `contraction`, which lie under `around`.
std::vector<LoopId> arrange(NestPlan& plan, std::vector<PlanNode*> around, const Contraction& contraction,
                            const RegisterTileOptions& options, Arrangement arrangement) {
  const std::vector<PlanNode*>& path = contraction.path;
  std::size_t top = 0;
  while (!contraction.hasRole(*path[top])) ++top;
  if (arrangement == Arrangement::Apart && contraction.target->privateIndex < 0)
    while (top > 0 && path[top - 1]->body.size() == 1) --top;
  around.insert(around.end(), path.begin(), path.begin() + static_cast<std::ptrdiff_t>(top));
  RegisterTiler tiler(plan, contraction, options);
  const std::vector<PlanNode> parts =
      arrangement == Arrangement::Apart
          ? tiler.apart(around, top)
          : std::vector{tiler.inPlace(*path[top], arrangement == Arrangement::RowsOutside)};
  PlanNode& parent = *around.back();
  parent.body.insert(parent.body.erase(parent.body.begin() + positionIn(parent, *path[top])), parts.begin(),
                     parts.end());
  return tiler.made;
}

}  // namespace

std::vector<LoopId> registerTile(NestPlan& plan, const LoopId& loop, const RegisterTileOptions& options) {
  // A branch that is always taken holds the loop, and whatever it is distributed into.
  const std::vector<PlanNode*> around = plan.pathTo(loop);
  PlanNode& holder = *around.back();
  requireUntiled(holder);
  holder = {{.condition = Set()}, {holder}};
  plan.reorders = true;

  std::vector<LoopId> made;
  std::optional<Obstacle> firstObstacle;
  std::vector<int> statements;
  for (const Contraction& contraction : contractionsIn(*plan.nest, holder.body))
    statements.push_back(contraction.leaf().statement);
  for (const int statement : statements)
    for (const Arrangement arrangement :
         {Arrangement::Apart, Arrangement::ColumnsOutside, Arrangement::RowsOutside}) {
      const std::vector<Contraction> left = contractionsIn(*plan.nest, holder.body);
      const auto found =
          std::ranges::find(left, statement, [](const Contraction& one) { return one.leaf().statement; });
      if (found == left.end()) break;
      if (found->columns ? arrangement == Arrangement::Apart && options.staysInPlace
                         : arrangement != Arrangement::RowsOutside)
        continue;
      const std::vector<PlanNode> saved = holder.body;
      try {
        renewAnalysisBudget();
        const std::vector<LoopId> blocks = arrange(plan, around, *found, options, arrangement);
        checkLegality(plan);
        made.insert(made.end(), blocks.begin(), blocks.end());
        break;
      } catch (const Obstacle& obstacle) {
        if (!firstObstacle || firstObstacle->places.empty()) firstObstacle = obstacle;
        holder.body = saved;
      }
    }
  if (made.empty())
    throw firstObstacle.value_or(
        Obstacle("no statement in it sums over one loop for each iteration of another, along rows or with "
                 "operands that rows and columns share"));

  renewAnalysisBudget();
  std::set<LoopId> seen;
  makeIdsDistinct(plan, holder, seen);
  const std::vector<PlanNode> parts = holder.body;
  PlanNode& parent = *around[around.size() - 2];
  parent.body.insert(parent.body.erase(parent.body.begin() + positionIn(parent, holder)), parts.begin(),
                     parts.end());
  if (plan.nest->roots.front()->tree->universe->language != Language::Java)
    plan.mustUseRegisters = {made.back(), "its statement has no form on vectors, or no block of it is whole"};
  return made;
}

}  // namespace weft
