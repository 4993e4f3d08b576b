#pragma once

#include "program/Program.h"

namespace weft {

/// Makes `double` literals `float` where they alone make a `float` computation one in `double`. Results may
/// change in their last bits.
///
///   y = x * 0.5 + PI;   becomes   y = x * 0.5f + (float)PI;
///
/// Leaves a computation that has a `double` of the program in it, or whose type picks an overload, and
/// literals beyond the range of `float`. Returns how many it changed. All handles survive.
unsigned useFloatLiterals(Program& program, const Node& code);

}  // namespace weft
