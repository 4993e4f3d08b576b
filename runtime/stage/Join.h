#pragma once

#include <llvm/ADT/StringMap.h>

#include "stage/Fragment.h"
#include "stage/Pieces.h"

namespace weft::stage {

inline constexpr const char* entryName = "weft_generated";

/// What generated code takes from the program, by name.
struct Import {
  const volatile void* address = nullptr;
  bool isOptional = false;
};
using Imports = llvm::StringMap<Import>;

/// Writes `function` into `module` as `entryName`, with each hole replaced by a copy of what fills it, and
/// with all that those call. Takes time in proportion to the result. Throws Failure.
Imports joinPieces(const Fragment& function, Pieces& pieces, llvm::Module& module);

}  // namespace weft::stage
