#include "transform/loops/LaneStatement.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "transform/loops/Storage.h"
#include "tree/Tree.h"

namespace weft {
namespace {

NumberType numberTypeOf(const Type* type) {
  if (const std::optional<NumberType> number = NumberType::of(type)) return *number;
  throw NoVectorForm();
}

bool isComparisonSymbol(std::string_view symbol) {
  return symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=" || symbol == "==" ||
         symbol == "!=";
}

bool givesTruth(const Node& node) {
  return (node.kind == Kind::Unary && node.text == "!") ||
         (node.kind == Kind::Binary &&
          (isComparisonSymbol(node.text) || node.text == "&&" || node.text == "||"));
}

bool isArithmeticSymbol(std::string_view symbol) {
  return symbol == "<<" || symbol == ">>" ||
         (symbol.size() == 1 && std::string_view("+-*/%&|^").find(symbol) != std::string_view::npos);
}

Path elementOfArray(const std::string& name, const Polynomial& index) {
  return {.root = Path::Root::Variable,
          .rootText = name,
          .steps = {{.kind = Step::Kind::Element, .index = index}}};
}

Affine inLane(Affine value, const LanePosition& position, int lane) {
  for (const auto& [variable, first] : position.values)
    value = value.substituted(variable, first + (variable == position.across ? lane : 0));
  return value;
}

}  // namespace

const Access* accessAt(const Nest& nest, int statement, const Node& node, bool isWrite) {
  const std::optional<NumberType> type = NumberType::of(node.type);
  const auto found = std::ranges::find_if(nest.accesses, [&](const Access& access) {
    return access.node == &node && access.statement == statement && access.isWrite == isWrite &&
           !access.isInCallee && type && NumberType::of(access.path.type()) == type;
  });
  return found == nest.accesses.end() ? nullptr : &*found;
}

bool LanePlace::isPlainly(const LanePlace& other) const {
  return path.rootText == other.path.rootText && path.shape() == other.path.shape() &&
         std::ranges::equal(path.steps, other.path.steps, [](const Step& a, const Step& b) {
           return !a.index || a.index->isPlainly(*b.index);
         });
}

LaneStatement::LaneStatement(Printing& printing, const PlanNode& leaf, const Set& context)
    : leaf(leaf),
      printing_(printing),
      statement_(printing.nest.statements[leaf.statement]),
      context_(context) {
  for (const Node* operand : printing.plan.reorderedOperands)
    isReordered_ = isReordered_ || (operand && statement_.range().contains(operand->range));
}

std::optional<LanePlace> LaneStatement::placeOf(const Node& node) const {
  if (const auto known = places_.find(&node); known != places_.end()) return known->second;
  std::optional<LanePlace> place;
  const Access* access = accessAt(printing_.nest, leaf.statement, node, false);
  if (!access) access = accessAt(printing_.nest, leaf.statement, node, true);
  const auto isIt = [&](int index) { return printing_.storage[index].variable->variable == node.symbol; };
  const auto simplified = [&](const Affine& factor) { return factor.given(context_); };
  if (const auto filled = printing_.filled.find(&node); filled != printing_.filled.end()) {
    const PackBuffer& buffer = printing_.buffers[filled->second];
    place = {elementOfArray(buffer.name, buffer.index), numberTypeOf(node.type)};
  } else if (const auto own = std::ranges::find_if(leaf.storage, isIt); own != leaf.storage.end()) {
    const Storage& storage = printing_.storage[*own];
    place = {elementOfArray(storage.name, storageIndex(storage, leaf).mapped(simplified)),
             numberTypeOf(node.symbol->type), true};
    if (storage.isScalar()) place->path.steps.clear();
  } else if (access) {
    if (!access->path.isNameable() || access->privateIndex >= 0 ||
        std::ranges::any_of(access->path.steps, &Step::sharesStorage))
      throw NoVectorForm();
    place = {access->path.mapped([&](const Affine& factor) { return simplified(leaf.inPlan(factor)); }),
             numberTypeOf(node.type)};
  }
  return places_[&node] = place;
}

std::string LaneStatement::textOf(const LanePlace& place, const LanePosition& position, int lane) const {
  return printing_.speller.object(
      place.path.mapped([&](const Affine& factor) { return inLane(factor, position, lane); }), context_);
}

bool LaneStatement::isContiguous(const LanePlace& place, const std::string& across) const {
  const std::vector<Step>& steps = place.path.steps;
  if (!steps.back().index || place.path.prefix(steps.size() - 1).variables().contains(across)) return false;
  const Polynomial rest = *steps.back().index - Affine::variable(across);
  return !rest.variables().contains(across);
}

LaneValue LaneStatement::load(Lanes& lanes, const LanePlace& place, const LanePosition& position) const {
  if (!place.path.variables().contains(position.across)) return {{textOf(place, position)}, place.type};
  if (!isContiguous(place, position.across))
    return lanes.gathered(place.type, [&](int lane) {
      // Plain char is neither of the types that a vector of bytes has.
      return (place.type.size == 1 ? "(" + place.type.spelling() + ")" : "") + textOf(place, position, lane);
    });
  return {{fmt::format("*(const {} *)&{}", lanes.typeName(place.type), textOf(place, position))},
          place.type,
          true};
}

void LaneStatement::store(Lanes& lanes, const LanePlace& place, const LanePosition& position,
                          const LaneValue& value) const {
  if (lanes.count == 1)
    return lanes.code.add(textOf(place, position) + " = " + value.spelled.text + ";", true);
  if (!place.path.variables().contains(position.across)) throw NoVectorForm();
  const LaneValue all = lanes.broadcast(value);
  if (isContiguous(place, position.across))
    return lanes.code.add(fmt::format("*({} *)&{} = {};", lanes.typeName(place.type), textOf(place, position),
                                      all.spelled.text),
                          true);
  const std::string name = lanes.named(all).spelled.text;
  for (int lane = 0; lane < lanes.count; ++lane)
    lanes.code.add(fmt::format("{} = {}[{}];", textOf(place, position, lane), name, lane));
}

void LaneStatement::write(Lanes& lanes, const LanePosition& position, const HeldLanes& held) {
  lanes_ = &lanes;
  position_ = position;
  held_ = &held;
  if (statement_.continues || statement_.form == NestStatement::Form::CopyOut) throw NoVectorForm();
  const bool isFirst = assigned_.empty();
  for (const Node* node : statement_.nodes) execute(*node, nullptr);
  if (!isFirst) return;
  // A subscript or a callee may hold a write that has not been written out.
  for (const Access& access : printing_.nest.accesses)
    if (access.statement == leaf.statement && access.isWrite &&
        (access.isInCallee || !assigned_.contains(access.node)) &&
        !(leaf.inPlan(access.domain) & context_).isEmpty())
      throw NoVectorForm();
}

LaneValue LaneStatement::scalar(Lanes& lanes, const Node& operand) {
  static const HeldLanes none;
  lanes_ = &lanes;
  position_ = {};
  held_ = &none;
  return lanes.converted(unconverted(operand), numberTypeOf(operand.type));
}

std::optional<bool> LaneStatement::decided(const Node& node) const {
  const auto decision = std::ranges::find(statement_.decisions, &node, &Decision::node);
  if (decision == statement_.decisions.end()) return std::nullopt;
  const Set reached = (context_ & leaf.inPlan(decision->reached)) - leaf.inPlan(decision->tied);
  const Set holds = leaf.inPlan(decision->holds);
  if (reached.implies(holds)) return true;
  return (reached & holds).isEmpty() ? std::optional(false) : std::nullopt;
}

/// With a `truth`, the statement takes effect only in the lanes where that holds.
void LaneStatement::execute(const Node& node, const LaneValue* truth) {
  switch (node.kind) {
    case Kind::Empty: return;
    case Kind::Block:
    case Kind::ExpressionStatement:
    case Kind::Paren:
      for (const Node& child : node.children()) execute(child, truth);
      return;
    case Kind::Variable:
      if (!node.child(Role::Init)) break;
      return assign(node, "", *node.child(Role::Init), truth);
    case Kind::Binary: {
      const std::string_view symbol = node.text.substr(0, node.text.size() - 1);
      if (!node.text.ends_with('=') || !(symbol.empty() || isArithmeticSymbol(symbol))) break;
      return assign(node.child(Role::Left)->withoutParens(), symbol, *node.child(Role::Right), truth);
    }
    case Kind::If: {
      const Node* condition = node.child(Role::Condition);
      if (node.child(Role::Init) || !condition || !condition->isExpression()) break;
      if (const std::optional<bool> holds = decided(node)) {
        if (const Node* chosen = node.child(*holds ? Role::Then : Role::Else)) execute(*chosen, truth);
        return;
      }
      if (truth || node.child(Role::Else)) break;
      const LaneValue holds = lanes_->named(truthOf(*condition));
      guessed([&] { return execute(*node.child(Role::Then), &holds), LaneValue(); });
      return;
    }
    default: break;
  }
  throw NoVectorForm();
}

void LaneStatement::assign(const Node& target, std::string_view symbol, const Node& source,
                           const LaneValue* truth) {
  const std::optional<LanePlace> place = placeOf(target);
  // Another thread may own an element that the source leaves alone.
  if (!place || (truth && !place->isPrivate)) throw NoVectorForm();
  assigned_.insert(&target);
  LaneValue value = valueOf(source);
  if (!symbol.empty()) {
    const bool shifts = symbol.size() == 2;
    if (isGuessing_ && (shifts || symbol == "/" || symbol == "%")) throw NoVectorForm();
    value = lanes_->binary(read(*place, target), symbol, value,
                           place->type.commonWith(shifts ? NumberType() : value.type),
                           isReordered_ || isGuessing_);
  }
  value = lanes_->converted(value, place->type);
  if (truth) value = lanes_->chosen(*truth, value, read(*place, target));
  const auto held = held_->find(textOf(*place, position_));
  if (held == held_->end()) return store(*lanes_, *place, position_, value);
  const std::string text = lanes_->broadcast(value).spelled.text;
  lanes_->code.add(held->second + " = " + text + ";", true);
}

LaneValue LaneStatement::read(const LanePlace& place, const Node& node) {
  const auto isSurelyUsed = [&](const Access& access) {
    return access.statement == leaf.statement && access.isCertain && !access.isInCallee &&
           accessAt(printing_.nest, leaf.statement, *access.node, access.isWrite) == &access &&
           context_.implies(leaf.inPlan(access.domain)) && placeOf(*access.node)->isPlainly(place);
  };
  if (isGuessing_ && !place.isPrivate && !place.path.steps.empty() && !printing_.filled.contains(&node) &&
      std::ranges::none_of(printing_.nest.accesses, isSurelyUsed))
    throw NoVectorForm();
  if (!held_->empty())
    if (const auto held = held_->find(textOf(place, position_)); held != held_->end())
      return {{held->second}, place.type, lanes_->count > 1};
  const LaneValue value = load(*lanes_, place, position_);
  return printing_.filled.contains(&node)
             ? lanes_->shared(value, place.path.rootText + (value.isVector ? "_lanes" : "_value"))
             : value;
}

LaneValue LaneStatement::guessed(const std::function<LaneValue()>& value) {
  const bool wasGuessing = std::exchange(isGuessing_, true);
  const LaneValue result = value();
  isGuessing_ = wasGuessing;
  return result;
}

LaneValue LaneStatement::valueOf(const Node& node) {
  LaneValue value = unconverted(node);
  if (!node.converted || node.converted == node.type) return value;
  const NumberType type = numberTypeOf(node.converted);
  if (isGuessing_ && value.type.isFloating && !type.isFloating) throw NoVectorForm();
  return lanes_->converted(value, type);
}

LaneValue LaneStatement::unconverted(const Node& node) {
  if (node.is(Flag::HiddenEffects)) throw NoVectorForm();
  if (const std::optional<LanePlace> place = placeOf(node)) return read(*place, node);
  if (node.kind == Kind::Paren) return unconverted(*node.child(Role::Operand));
  if (givesTruth(node)) return lanes_->counted(truthOf(node));
  if (node.constant && std::abs(*node.constant / 2) < (std::int64_t{1} << 30)) {
    const LaneValue number{
        {std::to_string(*node.constant), *node.constant < 0 ? Spelled::Level::Sum : Spelled::Level::Operand}};
    return lanes_->converted(number, NumberType::of(node.type).value_or(NumberType()));
  }
  const NumberType type = numberTypeOf(node.type);
  switch (node.kind) {
    case Kind::Literal: return {{std::string(node.text)}, type};
    case Kind::Name: {
      const auto binding = std::ranges::find(statement_.bindings, node.symbol, &DerivedValue::variable);
      if (binding != statement_.bindings.end()) return derived(*binding, type);
      if (!node.symbol || std::ranges::any_of(printing_.nest.roots, [&](const Node* root) {
            return declares(*root, *node.symbol);
          }))
        break;
      return {{std::string(printing_.tree.textOf(node.range))}, type};
    }
    case Kind::Cast: {
      const LaneValue operand = unconverted(*node.child(Role::Operand));
      if (node.is(Flag::LValue) || (isGuessing_ && operand.type.isFloating && !type.isFloating)) break;
      return lanes_->converted(operand, type);
    }
    case Kind::Unary:
    case Kind::Binary: return arithmetic(node, type);
    case Kind::Conditional: return choice(node, type);
    case Kind::Call: return call(node, type);
    default: break;
  }
  throw NoVectorForm();
}

LaneValue LaneStatement::derived(const DerivedValue& binding, const NumberType& type) {
  for (const Node* code : statement_.nodes)
    for (const Node& node : code->subtree())
      if (node.symbol == binding.variable && node.is(Flag::Written)) throw NoVectorForm();
  if (!binding.number || binding.wraps) throw NoVectorForm();
  const Polynomial number =
      binding.number->mapped([&](const Affine& factor) { return leaf.inPlan(factor).given(context_); });
  const auto inOne = [&](int lane) {
    const Polynomial value =
        number.mapped([&](const Affine& factor) { return inLane(factor, position_, lane); });
    return fmt::format("({}){}", type.spelling(),
                       printing_.speller.number(value, context_).as(Spelled::Level::Operand));
  };
  return number.variables().contains(position_.across) ? lanes_->gathered(type, inOne)
                                                       : LaneValue{{inOne(0)}, type};
}

LaneValue LaneStatement::arithmetic(const Node& node, const NumberType& type) {
  const bool wraps = isReordered_ || isGuessing_;
  if (node.kind == Kind::Unary) {
    if (node.text != "+" && node.text != "-" && node.text != "~") throw NoVectorForm();
    const LaneValue operand = lanes_->converted(valueOf(*node.child(Role::Operand)), type);
    if (node.text == "-" && !type.isFloating) return lanes_->binary({{"0"}}, "-", operand, type, wraps);
    return node.text == "+" ? operand : lanes_->unary(node.text, operand);
  }
  const Node& right = *node.child(Role::Right);
  const bool mayTrap = node.text == "/" || node.text == "%" || node.text.size() == 2;
  const bool isHarmless =
      right.constant.value_or(0) > 0 && (node.text.size() == 1 || *right.constant < 8 * type.size);
  if (!isArithmeticSymbol(node.text) || (isGuessing_ && mayTrap && !isHarmless)) throw NoVectorForm();
  const LaneValue left = valueOf(*node.child(Role::Left));
  return lanes_->binary(left, node.text, valueOf(right), type, wraps);
}

LaneValue LaneStatement::choice(const Node& node, const NumberType& type) {
  const Node *first = node.child(Role::Then), *second = node.child(Role::Else);
  if (!first) throw NoVectorForm();
  if (const std::optional<bool> holds = decided(node))
    return lanes_->converted(valueOf(*holds ? *first : *second), type);
  // What a minimum or a maximum has compared is not computed again.
  const Node& test = node.child(Role::Condition)->withoutParens();
  const auto textOfNode = [&](const Node& part) { return printing_.tree.textOf(part.withoutParens().range); };
  std::map<std::string_view, LaneValue> known;
  std::vector<LaneValue> sides;
  if (test.kind == Kind::Binary && isComparisonSymbol(test.text))
    for (const Node& side : test.children())
      sides.push_back(known[textOfNode(side)] = lanes_->named(unconverted(side)));
  const LaneValue truth = sides.empty() ? truthOf(test) : lanes_->compared(sides[0], test.text, sides[1]);
  const auto arm = [&](const Node& part) {
    const auto same = known.find(textOfNode(part));
    return lanes_->converted(same == known.end() ? guessed([&] { return valueOf(part); }) : same->second,
                             type);
  };
  const LaneValue whenTrue = arm(*first);
  return lanes_->chosen(truth, whenTrue, arm(*second));
}

LaneValue LaneStatement::call(const Node& node, const NumberType& type) {
  const LibraryCall known = classifyCall(node);
  const bool isExtremum = known == LibraryCall::Minimum || known == LibraryCall::Maximum;
  const Node* callee = node.child(Role::Callee);
  if (!isExtremum && (known != LibraryCall::Pure || isGuessing_ || !callee || callee->kind != Kind::Name ||
                      !node.symbol->isSystem))
    throw NoVectorForm();
  std::vector<LaneValue> arguments;
  for (const Node* argument : node.children(Role::Argument))
    arguments.push_back(lanes_->named(valueOf(*argument)));
  if (isExtremum) {
    const LaneValue first = lanes_->converted(arguments[0], type),
                    second = lanes_->converted(arguments[1], type);
    return lanes_->chosen(known == LibraryCall::Maximum ? lanes_->compared(first, "<", second)
                                                        : lanes_->compared(second, "<", first),
                          second, first);
  }
  // Compilers make one instruction of these calls where the processor has one.
  const auto inOne = [&](int lane) {
    std::string list;
    for (const LaneValue& argument : arguments)
      list += (list.empty() ? "" : ", ") + argument.spelled.text +
              (argument.isVector ? fmt::format("[{}]", lane) : "");
    return fmt::format("{}({})", printing_.tree.textOf(callee->range), list);
  };
  return std::ranges::any_of(arguments, &LaneValue::isVector) ? lanes_->gathered(type, inOne)
                                                              : LaneValue{{inOne(0)}, type};
}

LaneValue LaneStatement::truthOf(const Node& node) {
  const Node& bare = node.withoutParens();
  if (!givesTruth(bare)) return lanes_->compared(unconverted(bare), "!=", {{"0"}});
  if (const std::optional<bool> holds = decided(bare)) return {{*holds ? "1" : "0"}};
  if (bare.kind == Kind::Unary) {
    const LaneValue operand = truthOf(*bare.child(Role::Operand));
    return lanes_->unary(operand.isVector ? "~" : "!", operand);
  }
  const Node &left = *bare.child(Role::Left), &right = *bare.child(Role::Right);
  if (isComparisonSymbol(bare.text)) {
    const LaneValue first = valueOf(left);
    return lanes_->compared(first, bare.text, valueOf(right));
  }
  const LaneValue first = lanes_->counted(truthOf(left));
  const LaneValue second = lanes_->counted(guessed([&] { return truthOf(right); }));
  return lanes_->compared(lanes_->binary(first, bare.text.substr(1), second, {}, false), "!=", {{"0"}});
}

}  // namespace weft
