#pragma once

#include "weft/stage/abi.hpp"

namespace weft::stage {

/// The bitcode of the instantiation that the program's compiler means by `piece`. Throws Failure.
const Bitcode& bitcodeOf(const Piece& piece);

}  // namespace weft::stage
