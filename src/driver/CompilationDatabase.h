#pragma once

#include <string>
#include <vector>

#include "driver/Project.h"

namespace weft {

/// The units of `place`, which is a compile_commands.json or the folder of one. Headers that are precompiled
/// are left out. Throws Error at the line of a mistake in the JSON, or naming the entry that is incomplete.
std::vector<BuildUnit> readCompilationDatabase(const std::string& place);

}  // namespace weft
