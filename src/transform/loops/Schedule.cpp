#include <algorithm>
#include <ranges>

#include "analysis/Scheduler.h"
#include "transform/loops/Contraction.h"
#include "transform/loops/Independence.h"
#include "transform/loops/Legality.h"
#include "transform/loops/PlanRecipes.h"
#include "transform/loops/Spread.h"

namespace weft {
namespace {

class Rescheduler {
public:
  Rescheduler(NestPlan& plan, const PlanNode& top, const std::vector<std::int64_t>& tiles)
      : plan_(plan), nest_(*plan.nest), tiles_(tiles), fallbackOrigin_(top.header.origin) {
    collectLoopVariables(top, own_);
    collect(top, {});
  }

  std::vector<PlanNode> loops() {
    if (leaves_.empty()) throw Obstacle("its body does nothing");
    std::vector<ScheduledDependence> dependences;
    const auto isOwn = [&](const std::string& name) { return own_.contains(name); };
    for (int source = 0; source < std::ssize(leaves_); ++source)
      for (int sink = 0; sink < std::ssize(leaves_); ++sink)
        for (const Dependence& dependence : nest_.dependences)
          if (nest_.accesses[dependence.source].statement == leaves_[source].statement &&
              nest_.accesses[dependence.sink].statement == leaves_[sink].statement)
            dependences.push_back(
                {source, sink,
                 inSameIteration(pairsBetween(dependence.pairs, leaves_[source], leaves_[sink]), isOwn)});
    return planOf(findSchedule(statements_, dependences));
  }

  /// The loops inside the tiles, and the innermost of the others.
  std::set<LoopId> mayBeDistributed;

private:
  void collect(const PlanNode& node, std::vector<const LoopHeader*> around) {
    if (node.isLoop()) {
      around.push_back(&node.header);
      for (const PlanNode& child : node.body) collect(child, around);
    } else if (!node.domain.isEmpty()) {
      leaves_.push_back(node);
      ScheduledStatement& statement = statements_.emplace_back(ScheduledStatement{.domain = node.domain});
      for (const LoopHeader* loop : around) {
        statement.variables.push_back(loop->variable);
        origins_[loop->variable] = loop->origin;
      }
    }
  }

  /// A leaf whose domain ties the new variables to the old, in the new alone.
  PlanNode inNewVariables(int at) const {
    PlanNode leaf = leaves_[at];
    const auto isOld = [&](const std::string& name) { return own_.contains(name); };
    const Set tied = leaf.domain;
    leaf.domain = tied.without(isOld).simplified();
    for (const std::string& variable : statements_[at].variables) {
      const Affine value = Affine::variable(variable), greatest = tied.maximum(value, isOld);
      if (!tied.implies(value.equalTo(greatest)))
        throw Obstacle("isl's schedule runs two instances of a statement at once");
      leaf.substitutions.emplace_back(variable, greatest.given(leaf.domain));
    }
    return leaf;
  }

  /// The loop of the source that a new one is named after: the innermost that it moves with.
  const NestLoop* originOf(const std::map<int, Affine>& iterations) const {
    const NestLoop* origin = nullptr;
    for (const auto& [statement, iteration] : iterations)
      for (const std::string& variable : statements_[statement].variables)
        if (const NestLoop* loop = origins_.at(variable);
            iteration.mentions(variable) && (!origin || loop->outerLoops.size() > origin->outerLoops.size()))
          origin = loop;
    return origin ? origin : fallbackOrigin_;
  }

  /// How well the accesses would suit vectors if that loop were innermost.
  std::int64_t meritOf(const LoopHeader& loop, const PlanNode& body) const {
    std::int64_t merit = 0;
    for (const PlanNode* leaf : body.leaves())
      for (const Access& access : nest_.accesses) {
        if (access.statement != leaf->statement || access.path.steps.empty()) continue;
        const bool moves = access.path.mapped([&](const Affine& factor) { return leaf->inPlan(factor); })
                               .variables()
                               .contains(loop.variable);
        const int worth = !moves                                         ? (access.isWrite ? -2 : 0)
                          : isContiguousIn(access, *leaf, loop.variable) ? 1
                                                                         : -2;
        merit += worth * (std::int64_t{1} << (2 * nest_.statements[leaf->statement].loops.size()));
      }
    return merit;
  }

  std::int64_t tileSizeOf(std::size_t at, std::size_t count) const {
    // The last size serves the loops beyond it. By default a tile's rows are long, and it fits the second
    // cache.
    constexpr std::int64_t rowLength = 256, fewRows = 16;
    if (!tiles_.empty()) return tiles_[std::min(at, tiles_.size() - 1)];
    return at + 1 == count ? rowLength : count > 3 ? fewRows : 2 * fewRows;
  }

  std::vector<PlanNode> planOf(const ScheduleNode& node) {
    if (node.statement >= 0) return {inNewVariables(node.statement)};
    std::vector<LoopHeader> band;
    for (const std::map<int, Affine>& iterations : node.loops) {
      const LoopId id = plan_.freshId();
      band.push_back({.ids = {id}, .origin = originOf(iterations), .variable = names::counter + id});
      for (const auto& [statement, iteration] : iterations)
        leaves_[statement].domain &= Affine::variable(band.back().variable).equalTo(iteration);
    }
    PlanNode inside;
    for (const ScheduleNode& part : node.parts)
      std::ranges::move(planOf(part), std::back_inserter(inside.body));
    if (band.empty()) return inside.body;

    if (node.isPermutable && inside.isInnermost()) {
      const auto best = std::ranges::max_element(
          band | std::views::reverse, {}, [&](const LoopHeader& loop) { return meritOf(loop, inside); });
      std::rotate(best.base() - 1, best.base(), band.end());
    }
    std::vector<LoopHeader> loops;
    for (std::size_t at = 0; at < band.size() && band.size() > 1 && node.isPermutable; ++at)
      if (const std::int64_t size = tileSizeOf(at, band.size()); size > 0)
        loops.push_back(blocksOf(plan_, band[at], 0, size));
    for (const LoopHeader& loop : band)
      if (!loops.empty() || (&loop == &band.back() && inside.isInnermost()))
        mayBeDistributed.insert(loop.ids.front());
    loops.insert(loops.end(), band.begin(), band.end());
    for (const LoopHeader& loop : loops | std::views::reverse) inside.body = {nestIn(loop, inside.body)};
    return inside.body;
  }

  NestPlan& plan_;
  const Nest& nest_;
  const std::vector<std::int64_t>& tiles_;
  const NestLoop* fallbackOrigin_;
  VariableNames own_;
  std::map<std::string, const NestLoop*> origins_;
  std::vector<PlanNode> leaves_;
  std::vector<ScheduledStatement> statements_;
};

/// Statements that share a loop need conditions at its ends, and may keep it from being vectorized.
void distributeWithin(NestPlan& plan, const LoopId& loop, const std::set<LoopId>& allowed) {
  std::vector<LoopId> inner;
  for (const PlanNode& child : plan.loop(loop).body)
    if (child.isLoop()) inner.push_back(child.header.ids.front());
  for (const LoopId& id : inner) distributeWithin(plan, id, allowed);
  if (allowed.contains(loop)) fissionWhereFree(plan, loop);
}

void collectIds(const PlanNode& node, std::vector<LoopId>& ids) {
  if (node.isLoop()) ids.push_back(node.header.ids.front());
  for (const PlanNode& child : node.body) collectIds(child, ids);
}

}  // namespace

std::vector<LoopId> schedule(NestPlan& plan, const LoopId& loop, const std::vector<std::int64_t>& tiles) {
  const std::vector<PlanNode*> path = plan.pathTo(loop);
  PlanNode& parent = *path[path.size() - 2];
  requireUntiled(*path.back());
  const std::ptrdiff_t position = positionIn(parent, *path.back()),
                       following = std::ssize(parent.body) - position - 1;
  const std::vector<LoopId> oldIds = path.back()->header.ids;
  Rescheduler rescheduler(plan, *path.back(), tiles);
  const std::vector<PlanNode> parts = rescheduler.loops();
  parent.body.insert(parent.body.erase(parent.body.begin() + position), parts.begin(), parts.end());
  plan.reorders = true;
  renewAnalysisBudget();
  for (const PlanNode& part : parts)
    if (part.isLoop()) distributeWithin(plan, part.header.ids.front(), rescheduler.mayBeDistributed);

  std::vector<LoopId> made;
  for (auto part = parent.body.begin() + position; part != parent.body.end() - following; ++part) {
    if (markIndependentIn(*plan.nest, *part)) plan.wantsRegisters = true;
    collectIds(*part, made);
  }
  if (made.empty()) throw Obstacle("none of its loops runs more than once");
  std::ranges::copy(oldIds, std::back_inserter(plan.loop(made.front()).header.ids));
  return made;
}

}  // namespace weft
