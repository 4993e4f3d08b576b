#pragma once

#include "analysis/Nest.h"

namespace weft {

/// Fills in the coordinates of each index that dependences need, and `leavesRow`.
///
/// isl can't express i * n + j. But if all the values that j takes lie within n of each other, two such
/// indices are equal only if their i and their j are. The parameters for which they don't are left to the
/// guard.
void findCoordinates(Nest& nest);

}  // namespace weft
