#include <algorithm>
#include <bit>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "tree/Tree.h"

namespace weft {
namespace {

bool holdsAllOf(const Type& to, const Type& from) {
  if (from.kind == Type::Kind::Boolean) return true;
  return to.isSigned == from.isSigned ? to.size >= from.size : to.isSigned && to.size > from.size;
}

bool isWhole(const Type* type) { return isInteger(type) || isOfKind(type, Type::Kind::Boolean); }

bool isFreeOfEffects(const Node& node) {
  return std::ranges::none_of(node.subtree(), [](const Node& part) {
    return !part.is(Flag::Unevaluated) &&
           (part.is(Flag::Written) || (part.kind == Kind::Call && !part.constant));
  });
}

/// How many elements the first address lies beyond the second, if both are in one array.
std::optional<Polynomial> distanceBetween(const Path& a, const Path& b) {
  if (!a.isNameable() || !b.isNameable() || a.shape() != b.shape() || a.steps.empty() ||
      !a.steps.back().isIndexed())
    return std::nullopt;
  for (std::size_t at = 0; at + 1 < a.steps.size(); ++at)
    if (a.steps[at].index && !a.steps[at].index->isPlainly(*b.steps[at].index)) return std::nullopt;
  return *a.steps.back().index - *b.steps.back().index;
}

std::optional<Affine> divided(std::string_view operation, const Affine& value, std::int64_t by) {
  constexpr std::int64_t largestShift = 22;
  if (by > 0 && operation == "/") return value / by;
  if (by > 0 && operation == "%") return value % by;
  if (by >= 0 && by <= largestShift && operation == ">>") return value.floorDivided(std::int64_t{1} << by);
  if (by >= 0 && by <= largestShift && operation == "<<") return value * (std::int64_t{1} << by);
  if (by > 0 && by < (1 << largestShift) && operation == "&" && std::has_single_bit(std::uint64_t(by) + 1))
    return value - value.floorDivided(by + 1) * (by + 1);
  return std::nullopt;
}

}  // namespace

bool isOfKind(const Type* type, Type::Kind kind) { return type && type->kind == kind; }

bool isInteger(const Type* type) {
  return isOfKind(type, Type::Kind::Integer) && type->size > 0 && type->size <= sizeof(std::int64_t);
}

bool writesVariables(const Node& code) {
  return std::ranges::any_of(code.subtree(), [](const Node& node) { return node.is(Flag::Written); });
}

void Known::relyOn(const Known& operand) {
  if (operand.wrong) wrong = wrong ? *wrong | *operand.wrong : *operand.wrong;
  checks.insert(checks.end(), operand.checks.begin(), operand.checks.end());
}

Known NestReader::valueOf(const Node& node) {
  Known value = unconverted(node);
  if (!value.number && !value.truth && isInteger(node.type)) value = asAffine(node, std::move(value));
  return node.converted && node.converted != node.type
             ? converted(std::move(value), node.type, node.converted)
             : value;
}

Known NestReader::truthOf(const Node& node) {
  Known value = valueOf(node);
  if (value.truth || !value.number) return value;
  settle(value, node.converted ? node.converted : node.type);
  if (const std::optional<Affine> number = value.number->affine()) value.truth = ~number->equalTo(0);
  return value;
}

Known NestReader::unconverted(const Node& node) {
  if (node.is(Flag::Unevaluated)) return {};
  if (isOpaque(node)) touchAnything(node);
  if (node.constant && isWhole(node.type) && isFreeOfEffects(node))
    return {.number = Affine(*node.constant), .isExact = node.type->isSigned || *node.constant >= 0};
  switch (node.kind) {
    case Kind::Paren: return valueOf(*node.child(Role::Operand));
    case Kind::Literal:
    case Kind::Lambda: return {};
    case Kind::This: return {.address = placeOfMember(node)};
    case Kind::Name:
      if (!variableOf(node)) return {};
      if (const auto known = environment_.find(node.symbol);
          known != environment_.end() && !isOfKind(node.symbol->type, Type::Kind::Reference)) {
        if (!frames_.empty() && !isOwnVariable(*node.symbol)) irregular_.variables.insert(node.symbol);
        const Known& value = known->second;
        return value.number && !domain_.implies(value.number->domain()) ? Known{} : value;
      }
      [[fallthrough]];
    case Kind::Member:
      if (const Node* base = node.child(Role::Base);
          base && base->type && base->type->isArrayReference && node.text == "length")
        return lengthOfArray(node);
      [[fallthrough]];
    case Kind::ArrayAccess: return load(placeOf(node), node);
    case Kind::Unary: return unary(node);
    case Kind::Binary: return binary(node);
    case Kind::Conditional: return conditional(node);
    case Kind::Call: return call(node);
    case Kind::Cast: {
      const Node* operand = node.child(Role::Operand);
      if (!operand) return {};
      if (node.is(Flag::LValue)) return load(placeOf(node), node);
      return converted(valueOf(*operand), operand->converted ? operand->converted : operand->type, node.type);
    }
    default:
      for (const Node& child : node.children()) execute(child);
      return {};
  }
}

Known NestReader::unary(const Node& node) {
  const Node& operand = *node.child(Role::Operand);
  if (node.text == "*") return load(placeOf(node), node);
  if (node.text == "&") return {.address = placeOf(operand)};
  if (node.text == "++" || node.text == "--")
    return update(operand, node.text.substr(1), nullptr, node.is(Flag::Postfix));
  if (node.text == "!") {
    const Known value = truthOf(operand);
    Known opposite;
    if (value.truth) opposite.truth = ~*value.truth;
    opposite.relyOn(value);
    return opposite;
  }
  Known value = valueOf(operand);
  if (node.text == "-") return arithmetic("-", {.number = Affine(0)}, std::move(value), node.type);
  return node.text == "+" ? value : Known{};
}

Known NestReader::binary(const Node& node) {
  const Node &left = *node.child(Role::Left), &right = *node.child(Role::Right);
  const std::string_view operation = node.text;
  if (operation == "&&" || operation == "||") return logical(node);
  if (operation == ",") return execute(left), valueOf(right);
  const bool compares = operation == "<" || operation == "<=" || operation == ">" || operation == ">=" ||
                        operation == "==" || operation == "!=";
  if (!compares && operation.ends_with('='))
    return update(left, operation.substr(0, operation.size() - 1), &right, false);
  if (operation == ".*" || operation == "->*") touchAnything(node);

  Known first = valueOf(left), second = valueOf(right);
  if (compares) return comparison(node, asAffine(left, std::move(first)), asAffine(right, std::move(second)));
  noteDivision(node, operation, second);
  if (isOfKind(node.type, Type::Kind::Pointer)) {
    if (isJava(node)) return {};
    const bool pointerIsFirst = !isWhole(left.type);
    return {.address = pointerIsFirst ? offset(pointee(first), right, second, operation == "-")
                                      : offset(pointee(second), left, first, false)};
  }
  if (first.address && second.address) return {.number = distanceBetween(*first.address, *second.address)};
  if (operation != "+" && operation != "-" && operation != "*") first = asAffine(left, std::move(first));
  return arithmetic(operation, std::move(first), std::move(second), node.type);
}

Known NestReader::logical(const Node& node) {
  const bool isAnd = node.text == "&&";
  const Known left = truthOf(*node.child(Role::Left));
  Known right;
  const std::function<void()> second = [&] { right = truthOf(*node.child(Role::Right)); }, nothing = [] {};
  const std::optional<Set> first = branch(left, isAnd ? second : nothing, isAnd ? nothing : second);
  Known result;
  // A condition with many alternatives, such as a guard's, costs far more to follow than it is worth.
  constexpr std::size_t mostPieces = 4;
  const bool isDecided = right.truth && (first || left.truth);
  const auto combined = [&](const Set& a, const Set& b) { return (isAnd ? a & b : a | b).simplified(); };
  if (isDecided) {
    result.truth = combined(*left.truth, *right.truth);
    result.relyOn(left);
    result.relyOn(right);
  } else {
    const auto mayHold = [](const Known& side) {
      return side.wrong || !side.checks.empty() ? Set() : side.truth.value_or(side.possible.value_or(Set()));
    };
    result.possible = combined(mayHold(left), mayHold(right));
  }
  return (result.truth ? *result.truth : *result.possible).pieces().size() > mostPieces ? Known{} : result;
}

Known NestReader::conditional(const Node& node) {
  const Node *test = node.child(Role::Condition), *first = node.child(Role::Then),
             *second = node.child(Role::Else);
  Known whenTrue, whenFalse;
  const auto evaluate = [&](const Node* part, Known& value) {
    if (part) value = asAffine(*part, valueOf(*part));
  };
  const std::optional<Set> holds =
      branch(truthOf(*test), [&] { evaluate(first, whenTrue); }, [&] { evaluate(second, whenFalse); });
  if (!holds || !first) return {};
  recordDecision(node, *test, *holds, first, second, whenTrue, whenFalse);
  return choose(whenTrue, whenFalse, *holds);
}

Known NestReader::comparison(const Node& node, Known left, Known right) {
  std::optional<Polynomial> difference;
  const Node& operand = *node.child(Role::Left);
  const Type* type = operand.converted ? operand.converted : operand.type;
  if (left.address && right.address) {
    difference = distanceBetween(*left.address, *right.address);
  } else if (left.number && right.number) {
    settle(left, type);
    settle(right, type);
    difference = *left.number - *right.number;
  }
  const std::optional<Affine> value = difference ? difference->affine() : std::nullopt;
  if (!value) return {};
  const std::string_view test = node.text;
  Known result;
  result.truth = (test == "<"    ? *value < 0
                  : test == "<=" ? *value <= 0
                  : test == ">"  ? *value > 0
                  : test == ">=" ? *value >= 0
                  : test == "==" ? value->equalTo(0)
                                 : ~value->equalTo(0))
                     .simplified();
  result.relyOn(left);
  result.relyOn(right);
  if (!result.wrong) recordDecision(node, node, *result.truth, nullptr, nullptr);
  return result;
}

Known NestReader::arithmetic(std::string_view operation, Known left, Known right, const Type* type) {
  if (!left.number || !right.number || !isInteger(type)) return {};
  Known result;
  result.isExact =
      left.isExact && right.isExact && type->isSigned && !signedWraps_ && type->size >= sizeof(int);
  if (operation == "+") {
    result.number = *left.number + *right.number;
  } else if (operation == "-") {
    result.number = *left.number - *right.number;
  } else if (operation == "*") {
    result.number = left.number->times(*right.number);
  } else if (const std::optional<std::int64_t> by = right.number->constant(); by && left.number->affine()) {
    settle(left, type);
    if (const std::optional<Affine> value = divided(operation, *left.number->affine(), *by))
      result.number = value->given(domain_);
    result.isExact = operation != "<<";
    if (!right.isExact && !fitsType(*by, *type).isEverything()) return {};
  }
  result.relyOn(left);
  result.relyOn(right);
  return result;
}

Known NestReader::update(const Node& target, std::string_view operation, const Node* operand,
                         bool givesOldValue) {
  const Symbol* variable = variableOf(target);
  if (!variable || !environment_.contains(variable) || isOfKind(variable->type, Type::Kind::Reference)) {
    if (operand) noteDivision(*operand->parent, operation, valueOf(*operand));
    if (isOpaque(target.withoutParens())) touchAnything(target);
    const Path path = placeOf(target);
    if (!operation.empty()) touch(path, target.withoutParens(), false);
    touch(path, target.withoutParens(), true);
    return {};
  }
  if (!frames_.empty() && !isOwnVariable(*variable)) irregular_.variables.insert(variable);
  Known value = operand ? valueOf(*operand) : Known{.number = Affine(1)};
  if (operand) noteDivision(*operand->parent, operation, value);
  const Known old = operation.empty() ? Known{} : unconverted(target.withoutParens());
  if (operation.empty()) {
    if (operand) value = asAffine(*operand, std::move(value));
  } else if (isOfKind(variable->type, Type::Kind::Pointer) && !isJava(target)) {
    value = {.address = offset(pointee(old), operand ? *operand : target, value, operation == "-")};
  } else if (operand && !isInteger(operand->type)) {
    value = {};
  } else {
    // Sums and products are right modulo the variable's range, whatever type they are computed in.
    const Type* from = !operand ? variable->type : operand->converted ? operand->converted : operand->type;
    const bool isRingOperation = operation == "+" || operation == "-" || operation == "*";
    if (isRingOperation || from->canonical->unqualified == variable->type->canonical->unqualified)
      value = arithmetic(operation, old, converted(std::move(value), from, variable->type), variable->type);
    else
      value = {};
  }
  assign(*variable, std::move(value));
  return givesOldValue ? old : environment_.at(variable);
}

Known NestReader::converted(Known value, const Type* from, const Type* to) {
  if (!from || !to) return {};
  if (to->kind == Type::Kind::Pointer && value.address) {
    Path& path = *value.address;
    const Type* element = path.type();
    if (isJava(*nest_.roots.front()))
      return to->unqualified == from->unqualified ? Known{.address = path} : Known{};
    if (!element || !to->element || !path.isKnown() || to->element->kind == Type::Kind::Void ||
        element->canonical->unqualified == to->element->canonical->unqualified)
      return {.address = path};
    // Only a pointer that hasn't moved can be given another element type.
    if (path.steps.empty() || path.steps.back().kind != Step::Kind::Pointee || !path.steps.back().isAtZero())
      return {};
    path.steps.back().type = to->element;
    path.steps.back().isCast = true;
    return {.address = path};
  }
  if (!isWhole(from) || !isWhole(to)) return {};
  if (to->kind == Type::Kind::Boolean) {
    if (value.number && !value.truth) {
      settle(value, from);
      if (const std::optional<Affine> number = value.number->affine()) value.truth = ~number->equalTo(0);
    }
    value.number.reset();
    return value;
  }
  if (!value.number) return value;
  if (to->size > from->size) settle(value, from);
  const std::optional<std::int64_t> constant = value.number->constant();
  if (constant)
    value.isExact = fitsType(*constant, *to).isEverything();
  else
    value.isExact = value.isExact && holdsAllOf(*to, *from);
  return value;
}

void NestReader::settle(Known& value, const Type* type) const {
  if (value.isExact || !value.number || !isInteger(type)) return;
  value.isExact = true;
  if (const std::optional<Affine> number = value.number->affine()) {
    const Set outside = domain_ - fitsType(*number, *type);
    if (!outside.isEmpty()) value.relyOn({.wrong = outside});
  } else {
    value.checks.push_back({*value.number, domain_, type});
  }
}

bool NestReader::accept(const Known& value) {
  if (isRehearsal_) return true;
  if (value.wrong) {
    const Set bad = value.wrong->without(names::varies).simplified();
    if (!isTolerable(bad)) return false;
    nest_.invalid = (nest_.invalid | bad).simplified();
  }
  nest_.rangeChecks.insert(nest_.rangeChecks.end(), value.checks.begin(), value.checks.end());
  return true;
}

void NestReader::assign(const Symbol& variable, Known value) {
  ++assignments_;
  Known kept;
  if ((value.number || value.address) && accept(value))
    kept = {.number = std::move(value.number), .address = std::move(value.address), .isExact = value.isExact};
  environment_[&variable] = std::move(kept);
}

Known NestReader::asAffine(const Node& node, Known value) {
  if ((value.number && value.number->affine()) || value.truth || !isInteger(node.type) || !frames_.empty() ||
      node.is(Flag::LValue) || (value.number && !value.number->isFixed()))
    return value;
  bool mayTrap = false;
  Set dividesSafely;
  for (const Node& part : node.subtree()) {
    const bool isArithmetic = part.kind == Kind::Binary || part.kind == Kind::Unary;
    if (part.is(Flag::Unevaluated)) return value;
    if (part.is(Flag::Written) || isOpaque(part) || part.kind == Kind::StatementExpression) return value;
    if (part.kind == Kind::Call && classifyCall(part) == LibraryCall::Unknown) return value;
    if (const Symbol* variable = variableOf(part))
      if (environment_.contains(variable) || written_.contains(variable) || isOwnVariable(*variable))
        return value;
    mayTrap = mayTrap || part.kind == Kind::Call;
    if (!isArithmetic || (part.text != "/" && part.text != "%")) continue;
    const Node& divisor = *part.child(Role::Right);
    const Symbol* variable = variableOf(divisor);
    const auto known = std::ranges::find(nest_.parameters, variable, &NestParameter::variable);
    if (variable && known != nest_.parameters.end())
      dividesSafely &= Affine::variable(known->name) > 0;
    else
      mayTrap = mayTrap || divisor.constant.value_or(0) <= 0;
  }
  const std::string text = "(" + std::string(node.tree->textOf(node.withoutParens().range)) + ")";
  std::vector<Access*> reads;
  for (Access& access : nest_.accesses)
    if (node.contains(*access.node)) reads.push_back(&access);
  const bool isSure = isCertain_ && !mayBeSkipped_ && !mayStop_;
  const std::string name = names::parameter + text;
  if (!std::ranges::all_of(reads, [&](const Access* read) { return isFixedObject(read->path); }) ||
      (!isSure && (mayTrap || !reads.empty()) && !nest_.parameter(name)))
    return value;
  for (Access* read : reads) read->feeds.push_back(name);
  // A product that the original never computes could overflow, so it is left to the fallback like a read.
  const Known made{.number = addParameter(
                       {.name = name,
                        .text = text,
                        .type = node.type,
                        .readable = domain_.without(names::varies) & (isSure ? Set() : dividesSafely)})};
  return node.converted && value.number ? converted(made, node.type, node.converted) : made;
}

}  // namespace weft
