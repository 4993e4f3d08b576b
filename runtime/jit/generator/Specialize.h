#pragma once

#include <string>
#include <vector>

#include "jit/generator/Passes.h"

namespace weft::jit {

/// Binds `values` to the marks of the module's marked function and optimizes it for this processor. The
/// module is left with one external function, which takes the same arguments.
void specialize(llvm::Module& module, const std::vector<std::string>& values, Passes& passes);

}  // namespace weft::jit
