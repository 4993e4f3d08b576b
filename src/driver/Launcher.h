#pragma once

#include <string>
#include <vector>

#include "driver/Weaving.h"

namespace weft {

/// Runs one command of another build system, which starts with the compiler, and returns its exit status.
/// Sources that it compiles are woven, and a link gets what its woven objects need. Any other command, and a
/// build system's probe of the compiler, takes weft's place unchanged.
int launchCompiler(std::vector<std::string> words, WeaveSettings settings);

}  // namespace weft
