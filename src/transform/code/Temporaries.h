#pragma once

#include "program/Program.h"

/// What a C++ program could notice if inserted code moved an object once more, or ended a temporary early.
namespace weft {

/// Trivial, or standard strings and containers of numbers: nothing shows when such an object ends.
bool isInert(const Type* type);
/// Whether its full expression evaluates nothing after it that could tell when its temporaries end.
bool isEvaluatedLast(const Node& expression);
/// Whether its temporaries are all inert.
bool hasOnlyInertTemporaries(const Node& expression);
/// Whether moving an object of that type, and destroying what is left, runs none of the program's own code.
bool movesUnseen(Program& program, const Tree& tree, const Type& type);

}  // namespace weft
