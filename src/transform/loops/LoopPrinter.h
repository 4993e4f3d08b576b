#pragma once

#include "transform/loops/StatementPrinter.h"

namespace weft {

/// Wraps the text of a loop so that handles to it go on naming it.
using LoopMarker = std::function<Snippet(const LoopId& id, Snippet text)>;

/// Prints what `body` holds: the declarations of its storage, its loops and its statements.
Statements printBody(Printing& printing, const PlanNode& body, const Surroundings& around,
                     const LoopMarker& mark);

/// Prints loops that lie one inside the other, around the one leaf that `inside` prints.
using LeafPrinter = std::function<Statements(const Surroundings&)>;
Statements printLoopsAround(Printing& printing, const std::vector<const PlanNode*>& loops,
                            const PlanNode& leaf, const Surroundings& around, const LeafPrinter& inside);

}  // namespace weft
