#pragma once

#include "transform/loops/Printing.h"

namespace weft {

/// The elements that one innermost loop keeps in variables.
///
/// This is how the compiler learns what the guard has proved. GCC and Clang ignore `restrict` on a local
/// pointer, but what they would do with it, they can do with variables.
struct Registers {
  /// Around the loop, which must run at least once if there are any.
  Statements before;
  Statements after;
  /// Around each iteration.
  Statements atStart;
  Statements atEnd;
  /// For each statement of the body, the nodes that a variable stands for.
  std::map<const PlanNode*, std::map<const Node*, std::string>> replacements;
  /// The same for array accesses whose row a variable holds, so that only their last subscript is left.
  std::map<const PlanNode*, std::map<const Node*, std::string>> rows;
};

struct LoopContext {
  /// What holds where the loop begins, given that it runs.
  Set outside;
  /// What holds in each iteration.
  Set inside;
  /// Its variable in the first iteration.
  Affine first;
  /// The counters that are in scope under their own names, where it begins.
  std::set<std::string> counters;
};

/// Finds the elements that stay the same throughout `loop`, those that an iteration updates several times
/// and, if it reuses, those of a sliding window. Each must be touched in every iteration, and by no other
/// access.
Registers findRegisters(Printing& printing, const PlanNode& loop, const LoopContext& context);

}  // namespace weft
