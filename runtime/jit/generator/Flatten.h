#pragma once

#include "jit/generator/Passes.h"

namespace weft::jit {

/// Inlines calls and unrolls loops whose counts are known, so that constants reach everything, until the
/// function would grow too large to compile in a moment.
class Flattener {
public:
  Flattener(llvm::Function& function, Passes& passes);

  /// Each does one level of it, and returns whether it changed anything.
  bool inlineCalls();
  bool unrollLoops();

private:
  llvm::Function& function_;
  Passes& passes_;
  llvm::SmallPtrSet<const llvm::Function*, 8> recursive_;
  unsigned recursiveInlines_ = 0;
};

}  // namespace weft::jit
