#pragma once

#include <string_view>

#include "tree/Node.h"

/// Selects don't see a guarded nest's fallback, so what a strategy writes into the planned loops is written
/// there too.
namespace weft {

class Program;

/// Whether `node` lies in a nest whose guard has been written but not yet parsed.
bool mayHaveUnparsedFallback(const Program& program, const Node& node);

/// What stands for `node` in the fallback: the same statement or expression, or the loop of the same counter.
/// With `asBody`, a loop's body gives that loop's body. Null if there is none, if an earlier copy of `node`
/// has the same, or if `code` names a variable that isn't declared there.
const Node* twinInFallback(const Program& program, const Node& node, bool asBody, std::string_view code);

}  // namespace weft
