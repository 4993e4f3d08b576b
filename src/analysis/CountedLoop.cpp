#include "analysis/CountedLoop.h"

#include <limits>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"

namespace weft {
namespace {

using WideInteger = __int128;

bool holdsValue(const Type& type, WideInteger value) {
  const WideInteger values = WideInteger(1) << (8 * type.size);
  return type.isSigned ? -values / 2 <= value && value < values / 2 : 0 <= value && value < values;
}

std::optional<std::uint64_t> constantTrips(const CountedLoop& loop) {
  if (!loop.start || !loop.start->constant || !loop.bound->constant) return std::nullopt;
  const WideInteger start = *loop.start->constant, bound = *loop.bound->constant, step = loop.step;
  const WideInteger stride = step > 0 ? step : -step;
  WideInteger distance = step > 0 ? bound - start : start - bound;
  if (loop.comparison == "!=" && (distance < 0 || distance % stride != 0)) return std::nullopt;
  if (loop.comparison == "<=" || loop.comparison == ">=") ++distance;
  const WideInteger trips = distance <= 0 ? 0 : (distance + stride - 1) / stride;
  const Type& compared = loop.bound->converted ? *loop.bound->converted : *loop.bound->type;
  for (const WideInteger value : {start, start + trips * step})
    if (!holdsValue(*loop.counter->type, value) || !holdsValue(compared, value)) return std::nullopt;
  if (!holdsValue(compared, bound)) return std::nullopt;
  return static_cast<std::uint64_t>(trips);
}

void readStart(CountedLoop& counted) {
  const Node* init = counted.loop->child(Role::Init);
  if (!init || init->kind == Kind::Empty) return;
  const Node& first = (init + 1)->withoutParens();
  const bool isAlone = init->descendantCount > 0 && (init + 1)->descendantCount + 1 == init->descendantCount;
  if (isAlone && first.kind == Kind::Variable && first.symbol == counted.counter) {
    counted.declaresCounter = true;
    counted.start = first.child(Role::Init);
    if (counted.start && counted.start->kind == Kind::InitList)
      counted.start = counted.start->descendantCount > 0 ? counted.start + 1 : nullptr;
  } else if (isAlone && first.kind == Kind::Binary && first.text == "=" &&
             variableOf(*first.child(Role::Left)) == counted.counter) {
    counted.start = first.child(Role::Right);
  }
  if (!counted.start)
    throw Obstacle("its header does more than set the counter", {{init, "the loop starts here"}});
}

void readCondition(CountedLoop& counted, const Node& condition) {
  const std::string_view test = condition.text;
  const Obstacle unfit("its condition doesn't compare the counter with an integer bound",
                       {{&condition, "the condition is here"}});
  if (condition.kind != Kind::Binary ||
      !(test == "<" || test == "<=" || test == ">" || test == ">=" || test == "!="))
    throw Obstacle(unfit);
  const Node *left = condition.child(Role::Left), *right = condition.child(Role::Right);
  counted.comparison = test;
  if (variableOf(*left) != counted.counter) {
    std::swap(left, right);
    if (test != "!=") counted.comparison[0] = test[0] == '<' ? '>' : '<';
  }
  const Type* compared = right->converted ? right->converted : right->type;
  if (variableOf(*left) != counted.counter || mentions(*right, *counted.counter) || !compared ||
      compared->kind != Type::Kind::Integer || compared->size > sizeof(std::int64_t))
    throw Obstacle(unfit);
  counted.bound = right;
  if (test != "!=" && (counted.comparison[0] == '<') != (counted.step > 0))
    throw Obstacle("its counter moves away from the bound", {{&condition, "the condition is here"}});
}

}  // namespace

std::optional<Increment> incrementOf(const Node& expression) {
  const Node& node = expression.withoutParens();
  if (node.kind == Kind::ExpressionStatement) return incrementOf(*node.child(Role::Operand));
  if (node.kind != Kind::Unary && node.kind != Kind::Binary) return std::nullopt;
  const Symbol* variable = variableOf(*node.children().begin());
  if (!variable) return std::nullopt;
  if (node.text == "++" || node.text == "--") return Increment{variable, nullptr, node.text == "--"};
  if (node.text == "+=" || node.text == "-=")
    return Increment{variable, node.child(Role::Right), node.text == "-="};
  if (node.text != "=") return std::nullopt;
  const Node& sum = node.child(Role::Right)->withoutParens();
  if (sum.kind != Kind::Binary || (sum.text != "+" && sum.text != "-")) return std::nullopt;
  const Node *left = sum.child(Role::Left), *right = sum.child(Role::Right);
  if (variableOf(*left) == variable) return Increment{variable, right, sum.text == "-"};
  if (variableOf(*right) == variable && sum.text == "+") return Increment{variable, left, false};
  return std::nullopt;
}

CountedLoop countedHeader(const Node& loop) {
  const Node *condition = loop.child(Role::Condition), *step = loop.child(Role::Step);
  if (loop.kind != Kind::For || !condition || !step)
    throw Obstacle("it is not a for loop with a condition and a step", {{&loop, "the loop is here"}});
  const std::optional<Increment> increment = incrementOf(*step);
  std::optional<std::int64_t> amount;
  if (increment) amount = increment->amount ? increment->amount->constant : 1;
  if (!amount || *amount == 0 || *amount == std::numeric_limits<std::int64_t>::min())
    throw Obstacle("its step doesn't add a constant to a counter", {{step, "the step is here"}});
  const Type* type = increment->variable->type;
  if (type->kind != Type::Kind::Integer || type->size > sizeof(std::int64_t))
    throw Obstacle("its counter '" + increment->variable->name + "' is not an integer",
                   {{step, "it is stepped here"}});

  CountedLoop counted{.loop = &loop, .body = loop.child(Role::Body), .counter = increment->variable};
  counted.step = increment->subtracts ? -*amount : *amount;
  readStart(counted);
  readCondition(counted, condition->withoutParens());
  counted.tripCount = constantTrips(counted);
  return counted;
}

CountedLoop countedLoop(Program& program, const Node& loop) {
  CountedLoop counted = countedHeader(loop);
  const std::string counter = "its counter '" + counted.counter->name + "'";
  for (const Node& node : counted.body->subtree())
    if (node.symbol == counted.counter && node.is(Flag::Written))
      throw Obstacle("the body changes " + counter, {{&node, "it is changed here"}});
  if (escapes(*counted.counter, loop)) {
    const Effects body = effectsOf(program, *counted.body);
    const Type& type = *counted.counter->type;
    if (body.unknown || body.writesMemory || body.readsMemory || body.writes.contains(counted.counter) ||
        type.isVolatile || type.isAtomic || counted.counter->storage != Symbol::Storage::Automatic)
      throw Obstacle("other code can reach " + counter, {{&loop, "the loop is here"}});
  }
  if (!isInvariant(program, *counted.bound, *counted.body))
    throw Obstacle("its bound may change while it runs", {{counted.bound, "the bound is here"}});
  if (const Node* entry = entryInto(loop))
    throw Obstacle("control can jump into it", {{entry, "it may be entered here"}});
  return counted;
}

const Symbol* controlVariableOf(const Node& loop) {
  if (const Node* element = loop.child(Role::Variable)) return element->symbol;
  const Node* condition = loop.child(Role::Condition);
  for (const Node* part : {loop.child(Role::Step), condition, loop.child(Role::Body)}) {
    if (!part || !condition) continue;
    for (const Node& node : part->subtree())
      if (variableOf(node) && node.is(Flag::Written) && mentions(*condition, *variableOf(node)))
        return variableOf(node);
  }
  if (const Node* step = loop.child(Role::Step))
    for (const Node& node : step->subtree())
      if (variableOf(node) && node.is(Flag::Written)) return variableOf(node);
  return nullptr;
}

std::string describeLoop(const Node& loop) {
  const Symbol* counter = controlVariableOf(loop);
  return counter ? "loop '" + counter->name + "'" : "this loop";
}

}  // namespace weft
