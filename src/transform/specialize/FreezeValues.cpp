#include <fmt/core.h>

#include <cmath>

#include "transform/code/Insert.h"
#include "transform/specialize/Specialize.h"
#include "transform/specialize/Unfold.h"

namespace weft {
namespace {

/// Comparing more elements one by one would cost more than knowing them gains.
constexpr size_t maxFrozenElements = 256;

/// That `expression` has this number's bits; empty if no literal can say so.
std::string equalsNumber(const std::string& expression, BoundValue::Form form, double number, bool isCpp) {
  using Form = BoundValue::Form;
  if (form == Form::Address || form == Form::Bytes || !std::isfinite(number)) return "";
  if (form != Form::Float && form != Form::Double) {
    if (std::abs(number) >= 0x1p53) return "";
    // Only a cast compares a scoped enum with a number.
    return isCpp && form != Form::Dependent
               ? fmt::format("static_cast<long>({}) == {:.0f}", expression, number)
               : fmt::format("{} == {:.0f}", asOperand(expression), number);
  }
  std::string literal =
      form == Form::Float ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
  if (literal.find_first_of(".e") == std::string::npos) literal += ".0";
  const std::string sign =
      fmt::format(" && {}__builtin_signbit({})", std::signbit(number) ? "" : "!", expression);
  return fmt::format("{} == {}{}{}", asOperand(expression), literal, form == Form::Float ? "f" : "",
                     number == 0 ? sign : "");
}

std::vector<std::string> factsAbout(const BoundValue& value, const std::vector<double>& numbers, bool isCpp) {
  if (!value.isArray()) return {equalsNumber(value.name, value.form, numbers.front(), isCpp)};
  if (value.form == BoundValue::Form::Bytes || numbers.size() > maxFrozenElements) return {};
  const std::string whole = asOperand(value.whole);
  const std::string count = asOperand(value.count);
  std::vector<std::string> facts;
  if (value.isPointer) facts.push_back(whole);
  facts.push_back(fmt::format("{} == {}", count, numbers.size() / value.rowLength));
  if (value.isContainer && value.count != whole + ".size()")
    facts.push_back(fmt::format("{}.size() >= {}", whole, numbers.size() / value.rowLength));
  for (size_t index = 0; index < numbers.size() && value.rank <= 2; ++index) {
    const std::string element =
        value.rank == 1 ? fmt::format("{}[{}]", whole, index)
                        : fmt::format("{}[{}][{}]", whole, index / value.rowLength, index % value.rowLength);
    facts.push_back(equalsNumber(element, value.form, numbers[index], isCpp));
  }
  return facts;
}

/// Whether by their types a compiler must take one of the stores in `body` to reach the array.
bool seemsOverwritten(const BoundValue& value, const Node& body) {
  const bool isReal = value.form == BoundValue::Form::Float || value.form == BoundValue::Form::Double;
  return value.isArray() && std::ranges::any_of(body.subtree(), [&](const Node& node) {
           if (!node.is(Flag::Written) || node.kind == Kind::Name || !node.type) return false;
           return node.type->size == 1 || (node.type->size == value.numberSize &&
                                           isReal == (node.type->kind == Type::Kind::Floating));
         });
}

/// GCC would use such elements for a loop's first trip and load the next trip's at its end, which keeps the
/// loop from being vectorized.
constexpr const char* forgetElements = R"(
#ifndef __clang__
__asm__("" ::: "memory"); /* Keeps GCC from carrying the elements around the loops. */
#endif)";

}  // namespace

std::string freezeSpecialized(Program& program, const Handle& function, const std::vector<BoundValue>& values,
                              const std::vector<std::vector<double>>& numbers) {
  const bool isCpp = program.nodeToEdit(function).tree->universe->language == Language::Cpp;
  std::vector<std::string> facts;
  std::map<std::string, WideInt> scalars;
  const auto add = [&](const std::vector<std::string>& more) {
    for (const std::string& fact : more)
      if (!fact.empty() && !std::ranges::count(facts, fact)) facts.push_back(fact);
  };
  for (size_t index = 0; index < values.size(); ++index) {
    if (numbers[index].empty() || values[index].rowLength == 0) continue;
    add(values[index].pointers);
    const std::vector<std::string> tests = factsAbout(values[index], numbers[index], isCpp);
    add(tests);
    if (const double number = numbers[index].front();
        !values[index].isArray() && !tests.front().empty() && std::abs(number) < 0x1p53)
      scalars[values[index].name] = static_cast<WideInt>(number);
    else if (values[index].isArray() && !tests.empty())
      scalars[values[index].count] = numbers[index].size() / values[index].rowLength;
  }
  if (facts.empty()) return "1";
  unfoldDecidedLoops(program, function, scalars);

  // The compiler is told only what the caller has tested, so this is sound whatever the function writes.
  std::string assumptions = "/* Called only with these values. */";
  for (const std::string& fact : facts)
    assumptions += fmt::format("\nif (!({})) __builtin_unreachable();", fact);
  const Node& node = program.nodeToEdit(function);
  const Node* body = node.child(Role::Body);
  if (!node.is(Flag::Constexpr) &&
      std::ranges::any_of(values, [&](const BoundValue& value) { return seemsOverwritten(value, *body); }))
    assumptions += forgetElements;
  insertAtStart(program, body->kind == Kind::Try ? *body->child(Role::Body) : *body, assumptions);
  return joinedWith(facts, " && ");
}

}  // namespace weft
