#pragma once

#include "driver/CompilerArguments.h"
#include "driver/Weaving.h"

namespace weft {

/// Amends the Make rules that a compiler with these arguments has just written, if any: the strategy and its
/// imports become prerequisites, and files that the strategy added, which aren't on disk, cease to be.
void addStrategyToDependencyFiles(const CompilerArguments& arguments, const Weaving& weaving);

}  // namespace weft
