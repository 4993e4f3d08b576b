#pragma once

#include "program/Program.h"

namespace weft {

/// Gives a loop a twin that runs in its place where `condition` holds, so that each can be changed by itself.
///
///   if (n % 4 == 0) { LOOP } else { LOOP }
///
/// Refuses a condition that assigns, and a loop with a static variable or one that is jumped into.
/// Returns the twin; `loop` and the handles into it go on naming the loop for all other cases.
Handle versionLoop(Program& program, const Node& loop, const std::string& condition);

}  // namespace weft
