#include "transform/code/Declarator.h"

namespace weft {
namespace {

std::size_t indexOfToken(const std::vector<CodeToken>& tokens, Offset offset) {
  return std::ranges::lower_bound(tokens, offset, {},
                                  [](const CodeToken& token) { return token.range.begin; }) -
         tokens.begin();
}

std::size_t skipTemplateHeaders(const std::vector<CodeToken>& tokens, std::size_t at) {
  while (at + 1 < tokens.size() && tokens[at].text == "template" && tokens[at + 1].text == "<")
    at = std::min(closingBracket(tokens, at + 1) + 1, tokens.size());
  return at;
}

}  // namespace

std::vector<CodeToken> headerTokensOf(const Node& declaration) {
  const Node* rest = declaration.child(declaration.kind == Kind::Function ? Role::Body : Role::Init);
  return tokensIn(*declaration.tree,
                  {declaration.range.begin, rest ? rest->range.begin : declaration.range.end});
}

std::size_t skipSpecifiers(const std::vector<CodeToken>& tokens, std::size_t at) {
  for (at = skipTemplateHeaders(tokens, at); at + 1 < tokens.size(); ++at) {
    if (tokens[at].is({"__attribute__", "alignas", "_Alignas", "__declspec"}))
      at = closingBracket(tokens, at + 1);
    else if (tokens[at].text == "[" && tokens[at + 1].text == "[")
      at = closingBracket(tokens, at);
    else if (tokens[at].kind != CodeToken::Kind::Quoted &&
             !tokens[at].is({"static", "extern", "inline", "__inline", "__inline__", "register", "constexpr",
                             "consteval", "constinit", "thread_local", "_Thread_local", "__thread", "virtual",
                             "friend", "explicit", "mutable", "typedef", "_Noreturn", "__extension__"}))
      break;
  }
  return std::min(at, tokens.size());
}

Range templateHeaderOf(const Node& declaration) {
  const std::vector<CodeToken> tokens = headerTokensOf(declaration);
  const std::size_t end = skipTemplateHeaders(tokens, 0);
  return {declaration.range.begin, end == 0 ? declaration.range.begin : tokens[end - 1].range.end};
}

Range qualifierOf(const Node& declaration) {
  const std::vector<CodeToken> tokens =
      tokensIn(*declaration.tree, {declaration.range.begin, declaration.name.begin});
  std::size_t first = tokens.size();
  while (first > 1 && tokens[first - 1].text == "::") {
    std::size_t part = first - 2;
    for (int angles = 0; part > 0 && (angles > 0 || tokens[part].text == ">"); --part)
      angles += (tokens[part].text == ">") - (tokens[part].text == "<");
    first = tokens[part].isWord() && !isKeyword(tokens[part].text) ? part : first - 1;
  }
  return {first < tokens.size() ? tokens[first].range.begin : declaration.name.begin, declaration.name.begin};
}

std::optional<Range> parenthesesOf(const Node& functionOrCall) {
  const Node& node = functionOrCall;
  const Node* callee = node.child(Role::Callee);
  if (node.kind == Kind::Call && !callee) return std::nullopt;
  const Node* body = node.child(Role::Body);
  const std::vector<CodeToken> tokens = tokensIn(
      *node.tree, {callee ? callee->range.end : node.name.end, body ? body->range.begin : node.range.end});
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].is({"<", "["})) i = closingBracket(tokens, i);
    if (i >= tokens.size() || tokens[i].text != "(") continue;
    const std::size_t close = closingBracket(tokens, i);
    if (close < tokens.size()) return Range{tokens[i].range.begin, tokens[close].range.end};
  }
  return std::nullopt;
}

bool isOldStyle(const Node& function) {
  if (function.tree->universe->language != Language::C || !function.child(Role::Body)) return false;
  const std::optional<Range> list = parenthesesOf(function);
  const std::vector<CodeToken> tokens = headerTokensOf(function);
  return list && tokens.back().text == ";" && indexOfToken(tokens, list->end) < tokens.size();
}

bool isMethod(const Node& node) {
  return node.kind == Kind::Function && node.symbol && node.symbol->isMember;
}

bool hasSpecifier(const Node& declaration, std::string_view word) {
  return std::ranges::any_of(headerTokensOf(declaration),
                             [&](const CodeToken& token) { return token.depth == 0 && token.text == word; });
}

bool endsWithValue(const Node& function, std::string_view value) {
  const std::vector<CodeToken> tokens = headerTokensOf(function);
  return tokens.size() > 3 && tokens[tokens.size() - 3].text == "=" &&
         tokens[tokens.size() - 2].text == value;
}

void planTokenRemoval(EditPlan& plan, const Tree& tree, Range token) {
  // The space after a macro's last token is not the macro's.
  const std::size_t next = tree.expanded->text.find_first_not_of(' ', token.end);
  plan.remove({token.begin, next == std::string::npos ? token.end : static_cast<Offset>(next)});
}

std::string prototypeOf(Program& program, const Node& function) {
  const Tree& tree = *function.tree;
  const std::vector<CodeToken> tokens = headerTokensOf(function);
  const std::optional<Range> list = parenthesesOf(function);
  if (list && isOldStyle(function)) return program.textOf(tree, {function.range.begin, list->begin}) + "();";
  std::size_t end = list ? indexOfToken(tokens, list->end) : tokens.size() - 1;
  while (end < tokens.size() && (tokens[end].depth != 0 || !tokens[end].is({":", ";", "="}))) ++end;
  EditPlan changes;
  for (const Node* parameter : function.children(Role::Parameter))
    if (const Node* value = parameter->child(Role::Init))
      changes.remove({tokens[indexOfToken(tokens, value->range.begin) - 2].range.end, parameter->range.end});
  return program.copyOf(tree, {function.range.begin, tokens[end - 1].range.end}, changes).flatText() + ";";
}

const Node& topLevelDeclarationOf(const Node& node) {
  const Node* outer = &node;
  while (outer->parent->kind != Kind::File && outer->parent->kind != Kind::Namespace) outer = outer->parent;
  return *outer;
}

}  // namespace weft
