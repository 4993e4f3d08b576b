#include "transform/sites/Probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/Spelling.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/sites/JavaSites.h"
#include "transform/sites/Reach.h"
#include "transform/sites/Signature.h"

namespace weft {
namespace {

std::string probeLabel(size_t index) { return fmt::format("\"weft probe {}\"", index); }

/// What would let the text reach out of its parentheses.
std::string faultInShape(const std::string& expression) {
  int depth = 0;
  for (const CodeToken& token : allTokensOf(expression)) {
    if (token.kind == CodeToken::Kind::Directive || token.text.starts_with("//") || token.text == ";" ||
        (token.text == "," && depth == 0 && expression.find('<') == std::string::npos))
      return "it must be one expression";
    depth += token.is({"(", "[", "{"}) - token.is({")", "]", "}"});
    if (depth < 0) break;
  }
  return depth == 0 ? "" : "its brackets don't match";
}

Probed probedAs(const Node& node, const std::shared_ptr<const Tree>& owner = {}) {
  const Type* type = node.kind == Kind::Parameter ? node.symbol->type : node.type;
  const bool isReference =
      node.symbol && node.symbol->type && node.symbol->type->kind == Type::Kind::Reference;
  if (type && type->kind == Type::Kind::Reference) type = type->element;
  return {.node = {owner, owner ? &node : nullptr},
          .type = {node.tree->universe, type},
          .isObject = node.kind == Kind::Parameter || node.is(Flag::LValue) || node.is(Flag::Templated),
          .isCopy = (node.kind == Kind::Parameter || node.kind == Kind::Name) && node.symbol &&
                    node.symbol->kind == Symbol::Kind::Parameter && !isReference,
          .hasEffects = node.isExpression() && std::ranges::any_of(node.subtree(), [](const Node& part) {
                          return part.is(Flag::Written);
                        })};
}

const Node* parameterNamed(const Node& place, const std::string& name) {
  if (place.kind != Kind::Function) return nullptr;
  for (const Node* parameter : place.children(Role::Parameter))
    if (parameter->text == name) return parameter;
  return nullptr;
}

/// For arithmetic such as `k * k + 1` on parameters of one integer type, one of them; else null.
const Node* parameterTyping(const Node& place, const std::string& expression) {
  const Node* first = nullptr;
  bool wantsOperand = true;
  for (const CodeToken& token : tokensOf(expression)) {
    if (token.text == (wantsOperand ? "(" : ")")) continue;
    if (!std::exchange(wantsOperand, !wantsOperand)) {
      if (!token.is({"+", "-", "*", "/", "%"})) return nullptr;
      continue;
    }
    const bool isDecimal =
        token.text.find_first_not_of("0123456789") == std::string_view::npos && token.text[0] != '0';
    if (isDecimal && token.text.size() < 10) continue;
    const Node* parameter = parameterNamed(place, std::string(token.text));
    const Type* type = parameter ? parameter->symbol->type : nullptr;
    if (!type || type->kind != Type::Kind::Integer || type->size < sizeof(int) || type->isVolatile ||
        type->isAtomic)
      return nullptr;
    if (first && first->symbol->type->canonical->unqualified != type->canonical->unqualified) return nullptr;
    first = parameter;
  }
  return wantsOperand ? nullptr : first;
}

/// An expression of the type that `place` returns; empty if there is none.
std::string standInForResult(Program& program, const Node& place) {
  if (isJava(place) && place.kind == Kind::Function) return java::standInFor(functionTypeOf(place)->element);
  if (place.kind == Kind::Call)
    return place.type && place.type->kind == Type::Kind::Void ? "" : "(" + program.textOf(place) + ")";
  const Type* result = place.kind == Kind::Function ? functionTypeOf(place)->element : nullptr;
  if (!result || result->kind == Type::Kind::Void) return {};
  return fmt::format("(*(__typeof__({})*)0)",
                     (result->kind == Type::Kind::Reference ? result->element : result)->spelling);
}

std::string withResultAs(const std::string& expression, const std::string& standIn) {
  std::string text = expression;
  const std::vector<CodeToken> tokens = tokensOf(expression);
  for (size_t at = tokens.size(); at-- > 0 && !standIn.empty();)
    if (tokens[at].text == "result" && (at == 0 || !tokens[at - 1].is({".", "->", "::"})))
      text.replace(tokens[at].range.begin, tokens[at].range.size(), standIn);
  return text;
}

EditPlan planProbes(const Node& place, const std::string& probes) {
  EditPlan plan;
  if (place.isExpression()) return plan.wrap(place.range, "(" + probes + ", ", ")");
  const Node* block = place.kind == Kind::Function ? place.child(Role::Body) : &place;
  if (block->kind == Kind::Try) block = block->child(Role::Body);
  if (block->kind == Kind::Block) return plan.insert(openingOf(*block), Side::After, "\n" + probes + ";\n");
  const Range extent = wholeExtentOf(place);
  return place.parent->kind == Kind::Block ? plan.insert(extent, Side::Before, probes + ";\n")
                                           : plan.wrap(extent, "{" + probes + ";\n", "\n}");
}

std::string adviceOnUnknownName(const Node& place, const std::string& message) {
  const size_t open = message.find('\''), close = message.find('\'', open + 1);
  if (message.find("undeclared") == std::string::npos || close == std::string::npos) return {};
  const std::string typed = message.substr(open + 1, close - open - 1);
  const Node* function = ownerFunctionOf(place);
  std::vector<std::string> known, parameters;
  for (const Node& node : place.tree->nodes) {
    if (node.kind != Kind::Variable && node.kind != Kind::Parameter && node.kind != Kind::Field) continue;
    const bool isOwn = function && function->contains(node);
    if (isOwn && node.text == typed)
      return fmt::format(
          "'{}' is a local variable that doesn't exist yet at the site; a call or a statement "
          "in its scope can be the site",
          typed);
    if (isOwn && node.parent == function) parameters.emplace_back(node.text);
    if (isOwn ? node.parent == function || node.range.begin < place.range.begin
              : !node.ancestor(Kind::Function))
      known.emplace_back(node.text);
  }
  const std::string near = didYouMean(typed, known);
  return !near.empty() || parameters.empty() ? near : "the parameters are " + joinedWith(parameters, ", ");
}

}  // namespace

std::vector<Probed> probe(Program& program, const Handle& place, const std::vector<std::string>& expressions,
                          bool withResult) {
  const Node* node = &program.nodeToEdit(place);
  if (const Node* definition = node->kind == Kind::Function ? definitionOf(program, *node) : nullptr)
    node = definition;
  const std::string standIn = withResult ? standInForResult(program, *node) : "";
  std::vector<Probed> all(expressions.size());
  std::vector<std::string> probes;
  std::vector<std::pair<std::string, std::string>> labelled;
  bool needsParse = false;
  for (size_t index = 0; index < expressions.size(); ++index) {
    if (all[index].error = faultInShape(expressions[index]); !all[index].error.empty()) return all;
    const std::string text = withResultAs(expressions[index], standIn);
    const Node* parameter = parameterNamed(*node, text);
    const Node* typing = parameter ? parameter : parameterTyping(*node, text);
    if (typing) all[index] = parameter ? probedAs(*parameter) : Probed{.type = probedAs(*typing).type};
    needsParse = needsParse || !typing;
    probes.push_back(fmt::format("(void){}, (void)({})", probeLabel(index), text));
    labelled.emplace_back(probeLabel(index), text);
  }
  if (!needsParse) return all;

  const Tree& tree = *node->tree;
  SourceFile& file = program.fileOf(tree);
  const Range whole{0, static_cast<Offset>(tree.expanded->text.size())};
  const EditPlan plan =
      isJava(*node) ? java::planProbes(*node, labelled) : planProbes(*node, joinedWith(probes, ", "));
  const std::string text = program.copyOf(tree, whole, plan).flatText();
  ParseRequest request = program.currentUnit(file);
  std::erase_if(request.overlays, [&](const FileOverlay& overlay) { return overlay.path == file.path(); });
  request.overlays.push_back({file.path(), text});
  request.wantsTree = [&](const std::string& path) { return path == file.path(); };
  const ParseResult result = program.frontend().parse(request);

  if (!result.errors.empty()) {
    const ParseMessage& first = result.errors.front();
    size_t blamed = 0;
    while (blamed + 1 < all.size() && first.path == file.path() &&
           text.find(probeLabel(blamed + 1)) < first.offset)
      ++blamed;
    all[blamed].error = first.text.substr(0, first.text.find("; did you mean"));
    const size_t hint = first.text.find("did you mean");
    all[blamed].help =
        hint != std::string::npos ? first.text.substr(hint) : adviceOnUnknownName(*node, first.text);
    // The fault may lie in code that was inserted earlier, which this reports at its own line.
    program.freshTree(file);
    return all;
  }
  const std::vector<Node>& nodes = result.trees.at(0)->nodes;
  auto at = nodes.begin();
  for (size_t index = 0; index < all.size(); ++index) {
    at = std::ranges::find(at, nodes.end(), probeLabel(index), &Node::text);
    at = std::ranges::find(at, nodes.end(), Kind::Paren, &Node::kind);
    if (at == nodes.end()) throw std::logic_error("a probed expression is not in the tree");
    all[index] = probedAs(at->withoutParens(), result.trees.at(0));
  }
  return all;
}

}  // namespace weft
