#pragma once

#include "transform/loops/Printing.h"

namespace weft {

/// Decides where each private variable is declared, and fills in `storage` throughout the plan under `root`.
///
/// An instance lives in the innermost body that sees all of its uses in one iteration. Where several
/// instances are alive in that iteration, the scalar is expanded into an array.
void placeStorage(Printing& printing, PlanNode& root);

/// Which element one copy of a statement uses, in the plan's variables.
Polynomial storageIndex(const Storage& storage, const PlanNode& leaf);
/// The variable or element that one copy of a statement uses.
std::string storageText(const Printing& printing, const Storage& storage, const PlanNode& leaf,
                        const Set& context);

}  // namespace weft
