#pragma once

#include "model/Subject.h"

/// Types that a strategy makes up, which no parse has seen.
namespace weft::model {

/// Understands built-in types, qualifiers, pointers, references and arrays; any other name is kept as text.
TypeRef literalType(std::string_view spelling);
TypeRef pointerTo(const TypeRef& pointee);
/// An empty `length` gives an array of unknown length.
TypeRef arrayOf(const TypeRef& element, const std::string& length);
TypeRef constOf(const TypeRef& type);
TypeRef functionTypeOf(const TypeRef& result, const std::vector<TypeRef>& parameters);

}  // namespace weft::model
