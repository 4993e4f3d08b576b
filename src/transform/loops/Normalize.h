#pragma once

#include "program/Program.h"

namespace weft {

/// Makes a counted loop run from 0 upward in steps of 1.
///
///   for (int i = from; i >= to; i -= 3) f(i);
///
/// becomes
///
///   int i = from;
///   const long long i_first = i, i_trips = i >= to ? (i_first - to) / 3 + 1 : 0;
///   for (long long i_trip = 0; i_trip < i_trips; i_trip++) f(((int)(i_first - 3 * i_trip)));
///
/// Where the counter might wrap around, a guard runs the loop as written. Refuses a loop that is not counted.
/// `loop` goes on naming the new loop; handles into the body survive.
void normalize(Program& program, const Node& loop);

}  // namespace weft
