#pragma once

#include <string>
#include <vector>

#include "text/Range.h"

namespace weft {

/// A macro's argument that comes out exactly once, neither quoted nor pasted. Its text is kept as written.
struct MacroArgument {
  Range written;
  Range expanded;
};

/// One macro invocation, and the text that it stands for.
struct Expansion {
  /// The macro's name and arguments.
  Range written;
  /// Never empty: a macro that expands to nothing stands for one space.
  Range expanded;
  /// In the order in which they come out.
  std::vector<MacroArgument> arguments;
  /// Why the expanded text can't take the invocation's place in the file, if it can't.
  std::string inexact;
};

/// A file's text with each macro invocation replaced by what it stands for.
///
///   written:   x = TWICE(a) + NEG(b[ID(i)]);
///   expanded:  x = ( a + a ) + ( - b[i] );
///
/// Every range of a tree or an edit refers to this text, so a node in a macro's body has a range of its own,
/// and ranges nest as the nodes do. All else is byte for byte as written. An invocation inside a kept
/// argument is an expansion of its own. With no macros, as in Java, the two texts are the same.
struct ExpandedText {
  std::string text;
  /// Ordered by where they begin in `text`, the outer of two first.
  std::vector<Expansion> expansions;
};

}  // namespace weft
