#include "transform/numeric/Reassociate.h"

#include <fmt/core.h>

#include "analysis/Liveness.h"
#include "transform/code/Layout.h"
#include "transform/loops/Unroll.h"

namespace weft {
namespace {

struct Accumulator {
  const Symbol* variable;
  /// "+" or "*".
  std::string_view operation;
  std::vector<std::string> lanes;
};

std::string_view familyOf(std::string_view operation) {
  return operation.starts_with('-') ? "+" : operation.substr(0, 1);
}

/// The operation of the statement `v op= e` or `v = v op e` in which `use` is one of those v's, or nothing.
std::string_view accumulationAt(const Node& use) {
  const Node* assignment = use.parent;
  while (assignment->parent->kind != Kind::ExpressionStatement && assignment->kind == Kind::Binary)
    assignment = assignment->parent;
  if (assignment->kind != Kind::Binary || assignment->parent->kind != Kind::ExpressionStatement ||
      variableOf(*assignment->child(Role::Left)) != use.symbol)
    return {};
  const Node& right = *assignment->child(Role::Right);
  const auto uses = std::ranges::count(right.subtree(), use.symbol, &Node::symbol);
  if (assignment->text != "=")
    return uses == 0 && assignment->text.size() == 2 ? familyOf(assignment->text) : "";
  if (uses != 1 || right.kind != Kind::Binary) return {};
  const Node* term = &*std::ranges::find(right.subtree(), use.symbol, &Node::symbol);
  for (; term != &right; term = term->parent) {
    const Node& sum = *term->parent;
    const bool isSubtracted = sum.text == "-" && term->role == Role::Right;
    if (sum.kind != Kind::Binary || sum.text.size() != 1 || familyOf(sum.text) != familyOf(right.text) ||
        isSubtracted)
      return {};
  }
  return familyOf(right.text);
}

std::vector<Accumulator> accumulatorsOf(const Node& loop) {
  const Node& body = *loop.child(Role::Body);
  std::vector<Accumulator> found;
  for (const Node& write : body.subtree()) {
    const Symbol* variable = write.kind == Kind::Name && write.is(Flag::Written) ? write.symbol : nullptr;
    if (!variable || variable->type->kind != Type::Kind::Floating || declares(loop, *variable) ||
        std::ranges::count(found, variable, &Accumulator::variable) > 0 || escapes(*variable, loop))
      continue;
    const std::string_view operation = accumulationAt(write);
    const bool onlyAccumulates = std::ranges::all_of(loop.descendants(), [&](const Node& use) {
      return use.symbol != variable || (body.contains(use) && accumulationAt(use) == operation);
    });
    if (onlyAccumulates && (operation == "+" || operation == "*")) found.push_back({variable, operation});
  }
  return found;
}

}  // namespace

void reassociate(Program& program, const Node& loop, std::int64_t lanes) {
  checkCopyCount(lanes, "the number of lanes");
  try {
    const Iterations iterations(program, loop);
    std::vector<Accumulator> accumulators = accumulatorsOf(loop);
    if (accumulators.empty())
      throw Obstacle("it has no local floating-point variable that it only adds to or multiplies",
                     {{&loop, "this is the loop"}});
    for (const Node* jump : jumpsOutOf(*loop.child(Role::Body)))
      if (jump->kind != Kind::Continue)
        throw Obstacle("it may leave before the lanes are joined", {{jump, "here"}});
    if (const Node* handler = loop.ancestor(Kind::Try))
      throw Obstacle("an exception may be caught before the lanes are joined", {{handler, "here"}});
    for (const Trivia& trivia : triviaIn(*loop.tree, loop.range))
      if (const std::string text = trivia.kind == Trivia::Kind::Pragma ? pragmaText(*loop.tree, trivia) : "";
          text.starts_with("omp ") || text.starts_with("acc "))
        throw Obstacle(fmt::format("'#pragma {}' would not cover the lanes", text),
                       {{&loop, "it is in this loop"}});
    if (lanes == 1) return;

    Snippet before, after;
    for (Accumulator& accumulator : accumulators) {
      for (std::int64_t lane = 1; lane < lanes; ++lane) {
        const std::string& name =
            accumulator.lanes.emplace_back(program.freshName(accumulator.variable->name + "_lane"));
        // Adding a negative zero changes no value, a negative zero included.
        before += fmt::format("{}{} = {};", iterations.line(1), accumulator.variable->type->declare(name),
                              accumulator.operation == "+" ? "-0.0" : "1");
        after += fmt::format("{}{} {}= {};", iterations.line(1), accumulator.variable->name,
                             accumulator.operation, name);
      }
    }
    const auto inLane = [&](std::int64_t copy) {
      EditPlan changes;
      for (const Accumulator& accumulator : accumulators)
        for (const Node& use : loop.descendants())
          if (use.symbol == accumulator.variable) changes.replace(use.range, accumulator.lanes[copy - 1]);
      return changes;
    };
    program.apply(*loop.tree, planUnroll(program, loop, lanes, inLane, before, after));
  } catch (const Obstacle& obstacle) {
    refuse(program, "reassociate " + describeLoop(loop), obstacle);
  }
}

}  // namespace weft
