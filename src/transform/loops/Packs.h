#pragma once

#include "transform/loops/StatementPrinter.h"

/// Prints the packs of a plan. A pack only holds values ahead of their use, so it needs no legality check
/// beyond this: nothing that the operand reads is written between the filling and the use.
namespace weft {

/// A cache line, in bytes.
constexpr int packAlignment = 64;

/// The variables of the plan that a part of a statement depends on.
VariableNames variablesOfOperand(const Nest& nest, const PlanNode& leaf, const Node& operand);

/// Gives a buffer to each pack under `root` that is sure to hold the right values, and drops the others.
void placePacks(Printing& printing, PlanNode& root);

/// Fills the buffers of `loop`, and enters them in `printing.filled`.
Statements fillPacks(Printing& printing, const PlanNode& loop, const Surroundings& around);

}  // namespace weft
