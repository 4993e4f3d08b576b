#include <algorithm>

#include "transform/loops/Legality.h"
#include "transform/loops/PlanRecipes.h"

namespace weft {
namespace {

/// Whether the part in the column may not run before the one in the row.
using Precedence = std::vector<std::vector<bool>>;
using Parts = std::vector<std::size_t>;

bool sharesTemporary(const Nest& nest, const PlanNode& a, const PlanNode& b) {
  const auto temporariesOf = [&](const PlanNode& part) {
    std::set<int> used;
    for (const PlanNode* leaf : part.leaves())
      for (const Access& access : nest.accesses)
        if (access.statement == leaf->statement && access.privateIndex >= 0) used.insert(access.privateIndex);
    return used;
  };
  const std::set<int> first = temporariesOf(a);
  return std::ranges::any_of(temporariesOf(b), [&](int index) { return first.contains(index); });
}

/// The parts that wait for each other in a cycle, grouped, and as near to their old order as can be.
std::vector<Parts> groupsOf(Precedence precedes) {
  const std::size_t count = precedes.size();
  for (std::size_t via = 0; via < count; ++via)
    for (std::size_t from = 0; from < count; ++from)
      for (std::size_t to = 0; to < count; ++to)
        if (precedes[from][via] && precedes[via][to]) precedes[from][to] = true;
  Parts left(count);
  for (std::size_t part = 0; part < count; ++part) left[part] = part;
  std::vector<Parts> groups;
  while (!left.empty()) {
    const std::size_t next = *std::ranges::find_if(left, [&](std::size_t part) {
      return std::ranges::none_of(
          left, [&](std::size_t other) { return precedes[other][part] && !precedes[part][other]; });
    });
    Parts& group = groups.emplace_back();
    std::erase_if(left, [&](std::size_t part) {
      const bool belongs = part == next || (precedes[part][next] && precedes[next][part]);
      if (belongs) group.push_back(part);
      return belongs;
    });
  }
  return groups;
}

std::vector<LoopId> distributeLoop(NestPlan& plan, const LoopId& loop, bool isForced) {
  std::vector<PlanNode*> around = plan.pathTo(loop);
  const PlanNode whole = *around.back();
  const std::ptrdiff_t position = positionIn(*around[around.size() - 2], *around.back());
  around.pop_back();
  const std::size_t count = whole.body.size();
  if (count < 2 && isForced) throw Obstacle("its body has only one part");

  Precedence needed(count, std::vector<bool>(count)), preferred = needed;
  for (std::size_t from = 0; from < count; ++from)
    for (std::size_t to = 0; to < count; ++to) {
      needed[from][to] = from != to && mustFollow(plan, around, whole.body[from], whole.body[to]);
      preferred[from][to] = needed[from][to] || sharesTemporary(*plan.nest, whole.body[from], whole.body[to]);
    }
  std::vector<Parts> groups = groupsOf(preferred);
  if (groups.size() <= 1 && !isForced) return {loop};
  if (groups.size() == 1) groups = groupsOf(needed);
  if (groups.size() == 1) {
    // checkLegality will name the dependence that this breaks, or find that a guard can rule it out.
    groups.clear();
    for (std::size_t part = 0; part < count; ++part) groups.push_back({part});
  }

  std::vector<PlanNode> loops;
  std::vector<LoopId> ids;
  for (const Parts& group : groups) {
    PlanNode& made = loops.emplace_back(PlanNode{whole.header});
    if (!ids.empty()) made.header.ids = {plan.freshId()};
    for (const std::size_t part : group) made.body.push_back(whole.body[part]);
    ids.push_back(made.header.ids.front());
  }
  std::vector<PlanNode>& siblings = around.back()->body;
  siblings.insert(siblings.erase(siblings.begin() + position), loops.begin(), loops.end());
  plan.reorders = true;
  return ids;
}

}  // namespace

std::vector<LoopId> fission(NestPlan& plan, const LoopId& loop) { return distributeLoop(plan, loop, true); }

void fissionWhereFree(NestPlan& plan, const LoopId& loop) { distributeLoop(plan, loop, false); }

}  // namespace weft
