#pragma once

#include <string_view>

#include "program/Program.h"

/// Puts a tuner's own code around the user's, hidden from later selects. Leading tabs of the text are levels
/// of indentation, which become the file's own.
namespace weft {

/// At file scope, above the declaration that holds `node`.
void scaffoldAbove(Program& program, const Node& node, std::string_view text);
/// Statements that run just before a statement, the statement of an expression, or a function's body.
void scaffoldBefore(Program& program, const Node& node, std::string_view text);
/// First and last in a block or a function's body. What is added later runs earlier.
void scaffoldInside(Program& program, const Node& scope, std::string_view first, std::string_view last);
void scaffoldAround(Program& program, const Node& node, std::string_view before, std::string_view after);

/// Puts braces around a statement and its pragmas, and returns the new block.
Handle enclose(Program& program, const Handle& statement);

/// Keeps compilers from inlining the function.
void keepOutOfLine(Program& program, const Handle& function);

}  // namespace weft
