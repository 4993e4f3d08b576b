#pragma once

#include "program/Program.h"

/// What a C++ program could notice if inserted code moved an object once more, or ended a temporary early.
namespace weft {

/// Whether its full expression evaluates nothing after it that could tell when its temporaries end.
bool isEvaluatedLast(const Node& expression);
/// Whether its temporaries hold nothing but values and memory, and so have no destructor with effects.
bool hasOnlyInertTemporaries(const Node& expression);
/// Whether moving an object of that type, and destroying what is left, runs none of the program's own code.
bool movesUnseen(Program& program, const Tree& tree, const Type& type);

}  // namespace weft
