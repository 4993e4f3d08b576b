#pragma once

#include "program/Program.h"
#include "transform/code/Code.h"

namespace weft {

/// Puts `code` in a node's place, with the braces or parentheses that keep it one statement or operand.
/// A call that is a whole statement may be replaced by statements. Handles into the node are gone; its own
/// goes on naming the new code if `keepsHandle`. Returns a handle to that code.
Handle replaceNode(Program& program, const Node& node, const Code& code, bool keepsHandle = false);
/// Replaces what a block, body or file holds.
Handle replaceContents(Program& program, const Node& body, const Code& code);
/// Removes a node, with its line if nothing else is on it. A branch becomes `{}`, and an item of a list takes
/// its comma along. Refuses an operand.
void detachNode(Program& program, const Node& node);
/// The same for a comment or directive.
Handle replaceLine(Program& program, const Tree& tree, Range range, const Code& code,
                   bool keepsHandle = false);
/// Removes a comment or directive.
void detachLine(Program& program, const Tree& tree, Range range);
/// The edit that removes a statement or declaration.
void planRemoval(EditPlan& plan, const Node& node);

}  // namespace weft
