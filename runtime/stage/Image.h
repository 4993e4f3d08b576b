#pragma once

#include "stage/Join.h"

namespace weft::stage {

/// Links an object file into memory of its own, which goes with the outcome's owner. Throws Failure.
Outcome loadImage(llvm::StringRef object, const Imports& imports);

}  // namespace weft::stage
