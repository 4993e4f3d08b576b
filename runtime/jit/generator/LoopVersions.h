#pragma once

#include "jit/generator/Passes.h"

namespace weft::jit {

/// Gives innermost loops a fast version behind a test made just before them, with the loop as it was beside
/// it.
///
/// The test shows either that no assertion or bounds check in the loop will fail, or that the arrays that it
/// writes overlap no others, which is passed on as noalias. After unrolling, that lets a sum kept in memory
/// stay in a register and the loop around it be vectorized. Returns whether anything changed; a loop that has
/// lost its checks may then be ready for more.
bool versionLoops(llvm::Function& function, Passes& passes);

}  // namespace weft::jit
