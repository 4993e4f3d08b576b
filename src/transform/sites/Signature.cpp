#include "transform/sites/Signature.h"

#include <algorithm>

#include "transform/code/Declarator.h"

namespace weft {
namespace {

std::string templateParameterName(std::span<const CodeToken> tokens) {
  const auto end = std::ranges::find(tokens, "=", &CodeToken::text);
  const std::span<const CodeToken> declarator(tokens.begin(), end);
  if (declarator.size() < 2 || declarator[declarator.size() - 2].text == "::") return {};
  const CodeToken& last = declarator.back();
  if (!last.isWord() || isKeyword(last.text)) return {};
  return std::string(last.text) + (declarator[declarator.size() - 2].text == "..." ? "..." : "");
}

/// Equal for the same type in any file, of C or C++.
std::string comparable(const Type& type) {
  std::string text;
  for (const CodeToken& token : tokensOf(type.canonical->unqualified->spelling))
    if (!token.is({"struct", "union", "enum", "class", "restrict", "__restrict"}))
      text += token.text == "_Bool" ? "bool" : token.text;
  return text;
}

/// An old-style definition has its parameters in its tree alone.
std::vector<const Type*> parameterTypesOf(const Node& node, const Type& type) {
  if (!type.parameters.empty() || node.kind != Kind::Function) return type.parameters;
  std::vector<const Type*> types;
  for (const Node* parameter : node.children(Role::Parameter)) types.push_back(parameter->symbol->type);
  return types;
}

bool isGenericType(const Type* type) {
  return type && (type->kind == Type::Kind::Dependent || isGenericType(type->element) ||
                  std::ranges::any_of(type->parameters, isGenericType));
}

}  // namespace

std::vector<std::string> templateParametersOf(const Node& function) {
  // Each class template in the qualifier takes one header.
  const std::vector<CodeToken> qualifier = tokensIn(*function.tree, qualifierOf(function));
  size_t ofClasses = 0;
  for (size_t at = 0; at < qualifier.size(); ++at)
    if (qualifier[at].text == "<") at = closingBracket(qualifier, at), ++ofClasses;
  const std::vector<CodeToken> tokens = tokensIn(*function.tree, templateHeaderOf(function));
  size_t open = 1;
  const auto isHeader = [&] { return open < tokens.size() && tokens[open - 1].text == "template"; };
  for (; ofClasses > 0 && isHeader(); --ofClasses) open = closingBracket(tokens, open) + 2;
  if (!isHeader()) return {};

  std::vector<std::string> names;
  const size_t close = std::min(closingBracket(tokens, open), tokens.size());
  size_t first = open + 1;
  for (size_t at = first; first < close; ++at) {
    if (at < close && tokens[at].is({"<", "(", "{"})) {
      at = std::min(closingBracket(tokens, at), close - 1);
    } else if (at == close || tokens[at].text == ",") {
      names.push_back(templateParameterName(std::span(tokens).subspan(first, at - first)));
      first = at + 1;
    }
  }
  return names;
}

std::string templateArgumentsOf(const Node& function) {
  std::vector<std::string> named;
  for (std::string& name : templateParametersOf(function)) {
    if (name.empty()) break;
    if (named.emplace_back(std::move(name)).ends_with("...")) break;
  }
  return named.empty() ? "" : "<" + joinedWith(named, ", ") + ">";
}

const Type* functionTypeOf(const Node& node) {
  const Node* callee = node.kind == Kind::Call ? node.child(Role::Callee) : nullptr;
  const Type* type = node.symbol ? node.symbol->type : callee ? callee->type : node.type;
  while (type && (type->kind == Type::Kind::Pointer || type->kind == Type::Kind::Reference))
    type = type->element;
  return type && type->kind == Type::Kind::Function ? type : nullptr;
}

bool haveSameSignature(const Node& a, const Node& b) {
  const Type* first = functionTypeOf(a);
  const Type* second = functionTypeOf(b);
  if (!first || !second) return true;
  const auto ours = parameterTypesOf(a, *first), theirs = parameterTypesOf(b, *second);
  if (ours.size() != theirs.size() || first->isVariadic != second->isVariadic) return false;
  if (isGenericType(first) || isGenericType(second)) return true;
  const auto isSame = [](const Type* x, const Type* y) { return comparable(*x) == comparable(*y); };
  return isSame(first->element, second->element) && std::ranges::equal(ours, theirs, isSame);
}

std::string describeSignature(const Node& node) {
  const Type* type = functionTypeOf(node);
  return type ? type->spelling : "(unknown)";
}

std::string pathOf(const Symbol& function) {
  std::string path = function.name;
  for (const Symbol* owner = function.owner; owner; owner = owner->owner)
    if (isIdentifier(owner->name)) path.insert(0, owner->name + "::");
  return path;
}

}  // namespace weft
