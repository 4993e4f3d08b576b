#pragma once

#include "transform/loops/Printing.h"

/// What the dependences allow the iterations of an innermost loop to do at once. The guard must have shown
/// the areas to be apart.
namespace weft {

/// Whether each statement may run for several iterations before the next does, reading before it writes.
bool canRunInLanes(const Nest& nest, const PlanNode& loop, const Set& context);

/// Asks for the mark on each innermost loop in `node` that can have it. Says whether there is one.
bool markIndependentIn(const Nest& nest, PlanNode& node);

/// The line above `loop` that lets the compiler vectorize it with no test for overlap; empty unless the plan
/// asks for one and no iteration touches what another writes.
std::string independenceMark(Printing& printing, const PlanNode& loop, const Set& context);

}  // namespace weft
