#include "transform/loops/NestPlan.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "tree/Tree.h"

namespace weft {
namespace {

std::vector<PlanNode> planOf(const Nest& nest, const std::vector<NestItem>& items) {
  std::vector<PlanNode> body;
  for (const NestItem& item : items) {
    PlanNode& node = body.emplace_back();
    if (item.loop < 0) {
      node.statement = item.statement;
      node.domain = nest.statements[item.statement].domain;
      continue;
    }
    const NestLoop& loop = nest.loops[item.loop];
    node.header = {
        .ids = {idOf(*loop.node)}, .origin = &loop, .variable = loop.variable, .descends = loop.descends};
    node.body = planOf(nest, loop.body);
  }
  return body;
}

bool findPath(PlanNode& node, const LoopId& id, std::vector<PlanNode*>& path) {
  path.push_back(&node);
  if (node.is(id) ||
      std::ranges::any_of(node.body, [&](PlanNode& child) { return findPath(child, id, path); }))
    return true;
  path.pop_back();
  return false;
}

template <class Plan>
void collectLeaves(Plan& node, std::vector<Plan*>& leaves) {
  if (!node.isLoop()) leaves.push_back(&node);
  for (Plan& child : node.body) collectLeaves(child, leaves);
}

}  // namespace

LoopId idOf(const Node& loop) { return std::to_string(&loop - &loop.tree->root()); }

bool PlanNode::is(const LoopId& id) const { return std::ranges::find(header.ids, id) != header.ids.end(); }

bool PlanNode::isInnermost() const { return isLoop() && std::ranges::none_of(body, &PlanNode::isLoop); }

std::string PlanNode::describe() const {
  return fmt::format("{}loop '{}'",
                     header.strip   ? "the tiles of "
                     : header.block ? "the blocks of "
                                    : "",
                     header.origin->counter->name);
}

Set PlanNode::laterInPlan(Set pairs) const {
  for (const auto& [variable, value] : substitutions)
    pairs = pairs.substituted(names::later(variable), value.renamed(names::later));
  return pairs;
}

void PlanNode::substitute(const std::string& variable, const Affine& value) {
  if (header.condition) header.condition = header.condition->substituted(variable, value);
  for (PlanNode& child : body) child.substitute(variable, value);
  if (isLoop()) return;
  domain = domain.substituted(variable, value);
  substitutions.emplace_back(variable, value);
}

bool PlanNode::substitutesLike(const PlanNode& other) const {
  return std::ranges::equal(substitutions, other.substitutions, [](const auto& first, const auto& second) {
    return first.first == second.first && first.second.isPlainly(second.second);
  });
}

Affine PlanNode::inJam(Affine value) const {
  for (const auto& [variable, replacement] : std::span(substitutions).last(jamOffsets.size()))
    value = value.substituted(variable, replacement);
  return value;
}

void PlanNode::restrict(const Set& kept) {
  for (PlanNode* leaf : leaves()) leaf->domain = (leaf->domain & kept).simplified();
}

std::vector<PlanNode*> PlanNode::leaves() {
  std::vector<PlanNode*> found;
  collectLeaves(*this, found);
  return found;
}

std::vector<const PlanNode*> PlanNode::leaves() const {
  std::vector<const PlanNode*> found;
  collectLeaves(*this, found);
  return found;
}

NestPlan::NestPlan(std::shared_ptr<const Nest> model) : nest(std::move(model)) {
  root.body = planOf(*nest, nest->body);
}

std::vector<PlanNode*> NestPlan::pathTo(const LoopId& id) {
  std::vector<PlanNode*> path;
  if (findPath(root, id, path)) return path;
  for (const Node* top : nest->roots) {
    for (const Node& loop : top->subtree()) {
      if (!loop.isLoop() || idOf(loop) != id) continue;
      for (const Node* around = &loop; around != top; around = around->parent)
        if (const auto known = nest->unmodelled.find(around); known != nest->unmodelled.end()) {
          Obstacle obstacle = known->second;
          obstacle.reason = fmt::format("the loop at the first note can't be modelled: {}", obstacle.reason);
          obstacle.places.insert(obstacle.places.begin(), {around, "this is the loop"});
          throw Obstacle(std::move(obstacle));
        }
      for (const NestStatement& statement : nest->statements)
        if (statement.range().contains(loop.range))
          throw Obstacle(
              statement.nodes.front()->kind == Kind::DeclarationStatement
                  ? "the inner loop lies in the scope of a variable that is not a plain number or pointer"
                  : "whether the inner loop runs depends on data, and not only on the counters",
              {{statement.nodes.front(), "it depends on this"}});
    }
  }
  throw Obstacle("the loop is no longer part of its nest");
}

void NestPlan::beginRecipe(unsigned serial) {
  recipe_ = serial;
  idsGiven_ = 0;
  mustUseRegisters.reset();
}

LoopId NestPlan::freshId() { return fmt::format("{}.{}", recipe_, idsGiven_++); }

void NestPlan::renumber(PlanNode& copy) {
  if (copy.header.origin) copy.header.ids = {freshId()};
  for (PlanNode& child : copy.body) renumber(child);
}

void NestPlan::isolate(const LoopId& outer, const LoopId& inner) {
  for (std::size_t depth = pathTo(inner).size() - 1, top = pathTo(outer).size(); depth >= top; --depth) {
    const std::vector<PlanNode*> path = pathTo(inner);
    PlanNode &parent = *path[depth - 2], &loop = *path[depth - 1];
    if (loop.body.size() == 1) continue;
    reorders = true;
    const auto kept = loop.body.begin() + positionIn(loop, *path[depth]);
    PlanNode before{loop.header, {loop.body.begin(), kept}}, after{loop.header, {kept + 1, loop.body.end()}};
    loop.body = {PlanNode(*kept)};
    if (!loop.header.origin) throw Obstacle("only some blocks of the outer loop run the inner");
    before.header.ids = {freshId()};
    after.header.ids = {freshId()};
    const std::ptrdiff_t position = positionIn(parent, loop);
    if (!after.body.empty()) parent.body.insert(parent.body.begin() + position + 1, std::move(after));
    if (!before.body.empty()) parent.body.insert(parent.body.begin() + position, std::move(before));
  }
}

const NestParameter* NestPlan::parameter(const std::string& name) const {
  const auto given = std::ranges::find(arguments, name, &NestParameter::name);
  return given == arguments.end() ? nest->parameter(name) : &*given;
}

}  // namespace weft
