#pragma once

#include <vector>

#include "tree/Node.h"

/// Where control goes, and where a local variable's value still matters. Doubt counts as "it does".
namespace weft {

/// The variable or parameter that `expression` names, parentheses aside; null for anything else.
const Symbol* variableOf(const Node& expression);
bool mentions(const Node& code, const Symbol& symbol);
/// Whether code that has not been parsed holds that identifier or keyword.
bool hasWord(std::string_view text, std::string_view word);
/// Whether `symbol` is declared inside `code`.
bool declares(const Node& code, const Symbol& symbol);
/// Whether the address made at `expression` only binds a call's const reference, as in std::min(i, n).
bool isLentAsConstant(const Node& expression);

/// Whether anything but its name, in the function around `place`, can reach the variable: it is global,
/// static, volatile or a reference, its address is taken, or a lambda uses it.
bool escapes(const Symbol& variable, const Node& place);
/// Whether `code` may read the value that the variable had when `code` began.
bool readsIncomingValue(const Node& code, const Symbol& variable);
/// Whether `code` surely assigns to the variable before it reads it.
bool overwrites(const Node& code, const Symbol& variable);
/// Whether the value that the variable has when `statement` ends may be read.
bool isLiveAfter(const Node& statement, const Symbol& variable);

/// The loop or switch that a break or continue belongs to.
const Node* targetOf(const Node& jump);
/// The node's kind; but Break or Continue for Java's with a label, whose targets are the label and the loop.
Kind jumpKindOf(const Node& jump);
/// The break, continue, goto, return and throw nodes that leave `code`.
std::vector<const Node*> jumpsOutOf(const Node& code);
/// A label or case inside `code` that control may enter from outside, or null.
const Node* entryInto(const Node& code);

}  // namespace weft
