#pragma once

#include "tree/Bitcode.h"

namespace weft {

/// The bitcode of each instantiation of a quote in the unit, and of the pieces of weft/stage.hpp that it
/// uses.
///
/// Each is a function `weft_piece` that makes all of its calls of `weft_mark_hole` itself. In every function,
/// only a phi uses a value that a later block defines. Instantiations that come to the same code have the
/// same bytes.
BitcodeResult emitQuotePieces(const ParseRequest& unit);

}  // namespace weft
