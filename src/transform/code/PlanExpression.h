#pragma once

#include "transform/code/PlanStatement.h"

namespace weft {

/// Plans code that runs just before or after `expression`, keeping its type, its value category and the
/// lifetime of its temporaries. Where the expression is all that its statement does, the code is a statement
/// beside that one. Plans nothing for an expression that never runs.
void planAround(const Insertion& insertion, const Node& expression, Side side);

/// Plans code at every exit of `body`, or on the way out through `body` if that is itself a jump.
void planAtExits(const Insertion& insertion, const Node& body);

/// The operand of the `return` that is all that a constexpr function of C++11 may hold; null elsewhere.
const Node* soleExpressionOf(const Node& node);

}  // namespace weft
