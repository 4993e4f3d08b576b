#pragma once

#include "program/Program.h"
#include "transform/code/Code.h"

namespace weft::java {

/// `code` with Unicode escapes where the file's encoding is not the strategy's. Other languages' stays as it
/// is.
Code inEncodingOf(const Program& program, const Tree& tree, const Code& code);

enum class Placing { Before, After, AtStart, AtEnd };

/// The same for code that goes at `node`. In C one insertion's variable hides that of another; Java forbids
/// that, so the second gets another name, here and in later code within its reach.
Code fittedAt(Program& program, const Node& node, Placing placing, const Code& code);

}  // namespace weft::java
