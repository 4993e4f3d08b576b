#pragma once

#include <string>

#include "program/Program.h"

namespace weft {

/// For each loop nest of a file: its dependences, what a guard would test, which recipes are legal, and why
/// the others aren't. With `function`, only for the nests in functions of that name.
std::string explainNests(Program& program, SourceFile& file, const std::string& function = {});

}  // namespace weft
