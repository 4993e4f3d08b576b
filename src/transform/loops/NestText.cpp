#include "transform/loops/NestText.h"

#include <algorithm>

#include "analysis/Liveness.h"
#include "tree/Tree.h"

namespace weft {
namespace {

/// Whether a pragma tells the compiler something about the code that follows it.
bool directsCompiler(std::string_view pragma) {
  static const std::vector<std::string_view> words = {"omp",   "acc",    "GCC",      "clang",
                                                      "STDC",  "unroll", "nounroll", "unroll_and_jam",
                                                      "ivdep", "simd",   "vector",   "novector"};
  const std::size_t begin =
      pragma.find_first_not_of(" \t(\"", pragma.find("ragma") + std::string_view("ragma").size());
  const std::string_view rest = begin == std::string_view::npos ? "" : pragma.substr(begin);
  return std::ranges::count(words, rest.substr(0, rest.find_first_of(" \t(\""))) > 0;
}

bool liesInStatement(const Nest& nest, Range range) {
  return std::ranges::any_of(nest.statements, [&](const NestStatement& statement) {
    return statement.form == NestStatement::Form::Statements && statement.range().contains(range);
  });
}

void requireNoDirectives(const Nest& nest) {
  const Node& first = *nest.roots.front();
  for (const Node* around = &first; around->kind != Kind::Function && around->parent; around = around->parent)
    for (const std::string_view pragma : pragmasAbove(*around))
      if (directsCompiler(pragma) && !hasWord(pragma, "diagnostic") &&
          (around == &first || hasWord(pragma, "collapse")))
        throw Obstacle("it is governed by " + std::string(pragma),
                       {{around, "the pragma stands above this loop"}});
  for (const Trivia& trivia : first.tree->trivia) {
    if (trivia.kind == Trivia::Kind::Comment || !nest.range().contains(trivia.range)) continue;
    const std::string_view text = first.tree->textOf(trivia.range);
    const bool isHarmless = trivia.kind == Trivia::Kind::Pragma
                                ? !directsCompiler(text)
                                : trivia.kind != Trivia::Kind::Include &&
                                      trivia.kind != Trivia::Kind::OtherDirective &&
                                      liesInStatement(nest, trivia.range);
    if (!isHarmless)
      throw Obstacle(
          "its nest holds the directive " + std::string(text.substr(0, text.find_first_of("\r\n"))),
          {{&first, "the nest begins here"}});
  }
}

}  // namespace

std::vector<std::string_view> pragmasAbove(const Node& statement) {
  const Tree& tree = *statement.tree;
  std::vector<std::string_view> pragmas;
  Offset next = statement.range.begin;
  auto trivia =
      std::ranges::lower_bound(tree.trivia, next, {}, [](const Trivia& one) { return one.range.begin; });
  while (trivia != tree.trivia.begin()) {
    --trivia;
    if (trivia->range.end > next ||
        tree.textOf({trivia->range.end, next}).find_first_not_of(" \t\r\n") != std::string_view::npos)
      break;
    if (trivia->kind == Trivia::Kind::Pragma) pragmas.push_back(tree.textOf(trivia->range));
    // A pragma for OpenMP is often written only where the compiler knows it.
    if (trivia->kind == Trivia::Kind::Skipped)
      if (const std::string_view text = tree.textOf(trivia->range);
          text.find("#pragma") != std::string_view::npos)
        pragmas.push_back(
            text.substr(text.find("#pragma"), text.find('\n', text.find("#pragma")) - text.find("#pragma")));
    next = trivia->range.begin;
  }
  return pragmas;
}

void requireRewritable(const Nest& nest) {
  requireNoDirectives(nest);
  for (const Node* root : nest.roots) {
    if (const Node* entry = entryInto(*root))
      throw Obstacle("control can jump into it", {{entry, "it may be entered here"}});
    for (const Node& node : root->descendants()) {
      if (node.kind == Kind::Label)
        throw Obstacle("its label can't be written twice", {{&node, "the label is here"}});
      if (node.kind == Kind::Variable && node.symbol && node.symbol->storage != Symbol::Storage::Automatic &&
          !node.symbol->type->isConst && !node.is(Flag::Extern))
        throw Obstacle("each copy of its body would have its own '" + node.symbol->name + "'",
                       {{&node, "it is static"}});
    }
  }
}

NestComments commentsOf(const Nest& nest) {
  std::map<Offset, const Node*> begins, ends;
  for (const NestLoop& loop : nest.loops) begins[loop.node->range.begin] = loop.node;
  for (const NestStatement& statement : nest.statements)
    if (statement.form == NestStatement::Form::Statements ||
        statement.form == NestStatement::Form::Declarator)
      begins[statement.range().begin] = ends[statement.range().end] = statement.nodes.front();
  NestComments comments;
  const Tree& tree = *nest.roots.front()->tree;
  for (const Trivia& trivia : tree.trivia) {
    const auto holdsIt = [&](const NestStatement& statement) {
      return statement.range().contains(trivia.range);
    };
    if (!nest.range().contains(trivia.range) || std::ranges::any_of(nest.statements, holdsIt)) continue;
    const auto next = begins.lower_bound(trivia.range.end), later = ends.upper_bound(trivia.range.begin);
    const bool followsOne = later != ends.begin() && trivia.kind == Trivia::Kind::Comment;
    if (followsOne &&
        (next == begins.end() ||
         tree.textOf({std::prev(later)->first, trivia.range.begin}).find('\n') == std::string_view::npos))
      comments.after[std::prev(later)->second].push_back(trivia.range);
    else if (next != begins.end())
      comments.above[next->second].push_back(trivia.range);
  }
  return comments;
}

bool isEditable(const Node& node) {
  return std::ranges::none_of(node.tree->expanded->expansions, [&](const Expansion& expansion) {
    return !expansion.inexact.empty() && expansion.expanded.overlaps(node.range) &&
           !node.range.contains(expansion.expanded);
  });
}

}  // namespace weft
