#include "support/TreeText.h"

#include <algorithm>
#include <array>

namespace weft::test {
namespace {

constexpr std::array kindNames{"File",
                               "Function",
                               "Parameter",
                               "Variable",
                               "Field",
                               "Record",
                               "Enum",
                               "Enumerator",
                               "Alias",
                               "Namespace",
                               "OtherDeclaration",
                               "Block",
                               "ExpressionStatement",
                               "DeclarationStatement",
                               "If",
                               "For",
                               "ForEach",
                               "While",
                               "DoWhile",
                               "Switch",
                               "Case",
                               "Label",
                               "Return",
                               "Break",
                               "Continue",
                               "Goto",
                               "Try",
                               "Catch",
                               "Empty",
                               "OtherStatement",
                               "Literal",
                               "Name",
                               "This",
                               "Member",
                               "ArrayAccess",
                               "Call",
                               "Construct",
                               "Unary",
                               "Binary",
                               "Conditional",
                               "Cast",
                               "Paren",
                               "InitList",
                               "SizeOf",
                               "New",
                               "Delete",
                               "Throw",
                               "Lambda",
                               "StatementExpression",
                               "OtherExpression"};
static_assert(kindNames.size() == static_cast<std::size_t>(Kind::OtherExpression) + 1);

constexpr std::array roleNames{"",       "Parameter:", "Initializer:", "Body:",     "Init:",    "Condition:",
                               "Step:",  "Then:",      "Else:",        "Variable:", "Operand:", "Left:",
                               "Right:", "Base:",      "Subscript:",   "Callee:",   "Argument:"};
static_assert(roleNames.size() == static_cast<std::size_t>(Role::Argument) + 1);

bool hasBalancedBrackets(std::string_view text) {
  const bool mayHideBrackets = text.find_first_of("\"'/#") != std::string_view::npos;
  return mayHideBrackets || (std::ranges::count(text, '(') == std::ranges::count(text, ')') &&
                             std::ranges::count(text, '[') == std::ranges::count(text, ']') &&
                             std::ranges::count(text, '{') == std::ranges::count(text, '}'));
}

const char* faultOf(const Node& node) {
  const std::string_view text = node.tree->textOf(node.range);
  Offset end = node.range.begin;
  for (const Node& child : node.children()) {
    if (child.parent != &node) return "a child has another parent";
    if (child.range.begin < end || child.range.end > node.range.end)
      return "its children don't ascend within it";
    end = child.range.end;
  }
  if (node.kind == Kind::File) return nullptr;
  if (node.range.empty()) return "it is empty";
  if (!node.range.contains(node.name)) return "its name lies outside it";
  if (node.isExpression() && !(node.type && node.converted)) return "it has no type";
  if (text.size() < 400 && !hasBalancedBrackets(text)) return "its brackets don't match";
  if (node.isStatement() && text.back() != ';' && text.back() != '}' && text.back() != ':' &&
      text.find('#') == std::string_view::npos)
    return "it doesn't end as a statement does";
  return nullptr;
}

/// Checks that `expanded` reads as `written` but for the expansions from `next` on, and moves `next` past
/// them.
bool agrees(const ExpandedText& text, std::string_view source, Range written, Range expanded,
            std::size_t& next) {
  const auto sameUpTo = [&](Offset writtenEnd, Offset expandedEnd) {
    return source.substr(written.begin, writtenEnd - written.begin) ==
           std::string_view(text.text).substr(expanded.begin, expandedEnd - expanded.begin);
  };
  while (next < text.expansions.size() && text.expansions[next].expanded.begin < expanded.end) {
    const Expansion& expansion = text.expansions[next++];
    if (!written.contains(expansion.written) || !expanded.contains(expansion.expanded) ||
        expansion.expanded.empty() || !sameUpTo(expansion.written.begin, expansion.expanded.begin))
      return false;
    for (const MacroArgument& argument : expansion.arguments)
      if (!expansion.written.contains(argument.written) || !expansion.expanded.contains(argument.expanded) ||
          !agrees(text, source, argument.written, argument.expanded, next))
        return false;
    written.begin = expansion.written.end;
    expanded.begin = expansion.expanded.end;
  }
  return sameUpTo(written.end, expanded.end);
}

}  // namespace

std::string outline(const Node& node) {
  std::string text = std::string(kindNames.at(static_cast<std::size_t>(node.kind))) + "[";
  Offset done = node.range.begin;
  for (const Node& child : node.children()) {
    text += node.tree->textOf({done, child.range.begin});
    text += roleNames.at(static_cast<std::size_t>(child.role)) + outline(child);
    done = child.range.end;
  }
  return text + std::string(node.tree->textOf({done, node.range.end})) + "]";
}

std::string findFault(const Tree& tree, std::string_view written) {
  for (const Node& node : tree.nodes)
    if (const char* fault = faultOf(node))
      return std::string(kindNames.at(static_cast<std::size_t>(node.kind))) + " '" +
             std::string(tree.textOf(node.range).substr(0, 200)) + "': " + fault;
  const auto isMisplaced = [](const Trivia& one, const Trivia& next) {
    return one.range.end > next.range.begin;
  };
  if (std::ranges::adjacent_find(tree.trivia, isMisplaced) != tree.trivia.end())
    return "the trivia don't ascend";
  std::size_t next = 0;
  if (!agrees(*tree.expanded, written, {0, static_cast<Offset>(written.size())}, tree.root().range, next))
    return "the texts differ near expansion " + std::to_string(next);
  return {};
}

}  // namespace weft::test
