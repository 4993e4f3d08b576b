#pragma once

#include "analysis/Nest.h"

namespace weft {

/// The values of a loop's variable at which a test, a minimum or a maximum inside it changes sides.
struct Borders {
  /// The first iteration past a border at the loop's low end, and the first of one at its high end.
  std::vector<Affine> low;
  std::vector<Affine> high;
};

/// The borders that fixed values alone decide. Of those that differ by a constant, it keeps the innermost.
Borders bordersOf(const Nest& nest, int loop);

}  // namespace weft
