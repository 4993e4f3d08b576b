#pragma once

#include <vector>

#include "text/EditPlan.h"
#include "text/MacroMap.h"

namespace weft {

/// The invocations that must give way to their expansions for `edit` to be written. An edit beside an
/// invocation needs none, nor does one inside a kept argument that leaves it one argument.
std::vector<const Expansion*> expansionsOpenedBy(const Edit& edit, const MacroMap& macros);

/// The invocations of which `range` takes only a part, so that its text is that of their expansions.
std::vector<const Expansion*> expansionsCutBy(Range range, const MacroMap& macros);

}  // namespace weft
