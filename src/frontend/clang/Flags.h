#pragma once

#include <string>
#include <vector>

#include "tree/Frontend.h"

namespace weft {

/// Those of the user's flags that bear on what the source means, as Clang takes them. Flags that only GCC
/// knows, and those about warnings, linking and output files, are left out.
std::vector<std::string> meaningfulFlags(const CompileCommand& command);

}  // namespace weft
