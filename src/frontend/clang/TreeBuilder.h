#pragma once

#include <initializer_list>
#include <memory>

#include "frontend/clang/FileTokens.h"
#include "tree/Tree.h"

namespace weft {

using NodeIndex = std::uint32_t;
/// A set of Flag.
using Flags = std::uint32_t;

constexpr Flags bit(Flag flag) { return static_cast<Flags>(flag); }
constexpr Flags bitIf(bool condition, Flag flag) { return condition ? bit(flag) : 0; }

/// Collects one file's nodes, and sees to it that their ranges nest and ascend whatever Clang says.
/// Until `finish`, a node's `range` and `name` count tokens.
class TreeBuilder {
public:
  using TokenKinds = std::initializer_list<clang::tok::TokenKind>;

  TreeBuilder(std::shared_ptr<Tree> tree, FileTokens tokens);

  /// Starts a child of the innermost open node.
  NodeIndex open(Kind kind, Role role, Flags flags = 0);
  /// Widens the node over its children. One without tokens is dropped; one that an #include brings becomes an
  /// opaque leaf. Returns whether it is still there.
  bool close(NodeIndex index);
  std::shared_ptr<const Tree> finish();

  /// Valid until the next node is opened.
  Node& operator[](NodeIndex index) { return nodes_[index]; }
  /// The index that the next node will get.
  NodeIndex next() const { return static_cast<NodeIndex>(nodes_.size()); }
  const FileTokens& tokens() const { return tokens_; }

  void cover(NodeIndex index, clang::SourceLocation at);
  void cover(NodeIndex index, clang::SourceRange range);
  void coverToken(NodeIndex index, TokenIndex token);
  void coverChildren(NodeIndex index);
  /// Of an open node.
  void dropChildrenBefore(NodeIndex index, TokenIndex token);
  /// Sets the node's `name`, and covers it.
  void name(NodeIndex index, clang::SourceRange range);
  /// Takes in the next token if it is of that kind.
  void coverNext(NodeIndex index, clang::tok::TokenKind kind);
  void coverPrevious(NodeIndex index, clang::tok::TokenKind kind);
  /// Takes in what stands before a declaration, back to one of `stops`: attributes, and macros that vanish.
  void coverLeading(NodeIndex index, TokenKinds stops);
  /// The same for those macros alone.
  void coverLeadingBlanks(NodeIndex index);
  /// Takes in what follows a declaration, up to one of `stops` that stands outside brackets.
  void coverTrailing(NodeIndex index, TokenKinds stops);

private:
  bool isAttached(TokenIndex blank) const;
  void orderChildren(NodeIndex index);

  std::shared_ptr<Tree> tree_;
  std::vector<Node>& nodes_;
  FileTokens tokens_;
};

}  // namespace weft
