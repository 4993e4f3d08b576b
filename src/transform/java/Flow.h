#pragma once

#include "transform/code/Code.h"
#include "tree/Tree.h"

/// Java rejects a statement that can't be reached, by the rules of section 14.22 of its specification.
namespace weft::java {

/// Whether control can run off the statement's end, by those rules.
bool canCompleteNormally(const Node& statement);
/// `code`, made to count as able to complete, so that what follows it still compiles: `if (true) return;`.
Code fallingThrough(const Code& code);
/// The statement `this(...);` or `super(...);` among those of `block`; null if it has none.
const Node* constructorCallIn(const Node& block);
/// The switch statement or expression that a case belongs to.
const Node& switchOf(const Node& label);
bool isSwitch(const Node& node);

}  // namespace weft::java
