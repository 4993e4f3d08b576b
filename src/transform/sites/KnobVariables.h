#pragma once

#include <string>

#include "program/Program.h"

/// The variables that hold knobs: the program's own, and the thread-local one that a new knob gets.
namespace weft {

struct VariableFacts {
  /// Its name means it at the place asked about.
  bool isInScope = false;
  /// Something but its initializer may set it.
  bool isAssigned = false;
  bool isLocal = false;
  bool isConst = false;
};

VariableFacts factsOfVariable(Program& program, const Handle& variable, const Handle& place);

/// When the strategy has ended, has each function that only reads the thread-local `identifier` read it once,
/// as it is entered. The value then stays the same for the call, also on the other threads of an OpenMP
/// region.
void readOncePerCall(Program& program, const std::string& identifier, const std::string& type);

}  // namespace weft
