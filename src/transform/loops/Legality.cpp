#include "transform/loops/Legality.h"

#include <algorithm>
#include <list>
#include <tuple>

#include "analysis/Areas.h"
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

/// Where the branches on the way to a statement are taken.
Set branchesTo(const LeafPath& path) {
  Set taken;
  VariableNames around;
  for (const PlanNode* node : path) {
    if (!node->header.strip) around.insert(node->header.variable);
    if (!node->header.condition) continue;
    for (const std::string& name : node->header.condition->variables())
      if (names::varies(name) && !around.contains(name))
        throw Obstacle("the loops around a vectorized loop must stay outside it; vectorize last");
    taken &= *node->header.condition;
  }
  return taken;
}

Affine lagIn(const LoopHeader& loop) {
  const Affine lag = Affine::variable(names::later(loop.variable)) - Affine::variable(loop.variable);
  return loop.descends ? -lag : lag;
}

/// The same pairs in the source's counters, to describe them.
Set inSource(const Dependence& dependence, const Set& pairs, const PlanNode& source, const PlanNode& sink) {
  return source.substitutions.empty() && sink.substitutions.empty() ? pairs : dependence.pairs;
}

/// Whether a plan that keeps `checked` keeps `other`, as with the flow and the output of one update.
bool covers(const Nest& nest, const Dependence& checked, const Dependence& other) {
  const Access &first = nest.accesses[checked.source], &second = nest.accesses[other.source];
  return first.statement == second.statement && checked.isPresumed == other.isPresumed &&
         nest.accesses[checked.sink].statement == nest.accesses[other.sink].statement &&
         (!isReduction(nest, checked) ||
          (isReduction(nest, other) && first.path.shape() == second.path.shape() &&
           first.reduction->operation == second.reduction->operation)) &&
         other.pairs.implies(checked.pairs);
}

class LegalityCheck {
public:
  LegalityCheck(NestPlan& plan, const std::vector<LeafPath>& paths) : plan_(plan), nest_(*plan.nest) {
    for (const LeafPath& path : paths) {
      branches_[path.back()] = branchesTo(path);
      findOutline(path);
      for (const PlanNode* node : path)
        if (node->header.block) fewTrips_ = std::max(fewTrips_, 4 * node->header.block->size);
    }
  }

  void check(const Dependence& dependence, const LeafPath& from, const LeafPath& to) {
    const std::size_t common = std::ranges::mismatch(from, to).in1 - from.begin() - (from == to ? 1 : 0);
    if (keepsOrder(from, to, common)) return;
    const PlanNode &source = *from.back(), &sink = *to.back();
    const auto& [left, runsBackward, sameCopy, isSettled] = followed(dependence, from, to, common - 1);
    Set broken = runsBackward;
    if (from[common] >= to[common] && !isSettled) {
      // Statements side by side are copied as a group for each jammed iteration. Loops are not.
      const bool inOneGroup =
          std::none_of(to[common], from[common] + 1, [](const PlanNode& node) { return node.isLoop(); });
      broken |= inOneGroup ? left & sameCopy : left;
    }
    if (broken.isEmpty()) return;
    broken &= branches_.at(&source);
    broken &= branches_.at(&sink).renamed(names::later);
    if (broken.isEmpty()) return;
    if (isReduction(nest_, dependence) && !nest_.accesses[dependence.source].reduction->isFloating)
      return noteReordered(dependence);
    reject(dependence, broken, source, sink, false);
  }

private:
  /// A dependence on its way down the loops.
  struct Progress {
    /// The pairs that no loop has settled, and those that one runs backward.
    Set left;
    Set broken = Set::none();
    Set sameCopy;
    bool isSettled = false;
  };

  /// The branches for whole and for short blocks hold copies of one leaf. Above them, one outline stands for
  /// all.
  void findOutline(const LeafPath& path) {
    PlanNode outline = *path.back();
    const auto branch = std::ranges::find_if(path, [](const PlanNode* node) {
      return node->header.condition && !node->header.condition->isEverything();
    });
    for (auto node = branch; node != path.end(); ++node)
      if ((*node)->header.block) {
        outline.domain = outline.domain.without((*node)->header.variable);
        innerBlocks_.insert(*node);
      }
    const auto isSame = [&](const PlanNode& other) {
      return other.statement == outline.statement && other.substitutesLike(outline) &&
             other.domain.implies(outline.domain) && outline.domain.implies(other.domain);
    };
    const auto known = branch == path.end() ? outlines_.end() : std::ranges::find_if(outlines_, isSame);
    outlineOf_[path.back()] = known == outlines_.end() ? &outlines_.emplace_back(outline) : &*known;
  }

  /// What the loops down to the one at `depth` make of a dependence.
  const Progress& followed(const Dependence& dependence, const LeafPath& from, const LeafPath& to,
                           std::size_t depth) {
    const bool needsLeaves = std::any_of(from.begin(), from.begin() + static_cast<std::ptrdiff_t>(depth) + 1,
                                         [&](const PlanNode* node) { return innerBlocks_.contains(node); });
    const PlanNode &source = needsLeaves ? *from.back() : *outlineOf_.at(from.back()),
                   &sink = needsLeaves ? *to.back() : *outlineOf_.at(to.back());
    const std::tuple key(&dependence, &source, &sink, from[depth]);
    if (const auto known = progress_.find(key); known != progress_.end()) return known->second;
    if (depth == 0) return progress_[key] = {pairsBetween(dependence.pairs, source, sink)};
    Progress progress = followed(dependence, from, to, depth - 1);
    auto& [left, broken, sameCopy, isSettled] = progress;
    LoopHeader& loop = from[depth]->header;
    if (isSettled || loop.condition) return progress_[key] = progress;
    if (innerBlocks_.contains(from[depth])) left &= source.domain & sink.domain.renamed(names::later);
    const Affine lag = lagIn(loop);
    if (loop.isParallel) {
      const Set carried = left - lag.equalTo(0);
      if (!carried.isEmpty() && !combines(dependence, loop)) reject(dependence, carried, source, sink, true);
      left &= lag.equalTo(0);
    }
    broken |= left & (lag < 0);
    if (loop.jam > 1) sameCopy &= lag.equalTo(0);
    if (!loop.strip && loop.jam == 1) left &= lag.equalTo(0);
    isSettled = left.isEmpty();
    return progress_[key] = progress;
  }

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
    Set all = nest_.statements[statement].domain.without(names::varies);
    for (const int index : nest_.statements[statement].loops) {
      const NestLoop& loop = nest_.loops[index];
      const Set isLong = (loop.domain & loop.domain.substituted(
                                            loop.variable, Affine::variable(loop.variable) + (fewTrips_ - 1)))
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
  std::map<const PlanNode*, Set> branches_;
  std::list<PlanNode> outlines_;
  std::map<const PlanNode*, const PlanNode*> outlineOf_;
  /// The loops over blocks that the outlines leave out.
  std::set<const PlanNode*> innerBlocks_;
  std::map<std::tuple<const Dependence*, const PlanNode*, const PlanNode*, const PlanNode*>, Progress>
      progress_;
  /// A loop no longer than this is not worth the plan.
  std::int64_t fewTrips_ = 8;
};

}  // namespace

Set pairsBetween(const Set& pairs, const PlanNode& source, const PlanNode& sink) {
  return sink.laterInPlan(source.inPlan(pairs)) & source.domain & sink.domain.renamed(names::later);
}

Set inSameIteration(Set pairs, const NameTest& differs) {
  for (const std::string& name : pairs.variables())
    if (const std::string earlier = name.substr(0, name.size() - 1);
        name.ends_with('\'') && !differs(earlier))
      pairs = pairs.substituted(name, Affine::variable(earlier));
  return pairs;
}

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
  LegalityCheck legality(plan, paths);
  const Nest& nest = *plan.nest;
  std::vector<const Dependence*> checked;
  // A dependence that is sure explains more than one that is presumed, and a flow more than the others.
  for (const int rank : {0, 1, 2})
    for (const Dependence& dependence : nest.dependences) {
      const Access &source = nest.accesses[dependence.source], &sink = nest.accesses[dependence.sink];
      if (rank != (dependence.isPresumed ? 2 : sink.isWrite ? 1 : 0)) continue;
      if (std::ranges::any_of(checked,
                              [&](const Dependence* other) { return covers(nest, *other, dependence); }))
        continue;
      checked.push_back(&dependence);
      for (const LeafPath* from : pathsOfStatement[source.statement])
        for (const LeafPath* to : pathsOfStatement[sink.statement]) legality.check(dependence, *from, *to);
    }
  std::ranges::for_each(nest.reaches, requireGuardable);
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
            !(pairsBetween(dependence.pairs, *from, *to) & together).isEmpty())
          return true;
  }
  return false;
}

}  // namespace weft
