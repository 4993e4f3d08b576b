#include "transform/loops/NumberType.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "program/Program.h"
#include "tree/Tree.h"

namespace weft {

std::optional<NumberType> NumberType::of(const Type* type) {
  if (!type || type->isVolatile || type->isAtomic || !std::has_single_bit(type->size) ||
      type->size > sizeof(double))
    return std::nullopt;
  const auto size = static_cast<unsigned>(type->size);
  const std::string& name = type->canonical->unqualified->spelling;
  if (type->kind == Type::Kind::Integer && name.find("_BitInt") == std::string::npos)
    return NumberType{false, type->isSigned, size};
  if (name == "float" || name == "double") return NumberType{true, true, size};
  return std::nullopt;
}

NumberType NumberType::commonWith(const NumberType& other) const {
  if (isFloating != other.isFloating) return isFloating ? *this : other;
  if (std::max(size, other.size) < sizeof(int)) return {};
  if (size != other.size) return size > other.size ? *this : other;
  return isSigned ? other : *this;
}

std::string NumberType::spelling() const {
  if (isFloating) return size == sizeof(float) ? "float" : "double";
  if (size == 1) return isSigned ? "signed char" : "unsigned char";
  return std::string(isSigned ? "" : "unsigned ") + (size == sizeof(short) ? "short"
                                                     : size == sizeof(int) ? "int"
                                                                           : "long long");
}

std::string NumberType::vectorOf(Program& program, int lanes) const {
  const std::string name = fmt::format("weft_{}{}x{}",
                                       isFloating ? 'f'
                                       : isSigned ? 'i'
                                                  : 'u',
                                       8 * size, lanes);
  program.declareOnUse(name, fmt::format("#ifndef {0}_DEFINED\n#define {0}_DEFINED\ntypedef {1} {0} "
                                         "__attribute__((vector_size({2}), aligned(1), may_alias));\n#endif",
                                         name, spelling(), size * lanes));
  return name;
}

int vectorBytesOf(const Universe& universe) {
  constexpr int narrowest = 16;
  return narrowest * (universe.macros.contains("__AVX512F__") ? 4
                      : universe.macros.contains("__AVX__")   ? 2
                                                              : 1);
}

}  // namespace weft
