#pragma once

#include <string>

#include "text/EditPlan.h"
#include "tree/Tree.h"

namespace weft {

/// Plans that each line which begins inside `range` with the indentation `from` has `to` in its place.
/// Lines inside a comment, a string or a directive stay as they are.
void planReindent(EditPlan& plan, const Tree& tree, Range range, const std::string& from,
                  const std::string& to);

}  // namespace weft
