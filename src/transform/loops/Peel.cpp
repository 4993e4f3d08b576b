#include "transform/loops/Peel.h"

#include "transform/code/Repeat.h"
#include "transform/loops/Iterations.h"

namespace weft {
namespace {

/// The counter's first value, if each peeled iteration can be written with a constant in its place.
std::optional<WideInt> constantStart(const Iterations& iterations, std::int64_t count) {
  const CountedLoop* counted = iterations.counted();
  if (!counted || !iterations.takesValues() || !iterations.isCounterPrivate() || counted->comparison == "!=")
    return std::nullopt;
  const std::optional<WideInt> first = iterations.firstValue();
  const WideInt next = first.value_or(0) + WideInt{count} * counted->step;
  const bool staysInOrder = next == convertedTo(*counted->counter->type, next) && (next >= 0) == (first >= 0);
  return staysInOrder ? first : std::nullopt;
}

/// Iterations that each test the condition, which for a counted loop stays false once it is.
Snippet testedIterations(Iterations& iterations, std::int64_t count) {
  Snippet lines;
  while (count-- > 0)
    lines += iterations.line(1) + "if (" + iterations.condition() + ") {" + iterations.bodyAndStep(2) +
             iterations.line(1) + "}";
  return lines;
}

Snippet planInitAhead(EditPlan& plan, const Iterations& iterations, const Node& loop) {
  if (iterations.init().empty()) return {};
  plan.replace(loop.child(Role::Init)->range, ";");
  return iterations.line(1) + iterations.init();
}

EditPlan planFromFront(Iterations& iterations, const Node& loop, std::int64_t count) {
  EditPlan plan;
  Snippet before;
  if (const std::optional<WideInt> first = constantStart(iterations, count)) {
    const CountedLoop& counted = *iterations.counted();
    for (std::int64_t trip = 0; trip < count && trip != counted.tripCount; ++trip) {
      const std::string value = iterations.literal(*first + WideInt{trip} * counted.step);
      before += iterations.line(1);
      before += counted.tripCount ? iterations.body(1, value)
                                  : "if (" + iterations.condition(value) + ") " + iterations.body(1, value);
    }
    plan.replace(counted.start->range, iterations.literal(*first + WideInt{count} * counted.step));
  } else if (iterations.counted()) {
    before = planInitAhead(plan, iterations, loop) + testedIterations(iterations, count);
  } else {
    // The condition may have effects, so once it has failed nothing tests it again.
    before = planInitAhead(plan, iterations, loop);
    while (count-- > 0) {
      if (iterations.isTested())
        before += iterations.line(1) + "if (!(" + iterations.condition() + ")) " + iterations.leave();
      before += iterations.bodyAndStep(1);
    }
  }
  iterations.planJumps(plan, true, true);
  iterations.planAround(plan, before, {});
  return plan;
}

EditPlan planFromEnd(Iterations& iterations, const Node& loop, std::int64_t count) {
  if (!iterations.counted()) throw Obstacle(iterations.whyNotCounted());
  EditPlan plan;
  const Snippet init = planInitAhead(plan, iterations, loop);
  plan.replace(loop.child(Role::Condition)->range, iterations.haveAtLeast(count + 1));
  iterations.planJumps(plan, false, true);
  // A counter that wraps around may have any number of iterations left, so these are a loop too.
  const CountedLoop& counted = *iterations.counted();
  const Type& type = *counted.counter->type;
  const bool mayWrap =
      !counted.tripCount && (!type.isSigned || type.size < sizeof(int) || isJava(loop)) &&
      (std::abs(counted.step) > 1 || counted.comparison.ends_with('=') || type.size < sizeof(int) ||
       (isJava(loop) && counted.bound->converted->size > sizeof(int)));
  Snippet last = testedIterations(iterations, count);
  if (mayWrap)
    last += iterations.line(1) + "while (" + iterations.condition() + ") {" + iterations.bodyAndStep(2) +
            iterations.line(1) + "}";
  iterations.planAround(plan, init, last);
  return plan;
}

}  // namespace

void peel(Program& program, const Node& loop, std::int64_t count) {
  checkCopyCount(std::abs(count), "the number of iterations to peel");
  try {
    Iterations iterations(program, loop);
    program.apply(*loop.tree,
                  count > 0 ? planFromFront(iterations, loop, count) : planFromEnd(iterations, loop, -count));
  } catch (const Obstacle& obstacle) {
    refuse(program, "peel " + describeLoop(loop), obstacle);
  }
}

}  // namespace weft
