#pragma once

#include <span>
#include <string>
#include <string_view>

#include "program/Program.h"

namespace weft {

/// A hash of `extra`, of the code with all that it calls, of the types and variables that its files and the
/// project's headers declare, and of the compiler flags. Comments, layout and other functions don't count.
std::string fingerprint(Program& program, std::span<const Node* const> code, std::string_view extra);

}  // namespace weft
