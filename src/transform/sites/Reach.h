#pragma once

#include <vector>

#include "program/Program.h"

namespace weft {

/// The program's definitions of what `use` may call or take the address of. In a template, and for a virtual
/// method, that is every function of the name.
std::vector<const Node*> definitionsNamedBy(Program& program, const Node& use);

/// The definitions that `code` may run, directly or not, in the order in which they are met. A function is
/// among its own only if it is recursive.
std::vector<const Node*> functionsReachedFrom(Program& program, const Node& code);

/// The function that `code` is or lies in, lambdas aside; null if there is none.
const Node* ownerFunctionOf(const Node& code);

/// The declaration at file scope that `node` is or lies in.
const Node& outermostAround(const Node& node);

}  // namespace weft
