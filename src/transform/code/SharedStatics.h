#pragma once

#include "program/Program.h"

namespace weft {

/// Plans to move a function's static variables out of it, so that its copies share them.
///
///   int next(void) { static int last; return ++last; }
///
/// becomes
///
///   static int next_last;
///   int next(void) { return ++next_last; }
///
/// One that C++ initializes on first use, or that belongs to a template, a class or an inline function, goes
/// into a function that returns it. A constant that can't move is left for each copy to have its own.
/// Refuses one that depends on the function's other variables or types.
struct SharedStatics {
  /// For the function and for each copy.
  EditPlan inside;
  /// Declares them above the function.
  EditPlan outside;
};
SharedStatics planSharedStatics(Program& program, const Node& function);

/// Makes `__func__` in a copy of `range` go on naming `function`. Refuses `__PRETTY_FUNCTION__`, which
/// compilers spell differently, unless it only serves the message of a failed assertion.
void planKeptName(Program& program, EditPlan& changes, const Node& function, const Node& part);

}  // namespace weft
