#include "frontend/clang/TreeBuilder.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <limits>

namespace weft {
namespace {

constexpr Range noTokens{std::numeric_limits<Offset>::max(), 0};

/// 1 for an opening parenthesis or square bracket, -1 for a closing one.
int bracketStep(clang::tok::TokenKind kind) {
  if (kind == clang::tok::l_paren || kind == clang::tok::l_square) return 1;
  return kind == clang::tok::r_paren || kind == clang::tok::r_square ? -1 : 0;
}

void widen(Range& range, Range part) {
  range = {std::min(range.begin, part.begin), std::max(range.end, part.end)};
}

}  // namespace

TreeBuilder::TreeBuilder(std::shared_ptr<Tree> tree, FileTokens tokens)
    : tree_(std::move(tree)), nodes_(tree_->nodes), tokens_(std::move(tokens)) {
  nodes_.reserve(tokens_.size() + 1);
  open(Kind::File, Role::None);
}

NodeIndex TreeBuilder::open(Kind kind, Role role, Flags flags) {
  nodes_.push_back({.kind = kind, .role = role, .flags = flags, .range = noTokens, .tree = tree_.get()});
  return next() - 1;
}

void TreeBuilder::coverToken(NodeIndex index, TokenIndex token) {
  widen(nodes_[index].range, {token, token + 1});
}

void TreeBuilder::cover(NodeIndex index, clang::SourceLocation at) {
  if (const auto token = tokens_.find(at)) coverToken(index, *token);
}

void TreeBuilder::cover(NodeIndex index, clang::SourceRange range) {
  cover(index, range.getBegin());
  if (range.getEnd() != range.getBegin()) cover(index, range.getEnd());
}

void TreeBuilder::name(NodeIndex index, clang::SourceRange range) {
  const auto first = tokens_.find(range.getBegin());
  if (!first) return;
  const TokenIndex last =
      range.getEnd() == range.getBegin() ? *first : tokens_.find(range.getEnd()).value_or(*first);
  nodes_[index].name = {*first, std::max(*first, last) + 1};
  widen(nodes_[index].range, nodes_[index].name);
}

void TreeBuilder::coverChildren(NodeIndex index) {
  for (NodeIndex child = index + 1; child < next(); child += nodes_[child].descendantCount + 1)
    widen(nodes_[index].range, nodes_[child].range);
}

void TreeBuilder::dropChildrenBefore(NodeIndex index, TokenIndex token) {
  for (NodeIndex child = index + 1; child < next();) {
    const NodeIndex end = child + nodes_[child].descendantCount + 1;
    if (nodes_[child].range.begin < token)
      nodes_.erase(nodes_.begin() + child, nodes_.begin() + end);
    else
      child = end;
  }
}

void TreeBuilder::coverNext(NodeIndex index, clang::tok::TokenKind kind) {
  if (nodes_[index].range == noTokens) return;
  TokenIndex token = nodes_[index].range.end;
  while (token < tokens_.size() && tokens_[token].kind == FileTokens::blank) ++token;
  if (token < tokens_.size() && tokens_[token].kind == kind) coverToken(index, token);
}

void TreeBuilder::coverPrevious(NodeIndex index, clang::tok::TokenKind kind) {
  const Range range = nodes_[index].range;
  if (range != noTokens && range.begin > 0 && tokens_[range.begin - 1].kind == kind)
    coverToken(index, range.begin - 1);
}

/// Tells `API int f();` from a macro such as `BEGIN_DECLS` that stands apart.
bool TreeBuilder::isAttached(TokenIndex blank) const {
  const std::string_view gap = tree_->textOf({tokens_[blank].range.end, tokens_[blank + 1].range.begin});
  return gap.find_first_not_of(" \t\r\n") == std::string_view::npos && std::ranges::count(gap, '\n') <= 1;
}

void TreeBuilder::coverLeading(NodeIndex index, TokenKinds stops) {
  if (nodes_[index].range == noTokens || tokens_[nodes_[index].range.begin].kind == FileTokens::include)
    return;
  int depth = 0;
  for (TokenIndex token = nodes_[index].range.begin; token-- > 0;) {
    const clang::tok::TokenKind kind = tokens_[token].kind;
    if (kind == FileTokens::include || (depth == 0 && llvm::is_contained(stops, kind))) return;
    depth -= bracketStep(kind);
    if (depth < 0) return;
    const bool isApart =
        kind == FileTokens::blank && (token + 1 != nodes_[index].range.begin || !isAttached(token));
    if (depth == 0 && !isApart) coverToken(index, token);
  }
}

void TreeBuilder::coverLeadingBlanks(NodeIndex index) {
  if (nodes_[index].range == noTokens) return;
  for (Offset& first = nodes_[index].range.begin;
       first > 0 && tokens_[first - 1].kind == FileTokens::blank && isAttached(first - 1);)
    --first;
}

void TreeBuilder::coverTrailing(NodeIndex index, TokenKinds stops) {
  if (nodes_[index].range == noTokens || tokens_[nodes_[index].range.end - 1].kind == FileTokens::include)
    return;
  int depth = 0;
  for (TokenIndex token = nodes_[index].range.end; token < tokens_.size(); ++token) {
    const clang::tok::TokenKind kind = tokens_[token].kind;
    if (depth == 0 && llvm::is_contained(stops, kind)) return;
    if (kind == FileTokens::include || kind == clang::tok::semi || kind == clang::tok::l_brace ||
        kind == clang::tok::r_brace)
      return;
    depth = std::max(0, depth + bracketStep(kind));
    coverToken(index, token);
  }
}

/// Sorts the children by place. Of two that overlap the larger stays, and the parent is marked as hiding
/// code.
void TreeBuilder::orderChildren(NodeIndex index) {
  const std::vector<Node> old(nodes_.begin() + index + 1, nodes_.end());
  std::vector<const Node*> children;
  for (std::size_t i = 0; i < old.size(); i += old[i].descendantCount + 1) children.push_back(&old[i]);
  std::ranges::sort(children, {}, [](const Node* child) {
    return std::tuple(child->range.begin, ~child->range.end, child);
  });
  nodes_.resize(index + 1);
  Offset end = 0;
  for (const Node* child : children) {
    if (child->range.begin < end) {
      nodes_[index].flags |= bitIf(!child->isDeclaration(), Flag::HiddenEffects);
      continue;
    }
    nodes_.insert(nodes_.end(), child, child + child->descendantCount + 1);
    end = child->range.end;
  }
}

bool TreeBuilder::close(NodeIndex index) {
  Offset end = 0;
  bool isOrdered = true;
  for (NodeIndex child = index + 1; child < next(); child += nodes_[child].descendantCount + 1) {
    isOrdered &= nodes_[child].range.begin >= end;
    end = nodes_[child].range.end;
    widen(nodes_[index].range, nodes_[child].range);
  }
  if (!isOrdered) orderChildren(index);

  Node& node = nodes_[index];
  if (node.kind != Kind::File && node.range == noTokens) {
    nodes_.resize(index);
    return false;
  }
  if (node.kind != Kind::File && node.range.size() == 1 &&
      tokens_[node.range.begin].kind == FileTokens::include) {
    const Kind opaque = node.isExpression()  ? Kind::OtherExpression
                        : node.isStatement() ? Kind::OtherStatement
                                             : Kind::OtherDeclaration;
    node = {.kind = opaque,
            .role = node.role,
            .range = node.range,
            .tree = node.tree,
            .type = node.type,
            .converted = node.converted};
    nodes_.resize(index + 1);
  }
  node.descendantCount = next() - index - 1;
  return true;
}

std::shared_ptr<const Tree> TreeBuilder::finish() {
  close(0);
  const auto inText = [&](Range tokens) {
    return Range{tokens_[tokens.begin].range.begin, tokens_[tokens.end - 1].range.end};
  };
  nodes_.front().range = {0, static_cast<Offset>(tree_->expanded->text.size())};
  const Node* parent = nodes_.data();
  for (Node& node : llvm::drop_begin(nodes_)) {
    while (!parent->contains(node)) parent = parent->parent;
    node.parent = std::exchange(parent, &node);
    node.flags |= bitIf(tokens_[node.range.begin].isInMacro, Flag::InMacro);
    node.range = inText(node.range);
    node.name = node.name.empty() ? Range{node.range.begin, node.range.begin} : inText(node.name);
    if (node.kind == Kind::Literal) node.text = tree_->textOf(node.range);
  }
  return std::move(tree_);
}

}  // namespace weft
