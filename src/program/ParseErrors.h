#pragma once

#include <vector>

#include "base/Diagnostic.h"
#include "program/Program.h"

namespace weft {

/// The first of a parse's errors, at the user's line or, if edits are to blame, at the strategy's.
/// `lastCause` is the latest action that edited anything, or 0.
Error explainParseErrors(const Program& program, const CompileCommand& command, const ParseResult& result,
                         CauseId lastCause);

}  // namespace weft
