#include "transform/loops/Normalize.h"

#include <fmt/core.h>

#include "transform/code/Layout.h"
#include "transform/code/Repeat.h"
#include "transform/loops/Iterations.h"

namespace weft {
namespace {

bool includesBound(const CountedLoop& counted) {
  return counted.comparison == "<=" || counted.comparison == ">=";
}

/// A condition under which the counter reaches its bound without wrapping around; nothing if it always does.
Snippet noWrapGuard(Program& program, const CountedLoop& counted) {
  const Type &counter = *counted.counter->type, &compared = *counted.bound->converted;
  const bool isSameWidth = counter.size == compared.size;
  const bool overflowIsUndefined =
      counter.isSigned && counter.size >= sizeof(int) && compared.isSigned && !isJava(*counted.loop);
  if (counted.tripCount || overflowIsUndefined) return {};
  if (counted.comparison == "!=") {
    if (std::abs(counted.step) == 1 && isSameWidth) return {};
    throw Obstacle("its counter may pass the bound of '!='", {{counted.bound, "this is the bound"}});
  }
  // How far past the bound the counter's last value may lie.
  const WideInt overshoot = std::abs(counted.step) - !includesBound(counted);
  if (overshoot == 0 && (isSameWidth || (counted.step < 0 && !compared.isSigned))) return {};
  const Type& limits = isSameWidth || (counter.isSigned && !compared.isSigned) ? compared : counter;
  const WideInt limit = counted.step > 0 ? highestOf(limits) - overshoot : lowestOf(limits) + overshoot;
  const Type& own = *counted.bound->type;
  const bool keepsItsValue = isWholeNumber(&own) && (compared.isSigned || !own.isSigned);
  if (keepsItsValue && (counted.step > 0 ? highestOf(own) <= limit : lowestOf(own) >= limit)) return {};
  return operandCopy(program, *counted.bound) + (counted.step > 0 ? " <= " : " >= ") +
         literalOf(*counted.loop->tree, compared, limit);
}

EditPlan planNormalize(Program& program, Iterations& iterations, const Node& loop) {
  const CountedLoop& counted = *iterations.counted();
  const Node& step = *loop.child(Role::Step);

  if (counted.comparison == "!=" && std::abs(counted.step) > 1 && !counted.tripCount)
    throw Obstacle("its counter may pass the bound of '!='", {{counted.bound, "this is the bound"}});
  const std::string& name = counted.counter->name;
  const std::string first = program.freshName(name + "_first"), trips = program.freshName(name + "_trips"),
                    trip = program.freshName(name + "_trip");
  // Signed where that is wide enough, since analysis and compilers both do better with it.
  const bool isNarrow = counted.bound->converted->size <= sizeof(int);
  const std::string type =
      isJava(loop) ? "long"
                   : fmt::format("{}long{}", isNarrow ? "" : "unsigned ", isC89(loop) ? "" : " long");
  const std::int64_t stride = std::abs(counted.step);
  const auto valueAt = [&](const std::string& count) {
    return castTo(*counted.counter->type,
                  fmt::format("({} {} {}{})", first, counted.step > 0 ? '+' : '-',
                              stride == 1 ? "" : fmt::format("{} * ", stride), count));
  };
  Snippet count = (isJava(loop) ? "(" : "(" + type + ")(") + iterations.distance() + ")";
  if (stride > 1)
    count = (includesBound(counted) ? count : "(" + count + " - 1)") + fmt::format(" / {} + 1", stride);
  else if (includesBound(counted))
    count += " + 1";

  Snippet guard = noWrapGuard(program, counted);
  if (isJava(loop) && !counted.tripCount && (!isNarrow || counted.comparison == "!="))
    guard += (guard.empty() ? "" : " && ") + iterations.distance() + " >= 0";
  const Snippet runs = guard.empty() ? iterations.condition() : guard + " && " + iterations.condition();
  // In C89 the declarations come first.
  const bool declaresInHeader = !isC89(loop);
  Snippet before;
  if (!declaresInHeader)
    before += fmt::format("{}{} {}, {}, {};", iterations.line(1), type, first, trips, trip);
  if (!iterations.init().empty()) before += iterations.line(1) + iterations.init();
  const std::string lead =
      iterations.line(1) + (declaresInHeader ? (isJava(loop) ? "" : "const ") + type + " " : "");
  before += fmt::format("{0}{1} = {2};{0}{3} = ", lead, first, name, trips) + runs + " ? " + count + " : 0;";

  EditPlan plan;
  const Node* init = loop.child(Role::Init);
  const Node& condition = *loop.child(Role::Condition);
  const std::string start = fmt::format("{}{} = 0;", declaresInHeader ? type + " " : "", trip);
  const auto semicolon = static_cast<Offset>(loop.tree->expanded->text.rfind(';', condition.range.begin));
  plan.replace(init ? init->range : Range{semicolon, semicolon + 1}, start);
  plan.replace(condition.range, trip + " < " + trips).replace(step.range, trip + "++");

  Snippet after;
  if (!counted.declaresCounter && !iterations.isCounterPrivate())
    after = iterations.line(1) + name + " = " + valueAt(trips) + ";";
  if (!guard.empty())
    after += Snippet::hidden(iterations.line(1) + "if (" + trips + " == 0)" + iterations.line(2) + "while (" +
                             iterations.condition() + ") {" + iterations.bodyAndStep(3) + iterations.line(2) +
                             "}");
  iterations.planJumps(plan, after.empty(), true);
  if (iterations.takesValues())
    iterations.planCounter(plan, *counted.body, valueAt(trip));
  else
    addWrap(plan, wholeExtentOf(*counted.body),
            fmt::format("{{ {} = {};{}", name, valueAt(trip), iterations.line(2)), " }", layer::closest);
  iterations.planAround(plan, before, after);
  return plan;
}

}  // namespace

void normalize(Program& program, const Node& loop) {
  try {
    Iterations iterations(program, loop);
    const CountedLoop* counted = iterations.counted();
    if (!counted) throw Obstacle(iterations.whyNotCounted());
    if (counted->step == 1 && counted->comparison == "<" && iterations.firstValue() == 0) return;
    program.apply(*loop.tree, planNormalize(program, iterations, loop));
  } catch (const Obstacle& obstacle) {
    refuse(program, "normalize " + describeLoop(loop), obstacle);
  }
}

}  // namespace weft
