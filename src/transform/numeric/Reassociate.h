#pragma once

#include "program/Program.h"

namespace weft {

/// Spreads each sum or product that a loop accumulates over `lanes` variables, which run side by side.
/// A floating-point result may change in its last bits.
///
///   for (int i = 0; i < n; i++) sum += x[i];
///
/// becomes, for two lanes,
///
///   float sum_lane = -0.0;
///   for (; i + 1LL < n; i += 2) { sum += x[i]; sum_lane += x[i + 1]; }
///   ...
///   sum += sum_lane;
///
/// Refuses a loop with no such variable, and one that may leave early. Handles fare as with `unroll`.
void reassociate(Program& program, const Node& loop, std::int64_t lanes);

}  // namespace weft
