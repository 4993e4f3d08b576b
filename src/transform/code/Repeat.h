#pragma once

#include "program/Program.h"

/// For recipes that write some statements a second time.
namespace weft {

/// Throws Obstacle if a copy of `code` would not act as `code` does: it has a static variable or is jumped
/// into.
void checkRepeatable(const Node& code);

/// Throws Obstacle if the code depends on whose stack frame it runs in: alloca, setjmp, va_start.
void checkOwnsNoFrame(std::span<const Node> code);

/// Whether a pragma in `code` names the symbol, which is then used where no node shows it.
bool hasPragmaNaming(const Node& code, const Symbol& symbol);

/// Throws Obstacle if an expression that a strategy gives a recipe assigns or increments.
void checkAssignsNothing(const std::string& expression);

/// Throws Obstacle if the language allows no `goto` at `code`.
void checkMayUseGoto(const Node& code);

/// A compound literal of C that a pointer is made to, or null. It ends with the block around it.
const Node* addressedLiteralIn(std::span<const Node> code);

/// Gives each label in `code` a new name, so that a copy can share a function with the original.
void planNewLabels(Program& program, EditPlan& changes, const Node& code);

/// A copy of `range`, which begins at indentation `from`, for a place with indentation `to`.
Snippet indentedCopy(Program& program, const Tree& tree, Range range, const std::string& to,
                     EditPlan changes = {});

/// The text of an expression, in parentheses unless it needs none as an operand.
Snippet operandCopy(Program& program, const Node& expression, const EditPlan& changes = {});
bool needsNoParentheses(const Node& expression);

}  // namespace weft
