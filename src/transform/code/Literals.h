#pragma once

#include <optional>
#include <string>

#include "tree/Tree.h"

namespace weft {

/// Holds every value of every integer type that recipes compute with.
using WideInt = __int128;

/// An integer, boolean or enum of at most 64 bits.
bool isWholeNumber(const Type* type);
WideInt lowestOf(const Type& type);
WideInt highestOf(const Type& type);
/// What `value` becomes when it is converted to `type`.
WideInt convertedTo(const Type& type, WideInt value);
/// The value of a constant expression, after the conversion that its parent applies.
std::optional<WideInt> convertedConstantOf(const Node& expression);

/// An expression of exactly that type and value, which needs no parentheses: `3u`, `(-3)`, `((char)97)`.
std::string literalOf(const Tree& tree, const Type& type, WideInt value);
/// `((type)operand)`, where `operand` needs no parentheses.
std::string castTo(const Type& type, const std::string& operand);
bool isSameType(const Type* a, const Type* b);

}  // namespace weft
