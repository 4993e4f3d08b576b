#include "transform/loops/Unroll.h"

#include <fmt/core.h>

#include "transform/code/Layout.h"
#include "transform/code/Reindent.h"

namespace weft {
namespace {

/// Makes the loop's own body the first of several statements.
void planFirstCopy(EditPlan& plan, Iterations& iterations, const Node& loop, int depth,
                   const Snippet& following, const Iterations::Frame& frame) {
  const Node& body = *loop.child(Role::Body);
  const Range range = wholeExtentOf(body);
  const std::string_view text = loop.tree->expanded->text;
  const auto gapBegin = static_cast<Offset>(text.find_last_not_of(" \t\r\n", range.begin - 1) + 1);
  const bool closesHeader = text[gapBegin - 1] == ')' && !body.is(Flag::InMacro);
  if (closesHeader) plan.replace({gapBegin, range.begin}, " ");
  const bool isDeclaration = body.kind == Kind::DeclarationStatement;
  addWrap(plan, range, "{" + iterations.line(depth + 1) + frame.before + (isDeclaration ? "{ " : ""),
          (isDeclaration ? " }" : "") + frame.after + following + iterations.line(depth) + "}",
          layer::closest);
  // Enclosing the loop has shifted every line already.
  if (body.kind == Kind::Block)
    planReindent(plan, *loop.tree, range, {},
                 iterations.indentation(1).substr(iterations.indentation(0).size()));
}

EditPlan planWithTests(Iterations& iterations, const Node& loop, std::int64_t factor) {
  EditPlan plan;
  const Iterations::Frame frame = iterations.planJumps(plan, true, false);
  Snippet copies;
  for (std::int64_t copy = 1; copy < factor; ++copy) {
    if (loop.child(Role::Step)) copies += iterations.line(1) + iterations.step();
    if (iterations.isTested()) copies += iterations.line(1) + "if (!(" + iterations.condition() + ")) break;";
    copies += iterations.line(1) + iterations.body(1, {}, true);
  }
  planFirstCopy(plan, iterations, loop, 0, copies, frame);
  return plan;
}

}  // namespace

EditPlan planUnroll(Program& program, const Node& loop, std::int64_t factor,
                    const Iterations::Changes& changes, const Snippet& before, const Snippet& after) {
  Iterations iterations(program, loop);
  const CountedLoop* counted = iterations.counted();
  if (!counted && changes) throw Obstacle(iterations.whyNotCounted());
  if (!counted) return planWithTests(iterations, loop, factor);

  EditPlan plan;
  const Snippet condition = iterations.haveAtLeast(factor);
  const Iterations::Frame frame = iterations.planJumps(plan, false, false);
  Snippet copies;
  for (std::int64_t copy = 1; copy < factor; ++copy) {
    if (!iterations.takesValues()) copies += iterations.line(2) + iterations.step();
    const std::string counter = iterations.takesValues() ? iterations.counterAfter(copy) : "";
    copies += iterations.line(2) + iterations.body(2, counter, false, changes ? changes(copy) : EditPlan());
  }
  const Node& step = *loop.child(Role::Step);
  const Snippet remainder = iterations.line(1) + "for (; " + iterations.condition() + "; " +
                            program.copyOf(*loop.tree, step.range) + ") {" + iterations.line(2) +
                            iterations.body(2, {}, true) + iterations.line(1) + "}";
  const bool hasRemainder = !counted->tripCount || *counted->tripCount % factor != 0;
  if (hasRemainder) {
    if (!iterations.init().empty()) plan.replace(loop.child(Role::Init)->range, ";");
    plan.replace(loop.child(Role::Condition)->range, condition);
  }
  if (iterations.takesValues())
    plan.replace(step.range, fmt::format("{} {}= {}", counted->counter->name, counted->step > 0 ? '+' : '-',
                                         std::abs(counted->step) * factor));
  const Snippet init =
      hasRemainder && !iterations.init().empty() ? iterations.line(1) + iterations.init() : Snippet();
  planFirstCopy(plan, iterations, loop, 1, copies, frame);
  iterations.planAround(plan, before + init, (hasRemainder ? remainder : Snippet()) + after);
  return plan;
}

void unroll(Program& program, const Node& loop, std::int64_t factor) {
  checkCopyCount(factor, "an unroll factor");
  if (factor == 1) return;
  try {
    program.apply(*loop.tree, planUnroll(program, loop, factor));
  } catch (const Obstacle& obstacle) {
    refuse(program, "unroll " + describeLoop(loop), obstacle);
  }
}

void unrollFully(Program& program, const Node& loop) {
  try {
    Iterations iterations(program, loop);
    const CountedLoop* counted = iterations.counted();
    if (!counted) throw Obstacle(iterations.whyNotCounted());
    if (!counted->tripCount)
      throw Obstacle("its number of iterations is not a constant", {{counted->bound, "this is the bound"}});
    if (*counted->tripCount > mostBodyCopies)
      throw Obstacle(
          fmt::format("it has {} iterations, and the limit is {}", *counted->tripCount, mostBodyCopies),
          {{&loop, "this is the loop"}});
    const std::optional<WideInt> first = iterations.takesValues() ? iterations.firstValue() : std::nullopt;
    Snippet copies = first ? Snippet() : iterations.line(1) + iterations.init();
    for (WideInt trip = 0; trip < *counted->tripCount; ++trip)
      copies +=
          first ? iterations.line(1) + iterations.body(1, iterations.literal(*first + trip * counted->step))
                : iterations.bodyAndStep(1);
    if (first && !counted->declaresCounter) {
      const WideInt last =
          convertedTo(*counted->counter->type, *first + WideInt{*counted->tripCount} * counted->step);
      copies +=
          fmt::format("{}{} = {};", iterations.line(1), counted->counter->name, iterations.literal(last));
    }
    EditPlan plan;
    for (const Trivia& trivia : triviaAbove(loop))
      if (trivia.kind == Trivia::Kind::Pragma && extentOf(loop).range.contains(trivia.range))
        plan.remove(trivia.range);
    program.apply(*loop.tree, plan.replace(loop.range, iterations.opening() + copies + iterations.closing()));
  } catch (const Obstacle& obstacle) {
    refuse(program, "unroll " + describeLoop(loop) + " fully", obstacle,
           "unroll(n) works for any number of iterations");
  }
}

}  // namespace weft
