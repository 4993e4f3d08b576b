#pragma once

#include <span>
#include <string>
#include <vector>

#include "program/Program.h"

namespace weft {

/// Statements that follow each other in one block, or a single one anywhere.
struct Region {
  /// Throws Error if they are not such statements.
  Region(const Node& first, const Node& last);

  std::span<const Node> nodes() const;
  bool contains(const Node& node) const { return &node >= &first && &node < nodes().data() + nodes().size(); }

  const Node& first;
  const Node& last;
  /// The innermost function or lambda, and the function that it is or lies in.
  const Node& function;
  const Node& host;
  std::vector<const Node*> statements;
  /// With the comments and pragmas above.
  Range range;
};

/// How another function gets at a local variable of a region.
struct Capture {
  enum class Mode {
    Value,
    /// An array, as the address of its first element.
    Decayed,
    Reference,
    /// To a lambda's own copy, which its body can't change.
    ConstReference,
    /// Each use reads `(*name)`.
    Pointer,
    /// The function works on a variable of its own, so that it can stay in a register.
    Copied,
    /// Declared again, with its value, since the code may need it to be a constant.
    Constant,
  };

  const Node* declaration;
  Mode mode;
  /// For Copied: whether a value goes in, and whether one comes back. With neither, nothing is passed.
  bool copiesIn = false;
  bool copiesOut = false;

  const Symbol& variable() const { return *declaration->symbol; }
};

/// The variables that the region shares with the rest of its function, in the order of their declarations:
/// those from outside, and its own that are used after it. Throws Obstacle for one that can't be shared.
std::vector<Capture> capturesOf(const Region& region);

/// Throws Obstacle unless `type` can be written outside the function that `user` is in.
void checkNameable(const Type& type, const Node& user);

}  // namespace weft
