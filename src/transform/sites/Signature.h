#pragma once

#include <string>
#include <vector>

#include "tree/Tree.h"

/// What the header of a function says that its tree doesn't.
namespace weft {

/// The function's own template parameters, as arguments: "T", "Ts...". One with no name is empty.
std::vector<std::string> templateParametersOf(const Node& function);

/// "<T, N>", as far as the parameters can be named; empty if none can.
std::string templateArgumentsOf(const Node& function);

/// The type of the function that `node` declares, names or calls; null if that depends on a template.
const Type* functionTypeOf(const Node& node);

/// Whether one can be called wherever the other is. Templates only need as many parameters.
bool haveSameSignature(const Node& a, const Node& b);

/// Such as "int (const float *, int)".
std::string describeSignature(const Node& node);

/// The name that reaches the function from anywhere in its file.
std::string pathOf(const Symbol& function);

}  // namespace weft
