#pragma once

#include "tree/Bitcode.h"

namespace weft {

/// Cuts each marked function out of its unit's IR, with its callees from this unit and from others.
///
/// A callee goes with it if Clang's code for it means the same as the user's compiler's, and if all that it
/// uses can be had. Otherwise it is called in the program, like the variables, which are never copied unless
/// they are constant.
BitcodeResult emitMarkedFunctions(const BitcodeRequest& request);

}  // namespace weft
