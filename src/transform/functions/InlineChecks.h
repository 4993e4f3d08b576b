#pragma once

#include "program/Program.h"

namespace weft {

/// The function whose body can stand in for `call` and mean the same there. Throws Obstacle if there is none.
const Node& inlinableCalleeOf(Program& program, const Node& call);

}  // namespace weft
