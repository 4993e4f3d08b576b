#pragma once

#include "transform/loops/Printing.h"

/// The parts of a printed nest that concern its threads.
///
/// OpenMP's own `if` clause still calls the runtime and an outlined body, which costs a tiny nest many times
/// its work. So the choice is a plain `if`, with a serial copy of the loop as the alternative.
namespace weft {

/// A condition under which threads pay for this parallel loop; empty if they always do.
std::string threadsPay(const Printing& printing, const PlanNode& loop, const Set& context);

/// The same for the start of a guard, if one parallel loop is all that the plan changes: small runs then go
/// to the fallback without paying for the other tests. Else empty.
std::string threadsPayInNest(const Printing& printing, const Set& context);

/// The clauses for the size of the team and the schedule, each after a space.
std::string threadClauses(const Printing& printing, const PlanNode& loop, const Set& context);

}  // namespace weft
