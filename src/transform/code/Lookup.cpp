#include "transform/code/Lookup.h"

#include <unordered_map>

#include "base/Encoding.h"
#include "transform/code/Layout.h"

namespace weft {
namespace {

struct NameIndex {
  /// These tell a tree from a later one at the same address.
  std::weak_ptr<const Universe> universe;
  std::weak_ptr<const ExpandedText> text;
  std::unordered_map<std::string_view, std::vector<const Node*>> nodes;
};

const NameIndex& nameIndexOf(const Tree& tree) {
  static thread_local std::unordered_map<const Tree*, NameIndex> indexes;
  const auto known = indexes.find(&tree);
  if (known != indexes.end() && known->second.universe.lock() == tree.universe &&
      known->second.text.lock() == tree.expanded)
    return known->second;
  std::erase_if(indexes, [](const auto& entry) { return entry.second.text.expired(); });
  NameIndex& index = indexes[&tree] = {tree.universe, tree.expanded};
  for (const Node& node : tree.nodes)
    if (const std::string_view name = nameOf(node); !name.empty()) index.nodes[name].push_back(&node);
  return index;
}

/// The first node that begins at or after `offset`, or the end of the nodes.
const Node* firstNodeFrom(const Tree& tree, Offset offset) {
  return std::to_address(std::ranges::lower_bound(tree.root().descendants(), offset, {},
                                                  [](const Node& node) { return node.range.begin; }));
}

}  // namespace

bool isSameSymbol(const Symbol* a, const Symbol* b) {
  return a && b && (a == b || (!a->id.empty() && a->id == b->id));
}

std::string_view nameOf(const Node& node) {
  if (node.isDeclaration()) return node.text;
  const bool canName = node.kind == Kind::Name || node.kind == Kind::Member || node.kind == Kind::Call ||
                       node.kind == Kind::Construct || node.kind == Kind::Goto || node.kind == Kind::Label;
  if (!canName) return {};
  if (node.symbol) return node.symbol->name;
  return node.name.empty() ? node.text : node.tree->textOf(node.name);
}

std::span<const Node* const> nodesNamed(const Tree& tree, std::string_view name) {
  const NameIndex& index = nameIndexOf(tree);
  const auto found = index.nodes.find(name);
  return found == index.nodes.end() ? std::span<const Node* const>() : found->second;
}

std::vector<const Node*> mentionsOf(Program& program, const Node& node) {
  std::vector<const Node*> mentions;
  if (!node.symbol) return mentions;
  const auto collect = [&](std::span<const Node* const> named) {
    for (const Node* each : named)
      if (isSameSymbol(each->symbol, node.symbol)) mentions.push_back(each);
  };
  if (node.symbol->id.empty() || node.symbol->isLocal) {
    // A name such as `i` is everywhere, so look only at the function's part of the index.
    const Node* outermost = &node;
    for (const Node* outer = &node; outer; outer = outer->enclosingCallable()) outermost = outer;
    if (outermost == &node) outermost = &node.tree->root();
    const std::span<const Node* const> named = nodesNamed(*node.tree, nameOf(node));
    collect({std::ranges::lower_bound(named, outermost),
             std::ranges::upper_bound(named, outermost + outermost->descendantCount)});
    return mentions;
  }
  // A parse of a new file may find more headers.
  for (std::size_t i = 0; i < program.files().size(); ++i)
    collect(nodesNamed(program.tree(*program.files()[i]), nameOf(node)));
  return mentions;
}

std::vector<const Node*> declarationsOf(Program& program, const Node& node) {
  std::vector<const Node*> found = mentionsOf(program, node);
  std::erase_if(found, [](const Node* each) { return !each->isDeclaration(); });
  return found;
}

const Node* definitionOf(Program& program, const Node& node) {
  if (node.isDeclaration() && node.is(Flag::Definition)) return &node;
  const Node* found = nullptr;
  // Each of several programs in one project may define the name.
  for (const Node* each : declarationsOf(program, node))
    if (each->is(Flag::Definition) && (!found || each->tree == node.tree)) found = each;
  return found;
}

void refreshMentions(Program& program, const std::string& name) {
  for (std::size_t i = 0; i < program.files().size(); ++i) {
    SourceFile& file = *program.files()[i];
    const Tree& tree = program.tree(file);
    const auto isTouched = [&](const Node* node) {
      return program.isGone(program.handleOf(*node)) ||
             (!node->name.empty() && program.isEdited(tree, node->name));
    };
    const bool isWritten = program.writes(tree, tree.root().range, [&](std::string_view text) {
      return text.find(name) != std::string_view::npos && Code(text).mentions({name});
    });
    if (isWritten ||
        (program.isEdited(tree, tree.root().range) && std::ranges::any_of(nodesNamed(tree, name), isTouched)))
      program.freshTree(file);
  }
}

const Node& nodeAround(const Tree& tree, Range range) {
  const Node* node = firstNodeFrom(tree, range.begin + 1) - 1;
  while (node->parent && !node->range.contains(range)) node = node->parent;
  return *node;
}

const Node* nodeAfter(const Tree& tree, Range range) {
  const Node* next = firstNodeFrom(tree, range.end);
  return tree.root().contains(*next) && next->parent == &nodeAround(tree, range) ? next : nullptr;
}

Range contentsOfFile(const Tree& tree) {
  const std::string_view text = tree.expanded->text;
  Range contents{text.starts_with(byteOrderMark) ? 3U : 0U, static_cast<Offset>(text.size())};
  std::vector<const Trivia*> lines;
  for (const Trivia& each : tree.trivia)
    if (each.kind != Trivia::Kind::Comment) lines.push_back(&each);
  if (lines.size() < 3 || lines[0]->kind != Trivia::Kind::If ||
      lines[1]->kind != Trivia::Kind::OtherDirective || lines.back()->kind != Trivia::Kind::EndIf)
    return contents;
  const Range guarded{static_cast<Offset>(text.find('\n', lines[1]->range.end) + 1),
                      lines.back()->range.begin};
  const std::vector<CodeToken> define = tokensOf(tree.textOf(lines[1]->range).substr(1));
  const Node* last = lastChildOf(tree.root());
  const bool isGuard = define.size() > 1 &&
                       Code(tree.textOf(lines[0]->range).substr(1)).mentions({define[1].text}) &&
                       hasWholeConditionals(tree, guarded) &&
                       (!last || guarded.contains({tree.nodes[1].range.begin, last->range.end}));
  return isGuard ? guarded : contents;
}

bool isJump(const Node& node) { return node.kind >= Kind::Return && node.kind <= Kind::Goto; }

bool isBodyOrBranch(const Node& node) {
  if (node.role == Role::Finally || (node.role == Role::Body && node.parent->kind == Kind::Lambda))
    return true;
  if (!node.isStatement() || (node.role != Role::Body && node.role != Role::Then && node.role != Role::Else))
    return false;
  const Kind owner = node.parent->kind;
  return owner != Kind::Case && owner != Kind::Label && owner != Kind::Switch &&
         owner != Kind::StatementExpression && owner != Kind::OtherExpression;
}

const Node& scopeOf(const Node& declaration) {
  const Node* scope = declaration.parent;
  while (scope->kind == Kind::DeclarationStatement || scope->kind == Kind::Case ||
         scope->kind == Kind::Label || scope->kind == Kind::Enum)
    scope = scope->parent;
  return *scope;
}

}  // namespace weft
