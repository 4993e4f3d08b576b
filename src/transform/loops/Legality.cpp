#include "transform/loops/Legality.h"

#include <algorithm>

#include "analysis/Dependences.h"

namespace weft {
namespace {

/// The loops around a statement, from the plan's root, and then the statement.
using LeafPath = std::vector<PlanNode*>;

void collectPaths(PlanNode& node, LeafPath& path, std::vector<LeafPath>& paths) {
  path.push_back(&node);
  node.header.reductions.clear();
  if (!node.isLoop()) paths.push_back(path);
  for (PlanNode& child : node.body) collectPaths(child, path, paths);
  path.pop_back();
}

void checkStrips(const LeafPath& path) {
  for (auto strip = path.begin(); strip != path.end(); ++strip) {
    const auto runsThroughIt = [&](const PlanNode* inner) {
      return !inner->header.strip && inner->header.variable == (*strip)->header.variable;
    };
    if ((*strip)->header.strip && std::none_of(strip, path.end(), runsThroughIt))
      throw Obstacle((*strip)->describe() + " must stay outside the loop that runs through them");
  }
}

Affine lagIn(const LoopHeader& loop) {
  const Affine lag = Affine::variable(names::later(loop.variable)) - Affine::variable(loop.variable);
  return loop.descends ? -lag : lag;
}

Set pairsBetween(const Dependence& dependence, const PlanNode& source, const PlanNode& sink) {
  return sink.laterInPlan(source.inPlan(dependence.pairs)) & source.domain &
         sink.domain.renamed(names::later);
}

/// The same pairs in the source's counters, to describe them.
Set inSource(const Dependence& dependence, const Set& pairs, const PlanNode& source, const PlanNode& sink) {
  return source.substitutions.empty() && sink.substitutions.empty() ? pairs : dependence.pairs;
}

class LegalityCheck {
public:
  explicit LegalityCheck(NestPlan& plan) : plan_(plan), nest_(*plan.nest) {}

  void check(const Dependence& dependence, const LeafPath& from, const LeafPath& to) {
    const std::size_t common = std::ranges::mismatch(from, to).in1 - from.begin() - (from == to ? 1 : 0);
    if (keepsOrder(from, to, common)) return;
    const PlanNode &source = *from.back(), &sink = *to.back();
    Set left = pairsBetween(dependence, source, sink), broken = Set::none(), sameCopy;
    for (std::size_t depth = 1; depth < common && !left.isEmpty(); ++depth) {
      LoopHeader& loop = from[depth]->header;
      const Affine lag = lagIn(loop);
      if (loop.isParallel) {
        const Set carried = left - lag.equalTo(0);
        if (!carried.isEmpty() && !combines(dependence, loop))
          reject(dependence, carried, source, sink, true);
        left &= lag.equalTo(0);
      }
      broken |= left & (lag < 0);
      if (loop.jam > 1) sameCopy &= lag.equalTo(0);
      if (!loop.strip && loop.jam == 1) left &= lag.equalTo(0);
    }
    if (from[common] >= to[common]) {
      // Statements side by side are copied as a group for each jammed iteration. Loops are not.
      const bool inOneGroup =
          std::none_of(to[common], from[common] + 1, [](const PlanNode& node) { return node.isLoop(); });
      broken |= inOneGroup ? left & sameCopy : left;
    }
    if (broken.isEmpty()) return;
    if (isReduction(nest_, dependence) && !nest_.accesses[dependence.source].reduction->isFloating)
      return noteReordered(dependence);
    reject(dependence, broken, source, sink, false);
  }

private:
  /// Whether no recipe has touched the loops that order these two statements.
  bool keepsOrder(const LeafPath& from, const LeafPath& to, std::size_t common) const {
    const NestStatement &source = nest_.statements[from.back()->statement],
                        &sink = nest_.statements[to.back()->statement];
    const std::size_t shared = std::ranges::mismatch(source.loops, sink.loops).in1 - source.loops.begin();
    if (!from.back()->substitutions.empty() || !to.back()->substitutions.empty() || shared != common - 1 ||
        (from[common] < to[common]) != (source.position < sink.position))
      return false;
    for (std::size_t depth = 1; depth < common; ++depth) {
      const LoopHeader& loop = from[depth]->header;
      if (loop.strip || loop.jam > 1 || loop.isParallel ||
          loop.variable != nest_.loops[source.loops[depth - 1]].variable)
        return false;
    }
    return true;
  }

  void noteReordered(const Dependence& dependence) {
    for (const Access& access : nest_.accesses)
      if (access.reduction && access.path.shape() == nest_.accesses[dependence.source].path.shape())
        plan_.reorderedOperands.insert(access.reduction->overflowingOperand);
  }

  /// Lets the threads of `loop` each update a copy of a variable, if that is all that the dependence is
  /// about.
  bool combines(const Dependence& dependence, LoopHeader& loop) {
    const Access& access = nest_.accesses[dependence.source];
    if (!isReduction(nest_, dependence) || !access.path.steps.empty() ||
        (access.reduction->isFloating && !loop.mayReassociate))
      return false;
    const auto isSame = [&](int other) {
      return nest_.accesses[other].path.variable == access.path.variable;
    };
    if (std::ranges::none_of(loop.reductions, isSame)) loop.reductions.push_back(dependence.source);
    noteReordered(dependence);
    return true;
  }

  /// The parameters for which every loop around the statement runs long enough to be worth a recipe.
  Set busy(int statement) const {
    constexpr int fewTrips = 8;
    Set all = nest_.statements[statement].domain.without(names::varies);
    for (const int index : nest_.statements[statement].loops) {
      const NestLoop& loop = nest_.loops[index];
      const Set isLong = (loop.domain & loop.domain.substituted(
                                            loop.variable, Affine::variable(loop.variable) + (fewTrips - 1)))
                             .without(names::varies);
      if (!(all & isLong).isEmpty()) all &= isLong;
    }
    return all;
  }

  void reject(const Dependence& dependence, const Set& pairs, const PlanNode& source, const PlanNode& sink,
              bool betweenThreads) {
    const Set illegal = (plan_.illegal | pairs.without(names::varies)).simplified();
    if (!dependence.isPresumed &&
        !(busy(source.statement) & busy(sink.statement)).implies(illegal | nest_.invalid)) {
      plan_.illegal = illegal;
      return;
    }
    const Access& access = nest_.accesses[dependence.source];
    std::string reason = dependence.isPresumed ? "results might change" : "results would change";
    if (isReduction(nest_, dependence) && access.reduction->isFloating)
      reason =
          betweenThreads && access.path.steps.empty()
              ? "the last bits of " + nameOf(access) + " would change; pass {reassociate: true} to allow that"
              : "the last bits of " + nameOf(access) + " would change";
    throw Obstacle(reason, describe(nest_, dependence, inSource(dependence, pairs, source, sink)));
  }

  NestPlan& plan_;
  const Nest& nest_;
};

}  // namespace

void checkLegality(NestPlan& plan) {
  LeafPath path;
  std::vector<LeafPath> paths;
  collectPaths(plan.root, path, paths);
  std::map<int, std::vector<const LeafPath*>> pathsOfStatement;
  for (const LeafPath& leaf : paths) {
    checkStrips(leaf);
    pathsOfStatement[leaf.back()->statement].push_back(&leaf);
  }
  plan.illegal = Set::none();
  plan.reorderedOperands.clear();
  if (!plan.reorders) return;
  LegalityCheck legality(plan);
  const Nest& nest = *plan.nest;
  // A dependence that is sure explains more than one that is presumed, and a flow more than the others.
  for (const int rank : {0, 1, 2})
    for (const Dependence& dependence : nest.dependences) {
      const Access &source = nest.accesses[dependence.source], &sink = nest.accesses[dependence.sink];
      if (rank != (dependence.isPresumed ? 2 : sink.isWrite ? 1 : 0)) continue;
      for (const LeafPath* from : pathsOfStatement[source.statement])
        for (const LeafPath* to : pathsOfStatement[sink.statement]) legality.check(dependence, *from, *to);
    }
}

bool mustFollow(const NestPlan& plan, const std::vector<PlanNode*>& around, const PlanNode& source,
                const PlanNode& sink) {
  Set together;
  for (const PlanNode* loop : around)
    if (loop->header.origin && !loop->header.strip && loop->header.jam == 1)
      together &= lagIn(loop->header).equalTo(0);
  const Nest& nest = *plan.nest;
  for (const Dependence& dependence : nest.dependences) {
    if (isReduction(nest, dependence) && !nest.accesses[dependence.source].reduction->isFloating) continue;
    for (const PlanNode* from : source.leaves())
      for (const PlanNode* to : sink.leaves())
        if (from->statement == nest.accesses[dependence.source].statement &&
            to->statement == nest.accesses[dependence.sink].statement &&
            !(pairsBetween(dependence, *from, *to) & together).isEmpty())
          return true;
  }
  return false;
}

}  // namespace weft
