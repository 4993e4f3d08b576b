#include "transform/loops/Independence.h"

#include <algorithm>
#include <ranges>

#include "analysis/Dependences.h"
#include "analysis/Liveness.h"
#include "program/Program.h"
#include "transform/loops/Legality.h"
#include "transform/loops/PlanRecipes.h"

namespace weft {
namespace {

constexpr std::string_view independenceName = "WEFT_INDEPENDENT";
// Clang takes its pragma for an order, and warns where it finds no way to follow it.
constexpr std::string_view independenceMacro = R"c(#ifndef WEFT_INDEPENDENT
/* No iteration of the next loop touches what another writes. */
#if defined __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define WEFT_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define WEFT_INDEPENDENT _Pragma("GCC ivdep")
#endif
#endif)c";

/// Gets a dependence, its two ends, and whether the sink lies in an earlier iteration.
using CarriedTest =
    std::function<bool(const Dependence&, const PlanNode& source, const PlanNode& sink, bool runsBackward)>;

/// Whether `isHarmless` holds for every dependence between two iterations of one run of `loop`.
bool carriesOnly(const Nest& nest, const PlanNode& loop, const Set& context, const CarriedTest& isHarmless) {
  const std::string& variable = loop.header.variable;
  const Affine lag = (Affine::variable(names::later(variable)) - Affine::variable(variable)) *
                     (loop.header.descends ? -1 : 1);
  const auto differs = [&](const std::string& name) { return name == variable; };
  // A jam makes many copies, so first ask whether the source's loop of this variable carries it at all.
  const bool isSourceCounter = std::ranges::all_of(loop.body, [&](const PlanNode& leaf) {
    return std::ranges::none_of(leaf.substitutions, [&](const auto& entry) {
      return entry.first == variable || entry.second.mentions(variable);
    });
  });
  const auto mayBeCarried = [&](const Dependence& dependence) {
    return !isSourceCounter || !dependence.pairs.implies(lag.equalTo(0));
  };
  for (const Dependence& dependence : nest.dependences | std::views::filter(mayBeCarried))
    for (const PlanNode& source : loop.body)
      for (const PlanNode& sink : loop.body) {
        if (source.statement != nest.accesses[dependence.source].statement ||
            sink.statement != nest.accesses[dependence.sink].statement)
          continue;
        const Set pairs = inSameIteration(pairsBetween(dependence.pairs, source, sink), differs) & context;
        for (const bool runsBackward : {false, true})
          if (!isHarmless(dependence, source, sink, runsBackward) &&
              !(pairs & (runsBackward ? lag < 0 : lag > 0)).isEmpty())
            return false;
      }
  return true;
}

int writesIn(const Nest& nest, int statement) {
  return static_cast<int>(std::ranges::count_if(
      nest.accesses, [&](const Access& access) { return access.statement == statement && access.isWrite; }));
}

/// Whether the compiler keeps it in a variable and may combine it in any order.
bool isIntegerTotal(const Nest& nest, const Dependence& dependence) {
  const Access& access = nest.accesses[dependence.source];
  return isReduction(nest, dependence) && !access.reduction->isFloating && access.path.steps.empty() &&
         access.privateIndex < 0 && !escapes(*access.path.variable, *access.node);
}

bool isIndependent(const Nest& nest, const PlanNode& loop, const Set& context) {
  for (const PlanNode& leaf : loop.body) {
    // What a statement or a callee keeps to itself is not in the model, but may lie in memory.
    for (const Node* code : nest.statements[leaf.statement].nodes)
      for (const Node& node : code->subtree())
        if (node.isLoop() || (node.kind == Kind::Call && !(node.symbol && node.symbol->isSystem)) ||
            (node.kind == Kind::Variable && (&node != code || escapes(*node.symbol, node))))
          return false;
  }
  return carriesOnly(nest, loop, context,
                     [&](const Dependence& dependence, const PlanNode&, const PlanNode&, bool) {
                       return isIntegerTotal(nest, dependence);
                     });
}

}  // namespace

bool canRunInLanes(const Nest& nest, const PlanNode& loop, const Set& context) {
  return carriesOnly(
      nest, loop, context,
      [&](const Dependence& dependence, const PlanNode& source, const PlanNode& sink, bool runsBackward) {
        const bool readsFirst = &source == &sink && !nest.accesses[dependence.source].isWrite &&
                                writesIn(nest, source.statement) == 1;
        return !runsBackward && (&source < &sink || readsFirst);
      });
}

std::string independenceMark(Printing& printing, const PlanNode& loop, const Set& context) {
  const LoopHeader& header = loop.header;
  if ((!header.isMarkedIndependent && header.lanesPerVector <= 1) || !printing.areAreasApart ||
      !loop.isInnermost() || header.isParallel || header.reuses ||
      printing.tree.universe->language == Language::Java || !isIndependent(printing.nest, loop, context))
    return {};
  printing.program.declareOnUse(std::string(independenceName), std::string(independenceMacro));
  return std::string(independenceName);
}

bool markIndependentIn(const Nest& nest, PlanNode& node) {
  if (node.header.origin && node.isInnermost())
    return node.header.isMarkedIndependent = isIndependent(nest, node, Set());
  bool marks = false;
  for (PlanNode& child : node.body) marks = markIndependentIn(nest, child) || marks;
  return marks;
}

void markIndependent(NestPlan& plan, const LoopId& loop) {
  if (!markIndependentIn(*plan.nest, plan.loop(loop)))
    throw Obstacle("each of its innermost loops carries a dependence, or holds a loop or a call");
  plan.wantsRegisters = true;
}

}  // namespace weft
