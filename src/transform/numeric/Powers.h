#pragma once

#include "program/Program.h"

namespace weft {

/// Turns `pow` with a whole exponent of at most 16 either way into multiplications. Results may change in
/// their last bits, and errno is no longer set.
///
///   pow(x, 3) + pow(next(), 2)   becomes   (x * x * x) + power_2(next())
///
/// The base is evaluated once: one that is no plain variable goes through a small function. `code` is a call,
/// which is refused if it is no such call, or anything that holds calls. Returns how many it changed; handles
/// to those calls are gone.
unsigned expandPowers(Program& program, const Node& code);

}  // namespace weft
