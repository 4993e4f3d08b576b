#pragma once

#include <map>
#include <string>

#include "program/Program.h"
#include "transform/functions/Evaluate.h"

namespace weft {

/// What some variables hold for as long as a body runs.
struct Constants {
  KnownValues whole;
  /// Floating-point values are only written in, as these literals; the compiler does their arithmetic.
  std::map<const Symbol*, std::string> real;
};

/// Plans `body` with the constants put in, carried on through the variables that they decide, and with the
/// operations, branches and loops that they decide removed.
///
/// The variables keep their values, so any one step can be left out; it is where a macro can't be expanded.
EditPlan planSimplified(Program& program, const Node& body, Constants constants);

}  // namespace weft
