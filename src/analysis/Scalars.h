#pragma once

#include "analysis/Nest.h"

namespace weft {

/// Gives each iteration its own instance of every scalar that carries no value into it or out of it.
void findPrivateVariables(Nest& nest);

/// Marks the accesses of updates that may be done in any order.
void findReductions(Nest& nest);

}  // namespace weft
