#pragma once

#include <string>
#include <vector>

#include "program/Program.h"

/// Holds something open, through a variable with a cleanup, for exactly as long as a stretch of code runs.
///
/// A function, or a statement with a scope of its own, gets the variable in that scope. Braces around other
/// statements would end the lives of their declarations and compound literals, and no jump may pass a
/// variable with a cleanup. So there it is declared, closed, first in the enclosing block:
///
///   { SCOPE(s) = 0; ... s = begin(); int n = read(); if (!n) { end(&s); goto out; } ... end(&s); ... }
///
/// Handles survive.
namespace weft {

struct StretchCode {
  /// It is 0 while closed.
  std::string variable;
  /// Its declarations.
  std::string opened, closed;
  /// Statements. `end` does nothing if it is closed. Without them, a stretch that needs them is refused.
  std::string begin, end;
};

/// From `first` through `last`, statements of one block; or one function or expression, given twice.
void guardStretch(Program& program, const Node& first, const Node& last, const StretchCode& code);

/// The statements or declarations between two comments. Throws Error at `end` unless they are whole ones of
/// one block, class or file.
std::vector<const Node*> nodesBetween(const Program& program, const Tree& tree, Range begin, Range end);

}  // namespace weft
