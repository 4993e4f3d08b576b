#pragma once

#include <string>
#include <vector>

#include "program/Program.h"

namespace weft {

/// A parameter of a function, or a global variable that it reads, and a value for it.
struct Binding {
  std::string name;
  double value;
};
using Bindings = std::vector<Binding>;

/// Gives a function a simplified copy of its body for each set of values, and a test that picks it.
///
///   int scale(int v, int k) { if (k == 1) return v; return v * k; }
///
/// becomes, for k = 3,
///
///   int scale(int v, int k) { if (k == 3) { return v * 3; } else { if (k == 1) return v; return v * k; } }
///
/// Refuses a variable that may change during the call, and a body with a static variable.
/// Returns the copies. Handles into the body go on naming the code for all other values.
std::vector<Handle> versionFunction(Program& program, const Node& function,
                                    const std::vector<Bindings>& versions);

/// The same for one set of values. Where every call provably passes them, there is no test and no second
/// body. Returns the simplified body.
Handle bindConstants(Program& program, const Node& function, const Bindings& bindings);

}  // namespace weft
