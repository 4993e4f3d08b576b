#include "transform/loops/Lanes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace weft {
namespace {

std::string operandText(const LaneValue& value) { return value.spelled.as(Spelled::Level::Operand); }

}  // namespace

std::string Lanes::typeName(const NumberType& type, bool isVector) const {
  return isVector ? type.vectorOf(printing_.program, count) : type.spelling();
}

LaneValue Lanes::declared(const NumberType& type, bool isVector, const std::string& value,
                          const std::string& stem) {
  const std::string name = isTrial_ ? stem : printing_.freshName(stem);
  code.add(fmt::format("const {} {} = {};", typeName(type, isVector), name, value));
  return {{name}, type, isVector};
}

LaneValue Lanes::gathered(const NumberType& type, const std::function<std::string(int)>& lane) {
  std::string list = lane(0);
  for (int at = 1; at < count; ++at) list += ", " + lane(at);
  return declared(type, true, "{" + list + "}");
}

LaneValue Lanes::named(const LaneValue& value) {
  const auto isInName = [](unsigned char byte) { return std::isalnum(byte) || byte == '_'; };
  return std::ranges::all_of(value.spelled.text, isInName)
             ? value
             : declared(value.type, value.isVector, value.spelled.text);
}

LaneValue Lanes::shared(const LaneValue& value, const std::string& stem) {
  const auto [known, isNew] = shared_.try_emplace(value.spelled.text);
  if (isNew) known->second = declared(value.type, value.isVector, value.spelled.text, stem);
  return known->second;
}

LaneValue Lanes::broadcast(const LaneValue& value) {
  if (value.isVector || count == 1) return value;
  const std::string text = named(value).spelled.text;
  return gathered(value.type, [&](int) -> const std::string& { return text; });
}

LaneValue Lanes::converted(const LaneValue& value, const NumberType& type) {
  const NumberType& from = value.type;
  if (from == type) return value;
  if (!value.isVector || (from.size == type.size && from.isFloating == type.isFloating))
    return {
        {fmt::format("({}){}", typeName(type, value.isVector), operandText(value))}, type, value.isVector};
  // GCC converts lane by lane between types whose sizes are far apart, unless it is written in these ways.
  if (from.size < sizeof(int)) {
    const std::string narrow = named(value).spelled.text;
    return converted(gathered({}, [&](int lane) { return fmt::format("{}[{}]", narrow, lane); }), type);
  }
  if (type.size < sizeof(int) && (from.isFloating || from.size > sizeof(int)))
    return converted(converted(value, {}), type);
  const std::string source =
      type.size == 1 ? converted(value, {false, false, sizeof(short)}).spelled.text : value.spelled.text;
  return {{fmt::format("__builtin_convertvector({}, {})", source, typeName(type))}, type, true};
}

LaneValue Lanes::unary(std::string_view symbol, const LaneValue& operand) const {
  return {{fmt::format("({}{})", symbol, operandText(operand))}, operand.type, operand.isVector};
}

/// Processors have no vector division of integers. With the reciprocal raised by about 2^-40, a whole
/// quotient of 32-bit numbers comes out just beyond itself and no other reaches the next, so truncating is
/// exact.
LaneValue Lanes::quotient(const LaneValue& left, const LaneValue& right) {
  const LaneValue dividend = named(left), divisor = named(right);
  const auto inLane = [](const LaneValue& value, int lane) {
    return value.spelled.text + (value.isVector ? fmt::format("[{}]", lane) : "");
  };
  // Written lane by lane, since GCC keeps a vector of twice the width in memory.
  return gathered(left.type, [&](int lane) {
    return fmt::format("({})({} * (1.000000000001 / {}))", left.type.spelling(), inLane(dividend, lane),
                       inLane(divisor, lane));
  });
}

LaneValue Lanes::binary(const LaneValue& left, std::string_view symbol, const LaneValue& right,
                        const NumberType& type, bool wraps) {
  LaneValue first = converted(left, type), second = converted(right, type);
  const bool isVector = first.isVector || second.isVector, isSum = symbol == "+" || symbol == "-";
  if (wraps && !type.isFloating && type.isSigned && (isSum || symbol == "*" || symbol == "<<"))
    return converted(binary(first, symbol, second, {false, false, type.size}, false), type);
  const bool isByConstant = std::isdigit(static_cast<unsigned char>(right.spelled.text.front()));
  if (isVector && symbol == "/" && !type.isFloating && type.size == sizeof(int) && !isByConstant)
    return quotient(first, second);
  using Level = Spelled::Level;
  const Level level = isSum                                             ? Level::Sum
                      : symbol == "*" || symbol == "/" || symbol == "%" ? Level::Product
                                                                        : Level::Comparison;
  return {{fmt::format("{} {} {}", first.spelled.as(level == Level::Comparison ? Level::Operand : level),
                       symbol, second.spelled.as(isSum ? Level::Product : Level::Operand)),
           level},
          type,
          isVector};
}

LaneValue Lanes::compared(const LaneValue& left, std::string_view symbol, const LaneValue& right) {
  const NumberType type = left.type.commonWith(right.type);
  const LaneValue test = binary(left, symbol, right, type, false);
  if (!test.isVector) return {test.spelled, {}};
  return {{fmt::format("({}){}", typeName(type.mask()), operandText(test))}, type.mask(), true};
}

LaneValue Lanes::counted(const LaneValue& truth) {
  return truth.isVector ? converted(unary("-", truth), {}) : truth;
}

LaneValue Lanes::chosen(const LaneValue& truth, const LaneValue& first, const LaneValue& second) {
  const NumberType& type = first.type;
  if (!truth.isVector) {
    const bool isVector = first.isVector || second.isVector;
    const std::string yes = operandText(isVector ? broadcast(first) : first),
                      no = operandText(isVector ? broadcast(second) : second);
    return {{fmt::format("({})({} ? {} : {})", typeName(type, isVector), operandText(truth), yes, no)},
            type,
            isVector};
  }
  const std::string mask = named(converted(truth, type.mask())).spelled.text;
  const std::string yes = operandText(broadcast(first)), no = operandText(broadcast(second));
  return {{fmt::format("({0})((({1}){2} & {4}) | (({1}){3} & ~{4}))", typeName(type), typeName(type.mask()),
                       yes, no, mask)},
          type,
          true};
}

}  // namespace weft
