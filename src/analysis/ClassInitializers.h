#pragma once

#include "analysis/Nest.h"

namespace weft {

/// Java initializes a class where it is first used, which a guard or another order would move. So this adds a
/// reach that can't be guarded for each use that may be the first, unless the initializer only stores values.
void findFirstUsesOfClasses(Program& program, Nest& nest);

}  // namespace weft
