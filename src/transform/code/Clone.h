#pragma once

#include <functional>

#include "program/Program.h"

namespace weft {

struct CloneOptions {
  /// Only its own file calls it: it is `static` where that is allowed, and has none of the attributes that
  /// concern the linker or count parameters.
  bool isPrivate = false;
  /// Puts a prototype beside each of the original's. A method's class always gets one.
  bool declare = true;
  bool recurseIntoCopy = true;
  /// Selects don't see it.
  bool hidden = false;
  Side side = Side::After;
  /// Parameters before the original's, such as "const int block", and what recursive calls pass for them.
  std::string leadingParameters;
  std::string leadingArguments;
  /// Adds edits to the copy alone.
  std::function<void(const Node& original, EditPlan& changes)> change;
};

/// Copies a function under a new name, beside its definition. The copy is the same function: it shares the
/// static variables (see SharedStatics.h), keeps `__func__` and `__LINE__`, stays in its class, and calls
/// itself where the original does. It is never virtual.
///
/// Refuses constructors, destructors and conversions. Handles go on naming the original.
Handle cloneFunction(Program& program, const Handle& function, const std::string& name,
                     const CloneOptions& options = {});

/// The text of such a copy, for another file. Refuses a method, or a function with static variables.
std::string cloneText(Program& program, const Handle& function, const std::string& name);

}  // namespace weft
