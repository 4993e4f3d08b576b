#pragma once

#include "jit/generator/Marks.h"
#include "jit/generator/Passes.h"

namespace weft::jit {

/// Shows that a call leaves alone the memory that its marks read, so that it may be taken as constant.
///
/// Each write that might reach such memory gets its extent computed on entry, and a guard tests that the two
/// don't overlap. If they do, the call counts as a failed guard and runs `fallback` instead. Where an extent
/// can't be known, the memory is simply read as before: such an array loses its mark. Fields that steer
/// loops and addresses, such as a vector's pointer, are read once in the same way, which frees the loops that
/// write bytes for the vectorizer.
///
/// Returns the function that replaces `function`, which is erased.
llvm::Function& fixMemory(llvm::Function& function, llvm::Function& fallback, const Marks& marks,
                          Passes& passes);

}  // namespace weft::jit
