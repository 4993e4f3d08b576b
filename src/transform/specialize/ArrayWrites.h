#pragma once

#include "program/Program.h"

namespace weft {

/// Where `function`, or a callee that it hands the array to, writes an element of the array that the
/// expression `array` names, or resizes it. Null if that is nowhere plain to see.
const Node* findArrayWrite(Program& program, const Node& function, const std::string& array);

}  // namespace weft
