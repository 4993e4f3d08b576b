#pragma once

#include "program/Program.h"

namespace weft {

/// Keeps GCC and Clang from fusing multiply-adds in the function that `code` is or lies in, and in the
/// functions that `code` calls, since each compiler and each version of a function would fuse other ones.
///
/// It acts when the strategy has ended, and marks only functions that multiply reals, so the rest of the
/// program keeps its bits and its speed. Arithmetic that can't be marked, in a lambda or a system header,
/// makes -ffp-contract=off a flag of the build. Does nothing under -ffp-contract=fast or -ffast-math.
void forbidFusing(Program& program, const Handle& code);
void forbidFusing(Program& program, const Node& code);

}  // namespace weft
