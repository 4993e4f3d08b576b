#pragma once

#include "jit/generator/Passes.h"

namespace weft::jit {

/// Gives a counter of its own to each loop over a window of fixed length that starts anywhere:
///
///   for (k = i - 5; k <= i + 5; ++k)   becomes   if (i - 5 <= i + 5) for (n = 0, k = i - 5; n < 11; ++n,
///   ++k)
///
/// LLVM doesn't see that the first has a constant count. Loops must still have their test at the top.
void countWindows(llvm::Function& function, Passes& passes);

}  // namespace weft::jit
