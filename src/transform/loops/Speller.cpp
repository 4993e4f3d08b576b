#include "transform/loops/Speller.h"

#include <fmt/core.h>

#include <limits>

#include "analysis/Obstacle.h"

namespace weft {
namespace {

using Op = Formula::Operation;
using Level = Spelled::Level;

bool isWideType(const Type* type) { return !type || type->size > sizeof(int); }

/// The type without its qualifiers, under a name that means it in any scope: a vector's `size_type` doesn't.
const Type& nameable(const Type& type) {
  const Type& plain = *type.unqualified;
  const bool isNumber = plain.kind == Type::Kind::Integer || plain.kind == Type::Kind::Floating;
  const bool isNamedInFull =
      plain.symbol && plain.symbol->qualifiedName == plain.spelling && !plain.symbol->isLocal;
  return isNumber && !isNamedInFull ? *plain.canonical->unqualified : plain;
}

Spelled joined(const Spelled& left, std::string_view symbol, const Spelled& right, Level level) {
  const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
  return {fmt::format("{} {} {}", left.as(level), symbol, right.as(tighter)), level,
          left.isWide || right.isWide};
}

Spelled chosen(const std::string& test, const Spelled& first, const Spelled& second) {
  return {fmt::format("{} ? {} : {}", test, first.as(Level::Sum), second.as(Level::Sum)), Level::Conditional,
          first.isWide || second.isWide};
}

bool addsOne(const Formula& formula) {
  return formula.operation == Op::Add && formula.operands[1].operation == Op::Constant &&
         formula.operands[1].constant == 1;
}

}  // namespace

Formula constantFormula(std::int64_t value) { return {.constant = value}; }
Formula variableFormula(std::string variable) {
  return {.operation = Op::Variable, .variable = std::move(variable)};
}

Spelled Speller::widened(const Spelled& value) const {
  if (value.isWide) return value;
  return {(isJava_ ? "(long)" : "(long long)") + value.as(Level::Operand), Level::Operand, true};
}

std::string Speller::wide(std::int64_t value) const { return std::to_string(value) + (isJava_ ? "L" : "LL"); }

void Speller::define(const std::string& variable, std::string text, const Type* type) {
  variables_.insert_or_assign(variable, Variable{std::move(text), type});
}

void Speller::defineAlias(const std::string& variable, std::string text, const Type* type,
                          const Affine& value) {
  variables_.insert_or_assign(variable, Variable{std::move(text), type, value});
}

bool Speller::fitsInt(const Formula& formula, const Set& context) const {
  std::optional<Affine> value = valueOf(formula);
  if (!value) return false;
  for (const std::string& name : value->variables())
    if (const std::optional<Affine>& held = variables_.at(name).value)
      value = value->substituted(name, *held);
  return context.implies((*value >= std::numeric_limits<int>::min()) &
                         (*value <= std::numeric_limits<int>::max()));
}

Spelled Speller::formula(const Formula& formula, const Set& context) const {
  const auto operand = [&](std::size_t at) { return this->formula(formula.operands[at], context); };
  switch (formula.operation) {
    case Op::Constant: {
      const bool isWide = std::abs(formula.constant) > std::numeric_limits<int>::max();
      return {isWide ? wide(formula.constant) : std::to_string(formula.constant),
              formula.constant < 0 ? Level::Product : Level::Operand, isWide};
    }
    case Op::Variable: {
      const Variable& variable = variables_.at(formula.variable);
      const bool isUnsigned = variable.type && !variable.type->isSigned && variable.type->size >= sizeof(int);
      return isUnsigned ? widened({variable.text})
                        : Spelled{variable.text, Level::Operand, isWideType(variable.type)};
    }
    case Op::Minimum:
    case Op::Maximum: {
      Spelled result = operand(0);
      for (std::size_t at = 1; at < formula.operands.size(); ++at) {
        const Spelled next = operand(at);
        result =
            chosen(joined(result, formula.operation == Op::Minimum ? "<" : ">", next, Level::Comparison).text,
                   result, next);
      }
      return result;
    }
    case Op::Select: return chosen(operand(0).as(Level::Or), operand(1), operand(2));
    case Op::And: return {operand(0).as(Level::And) + " && " + operand(1).as(Level::And), Level::And};
    case Op::Or: {
      // Compilers warn of && inside || unless it is in parentheses.
      const auto side = [&](std::size_t at) {
        return operand(at).as(formula.operands[at].operation == Op::Or ? Level::Or : Level::Comparison);
      };
      return {side(0) + " || " + side(1), Level::Or};
    }
    default:
      return formula.operation >= Op::Less ? comparison(formula, context) : arithmetic(formula, context);
  }
}

Spelled Speller::arithmetic(const Formula& formula, const Set& context) const {
  Spelled left = this->formula(formula.operands.front(), context);
  Spelled right = formula.operation == Op::Negate ? left : this->formula(formula.operands.back(), context);
  const bool mayGrow = formula.operation <= Op::Multiply;
  if (mayGrow && !left.isWide && !right.isWide && !fitsInt(formula, context)) {
    Spelled& variable = formula.operands.front().operation == Op::Constant ? right : left;
    variable = widened(variable);
  }
  switch (formula.operation) {
    case Op::Negate: return {"-" + left.as(Level::Operand), Level::Product, left.isWide};
    case Op::Add:
      if (left.text == "0") return right;
      if (left.text.starts_with('-') && left.level == Level::Product)
        return joined(right, "-", {left.text.substr(1), Level::Product, left.isWide}, Level::Sum);
      return joined(left, "+", right, Level::Sum);
    case Op::Subtract: return joined(left, "-", right, Level::Sum);
    case Op::Multiply: return joined(left, "*", right, Level::Product);
    case Op::Divide: return joined(left, "/", right, Level::Product);
    case Op::Remainder: return joined(left, "%", right, Level::Product);
    default: {
      if (isJava_)
        return {fmt::format("java.lang.Math.floorDiv({}, {})", left.text, right.text), Level::Operand,
                left.isWide || right.isWide};
      const Spelled isRoundedUp{
          joined(joined(left, "%", right, Level::Product), "<", {"0"}, Level::Comparison)};
      return joined(joined(left, "/", right, Level::Product), "-", isRoundedUp, Level::Sum);
    }
  }
}

Spelled Speller::comparison(const Formula& formula, const Set& context) const {
  static const std::map<Op, std::string_view> symbols = {{Op::Less, "<"},
                                                         {Op::LessOrEqual, "<="},
                                                         {Op::Equal, "=="},
                                                         {Op::GreaterOrEqual, ">="},
                                                         {Op::Greater, ">"}};
  const Formula *left = formula.operands.data(), *right = left + 1;
  std::string_view symbol = symbols.at(formula.operation);
  if (formula.operation == Op::GreaterOrEqual && addsOne(*right)) {
    right = right->operands.data();
    symbol = ">";
  }
  const Spelled first = this->formula(*left, context), second = this->formula(*right, context);
  return {fmt::format("{} {} {}", first.as(Level::Sum), symbol, second.as(Level::Sum)), Level::Comparison};
}

Spelled Speller::number(const Polynomial& value, const Set& context) const {
  std::optional<Spelled> sum;
  const auto add = [&](const Spelled& term) { sum = sum ? joined(*sum, "+", term, Level::Sum) : term; };
  for (const Polynomial::Term& term : value.terms()) {
    if (term.strides.empty()) continue;
    const Spelled factor = formula(formulaOf(term.factor, context), context);
    if (factor.text == "0") continue;
    std::optional<Spelled> product;
    if (factor.text != "1") product = widened(factor);
    for (const Affine& stride : term.strides) {
      const Spelled next = formula(formulaOf(stride, context), context);
      product = product ? joined(*product, "*", next, Level::Product) : widened(next);
    }
    add(*product);
  }
  const Formula rest = formulaOf(value.terms().front().factor, context);
  if (sum && rest.operation == Op::Constant && rest.constant <= 0)
    return rest.constant == 0
               ? *sum
               : joined(*sum, "-", formula(constantFormula(-rest.constant), context), Level::Sum);
  add(formula(rest, context));
  return *sum;
}

std::string Speller::subscript(const Polynomial& value, const Set& context) const {
  const Spelled index = number(value, context);
  return isJava_ && index.isWide ? "(int)" + index.as(Level::Operand) : index.text;
}

std::string Speller::wrapping(const Polynomial& value, const Set& context) const {
  if (isJava_) return number(value, context).text;
  std::string sum;
  for (const Polynomial::Term& term : value.terms()) {
    sum += (sum.empty() ? "(unsigned long long)" : " + (unsigned long long)") +
           number(term.factor, context).as(Level::Operand);
    for (const Affine& stride : term.strides)
      sum += " * (unsigned long long)" + number(stride, context).as(Level::Operand);
  }
  return sum;
}

Spelled Speller::condition(const Set& holds, const Set& context) const {
  const Formula test = formulaOf(holds.simplified(), context);
  if (isJava_ && test.operation == Op::Constant) return {test.constant ? "true" : "false"};
  return formula(test, context);
}

Spelled Speller::cast(const Spelled& value, const Type* type) {
  const bool isPlainInt = type && type->isSigned && type->size == sizeof(int);
  if (!type || (type->isSigned && isWideType(type)) || (isPlainInt && !value.isWide)) return value;
  return {"(" + nameable(*type).spelling + ")" + value.as(Level::Operand), Level::Operand, isWideType(type)};
}

Spelled Speller::converted(const Formula& value, const Type* type, const Set& context) const {
  if (value.operation == Op::Constant && value.constant >= 0 &&
      value.constant <= std::numeric_limits<std::int8_t>::max())
    return formula(value, context);
  if (value.operation == Op::Variable) {
    const Variable& variable = variables_.at(value.variable);
    if (variable.type && type && variable.type->canonical->unqualified == type->canonical->unqualified)
      return {variable.text, Level::Operand, isWideType(type)};
  }
  return cast(formula(value, context), type);
}

Path Speller::rooted(Path path) const {
  if (const auto copy = roots_.find(path.variable); copy != roots_.end()) path.rootText = copy->second;
  return path;
}

std::string Speller::object(const Path& path, const Set& context) const {
  return rooted(path).text([&](const Polynomial& index) { return subscript(index, context); });
}

std::string Speller::address(const Path& path, const Set& context) const {
  return rooted(path).addressText([&](const Polynomial& index) { return subscript(index, context); });
}

std::string Speller::declaration(const Type* type, const std::string& name) {
  return type ? nameable(*type).declare(name) : "long long " + name;
}

std::string Speller::local(const Type* type, const std::string& name) const {
  return type || !isJava_ ? declaration(type, name) : "long " + name;
}

std::string Speller::constant(const Type* type, const std::string& name) const {
  // A Java variable that is final and set to a literal is a constant, and can make a loop's body unreachable.
  return (isJava_ ? "" : "const ") + local(type, name);
}

std::string Speller::newArray(const Type* element, const std::string& length) {
  if (element->kind == Type::Kind::Pointer)
    throw Obstacle("a variable of type " + element->unqualified->spelling + " would have to become an array");
  return fmt::format("new {}[{}]", element->unqualified->spelling, length);
}

std::string Speller::unset(const Type* type, const std::string& name,
                           std::optional<std::int64_t> length) const {
  if (!isJava_) return declaration(type, length ? fmt::format("{}[{}]", name, *length) : name) + ";";
  if (length)
    return fmt::format("{}[] {} = {};", type->unqualified->spelling, name,
                       newArray(type, std::to_string(*length)));
  // javac can't see that the conditions under which it is set and read agree.
  const char* zero = type->kind == Type::Kind::Pointer   ? "null"
                     : type->kind == Type::Kind::Boolean ? "false"
                                                         : "0";
  return fmt::format("{} = {};", declaration(type, name), zero);
}

}  // namespace weft
