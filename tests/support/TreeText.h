#pragma once

#include <string>

#include "tree/Tree.h"

namespace weft::test {

/// The node's text with each node in it marked: `Binary[Left:Name[a] + Right:Literal[1]]`.
std::string outline(const Node& node);

/// The first way in which the tree breaks what Tree.h and ExpandedText.h promise, or nothing.
/// `written` is the text that was parsed.
std::string findFault(const Tree& tree, std::string_view written);

}  // namespace weft::test
