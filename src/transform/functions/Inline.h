#pragma once

#include "program/Program.h"

namespace weft {

/// Puts the body of the called function in a call's place.
///
///   y = twice(x) + 1;   becomes   y = (x + x) + 1;
///
/// where the body is one `return` and the arguments have no effects. Otherwise the parameters become
/// variables, set once and in order, and `return` a jump: in a block if the call is a statement, or the value
/// of one, and else in a statement expression, so that it runs exactly where the call did.
///
/// Refuses a function with a static variable, variable arguments, a template, a method of another object,
/// class objects by value, a name that means something else at the call, and arguments whose order matters.
/// The call's handle is gone; those of the calls in its arguments survive.
void inlineCall(Program& program, const Node& call);

}  // namespace weft
