#include "transform/code/Literals.h"

#include <fmt/core.h>

namespace weft {
namespace {

WideInt valueCountOf(const Type& type) {
  return type.kind == Type::Kind::Boolean ? 2 : WideInt{1} << (8 * type.size);
}

std::string withSuffix(WideInt value, std::string_view suffix, WideInt lowest) {
  if (value >= 0) return fmt::format("{}{}", static_cast<std::uint64_t>(value), suffix);
  // The lowest value has no literal: its magnitude is of a wider type.
  if (value == lowest) return fmt::format("({}{} - 1)", static_cast<std::int64_t>(value + 1), suffix);
  return fmt::format("({}{})", static_cast<std::int64_t>(value), suffix);
}

}  // namespace

bool isWholeNumber(const Type* type) {
  return type && type->size > 0 && type->size <= sizeof(std::int64_t) &&
         (type->kind == Type::Kind::Integer || type->kind == Type::Kind::Boolean ||
          type->kind == Type::Kind::Enum);
}

WideInt lowestOf(const Type& type) { return type.isSigned ? -valueCountOf(type) / 2 : 0; }

WideInt highestOf(const Type& type) { return lowestOf(type) + valueCountOf(type) - 1; }

WideInt convertedTo(const Type& type, WideInt value) {
  if (type.kind == Type::Kind::Boolean) return value != 0;
  const WideInt count = valueCountOf(type);
  return ((value - lowestOf(type)) % count + count) % count + lowestOf(type);
}

std::optional<WideInt> convertedConstantOf(const Node& expression) {
  const Type* used = expression.converted ? expression.converted : expression.type;
  if (!expression.constant || !isWholeNumber(expression.type) || !isWholeNumber(used)) return std::nullopt;
  return convertedTo(*used, convertedTo(*expression.type, *expression.constant));
}

std::string literalOf(const Tree& tree, const Type& type, WideInt value) {
  static constexpr std::pair<std::string_view, std::string_view> suffixes[] = {
      {"int", ""},         {"unsigned int", "u"},        {"long", "L"}, {"unsigned long", "uL"},
      {"long long", "LL"}, {"unsigned long long", "uLL"}};
  if (type.kind == Type::Kind::Boolean && tree.universe->language == Language::Cpp)
    return value ? "true" : "false";
  for (const auto& [name, suffix] : suffixes)
    if (type.canonical->unqualified->spelling == name) return withSuffix(value, suffix, lowestOf(type));
  const bool isWide = value < INT32_MIN || value > INT32_MAX;
  return castTo(type, withSuffix(value,
                                 !isWide     ? ""
                                 : value < 0 ? "LL"
                                             : "uLL",
                                 isWide ? INT64_MIN : INT32_MIN));
}

std::string castTo(const Type& type, const std::string& operand) {
  return fmt::format("(({}){})", type.unqualified->spelling, operand);
}

bool isSameType(const Type* a, const Type* b) {
  return a && b && a->canonical->unqualified->spelling == b->canonical->unqualified->spelling;
}

}  // namespace weft
