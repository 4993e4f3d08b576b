#pragma once

#include "program/Program.h"

namespace weft {

/// Computes an expression in a new variable just before its statement.
///
///   return f(x) + 1;   becomes   int value = f(x); return value + 1;
///
/// Refuses one that the statement doesn't always evaluate once, one whose turn among the statement's effects
/// matters, and one whose value may refer to its temporaries. The expression's handle names the variable's
/// use. Returns the declaration's statement.
Handle extractToVariable(Program& program, const Handle& expression, const std::string& name);

}  // namespace weft
