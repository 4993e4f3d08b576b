#pragma once

#include "program/Program.h"

namespace weft {

/// Takes the first `count` iterations out of a loop or, if `count` is negative, the last.
///
///   for (int i = 0; i < n; i++) f(i);
///
/// becomes
///
///   if (0 < n) f(0);
///   for (int i = 1; i < n; i++) f(i);
///
/// Each runs only if the loop would have run it. Refuses what `unroll` does and, from the end, a loop that is
/// not counted. `loop` goes on naming the loop that remains; handles into the body survive.
void peel(Program& program, const Node& loop, std::int64_t count);

}  // namespace weft
