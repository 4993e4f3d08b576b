#pragma once

#include <string>

#include "driver/WovenTree.h"

namespace weft {

/// A unified diff from the user's files to the woven ones, for `patch -p1` or `git apply` in the tree's root.
/// After each hunk's `@@` stand the strategy lines that made it, each with the woven lines that it changed.
std::string patchOf(const Program& program, const WovenTree& tree);

}  // namespace weft
