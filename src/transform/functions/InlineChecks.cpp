#include "transform/functions/InlineChecks.h"

#include <fmt/core.h>

#include <set>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "analysis/Obstacle.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Repeat.h"
#include "transform/functions/Sibling.h"

namespace weft {
namespace {

using Names = std::set<std::string_view>;

/// The words of the callee that it doesn't declare itself, but for the names of members after `.` or `->`.
Names outerWordsOf(const Node& callee) {
  Names words;
  const std::vector<CodeToken> tokens = tokensIn(*callee.tree, callee.range);
  for (size_t at = 0; at < tokens.size(); ++at)
    if (tokens[at].isWord() && tokens[at].range != callee.name &&
        (at == 0 || !tokens[at - 1].is({".", "->", "::"})))
      words.insert(tokens[at].text);
  Names used;
  for (const Node& node : callee.descendants())
    if (node.kind == Kind::Name && node.symbol && !declares(callee, *node.symbol))
      used.insert(node.symbol->name);
  for (const Node& node : callee.descendants())
    if ((node.isDeclaration() || node.kind == Kind::Label) && node.symbol &&
        !used.contains(node.symbol->name))
      words.erase(node.symbol->name);
  return words;
}

void checkKind(const Node& call, const Node& callee) {
  const Type& type = *callee.symbol->type;
  const auto because = [&](const std::string& reason) {
    return Obstacle(reason, {{&callee, "this is the function"}});
  };
  if (callee.is(Flag::Templated)) throw because("it is a template");
  if (type.isVariadic) throw because("it takes any number of arguments");
  if (!call.child(Role::Callee) || callee.child(Role::Body)->kind != Kind::Block)
    throw because("it is an operator, or its body is a try block");
  if (call.children(Role::Argument).size() != callee.children(Role::Parameter).size())
    throw because("the call doesn't give each of its arguments");
  const Node* caller = call.enclosingCallable();
  if (callee.symbol->isMember &&
      (receiverOf(call) || caller->kind == Kind::Lambda || caller->symbol->owner != callee.symbol->owner))
    throw because("it is a method, and the call is not from its own object");
  if (!isVoid(type.element) && (!type.element->isTrivial || type.element->kind == Type::Kind::Reference))
    throw because("it returns a reference, or an object with a constructor or destructor");
  for (const Node* parameter : callee.children(Role::Parameter))
    if (const Type& passed = *parameter->symbol->type;
        !passed.isTrivial && passed.kind != Type::Kind::Reference)
      throw Obstacle("it takes by value an object with a constructor or destructor",
                     {{parameter, "this one"}});
}

void checkArguments(Program& program, const Node& call) {
  const std::vector<const Node*> arguments = call.children(Role::Argument);
  if (const Node* literal = addressedLiteralIn(call.descendants()))
    throw Obstacle("an argument points to a compound literal, which would end sooner", {{literal, "here"}});
  for (const Node* argument : arguments) {
    for (const Node& part : argument->subtree())
      if (part.is(Flag::HiddenEffects) || (part.type && !part.is(Flag::LValue) && part.isExpression() &&
                                           part.type->kind == Type::Kind::Record && !part.type->isTrivial))
        throw Obstacle("an argument makes a temporary object, which would end sooner", {{&part, "here"}});
    if (effectsOf(program, *argument).changesNothing()) continue;
    for (const Node* other : arguments)
      if (other != argument && !isInvariant(program, *other, *argument))
        throw Obstacle("its result may depend on the order in which the compiler evaluates the arguments",
                       {{argument, "this one has effects"}, {other, "and they may reach this one"}});
  }
}

bool isInOtherNamespace(const Symbol& symbol, const Symbol& function) {
  if (symbol.isSystem || !symbol.owner || symbol.owner->kind != Symbol::Kind::Namespace) return false;
  for (const Symbol* scope = function.owner; scope; scope = scope->owner)
    if (scope->qualifiedName == symbol.owner->qualifiedName) return false;
  return true;
}

/// No `using x::name;` that the call sees and the callee doesn't may bring in one of the callee's words.
void checkUsingDeclarations(const Node& call, const Node& callee, const Names& words) {
  for (const Node* node = &call.tree->root(); node < &call; ++node) {
    if (node->kind != Kind::OtherDeclaration || node->enclosingCallable()) continue;
    const bool calleeSeesIt = callee.tree == call.tree && node < &callee && node->parent->contains(callee);
    const std::vector<CodeToken> tokens = tokensIn(*call.tree, node->range);
    if (calleeSeesIt || tokens.empty() || tokens[0].text != "using" || !node->parent->contains(call))
      continue;
    for (size_t at = 2; at < tokens.size(); ++at)
      if (tokens[at - 1].text == "::" && words.contains(tokens[at].text))
        throw Obstacle(
            fmt::format("a name that it uses, '{}', may mean something else at the call", tokens[at].text),
            {{node, "it is declared again here"}});
  }
}

void checkNamesMeanTheSame(const Node& call, const Node& callee) {
  const Names words = outerWordsOf(callee);
  checkUsingDeclarations(call, callee, words);
  const Node* caller = call.ancestor(Kind::Function);
  for (const Node& node : caller->descendants()) {
    const bool isUsing =
        node.kind == Kind::OtherDeclaration && call.tree->textOf(node.range).starts_with("using");
    const Node* scope = node.parent->kind == Kind::DeclarationStatement || node.parent->kind == Kind::Enum
                            ? node.parent->parent
                            : node.parent;
    if (node.isDeclaration() && &node < &call && scope->contains(call) &&
        (words.contains(node.text) || (isUsing && caller != &callee)))
      throw Obstacle(fmt::format("a name that it uses, '{}', may mean something else at the call",
                                 isUsing ? "using" : node.text),
                     {{&node, "it is declared again here"}});
  }
  const std::string_view calleeScope =
      callee.symbol->owner ? callee.symbol->owner->qualifiedName : std::string_view();
  bool sharesScope = calleeScope.empty();
  for (const Symbol* scope = caller->symbol->owner; scope; scope = scope->owner) {
    if (scope->qualifiedName == calleeScope) {
      sharesScope = true;
      break;
    }
    for (const Symbol& symbol : call.tree->universe->symbols)
      if (symbol.owner == scope && words.contains(symbol.name))
        throw Obstacle(fmt::format("a name that it uses, '{}', means '{}' at the call", symbol.name,
                                   symbol.qualifiedName),
                       {{&call, "this call"}});
  }
  for (const Node& node : callee.descendants())
    if (const Symbol* symbol = node.symbol ? node.symbol
                               : node.type ? node.type->symbol
                                           : nullptr;
        !sharesScope && symbol && words.contains(symbol->name) &&
        (symbol->owner == callee.symbol->owner || isInOtherNamespace(*symbol, *caller->symbol)))
      throw Obstacle(fmt::format("'{}' is in a namespace that the call is not", symbol->name),
                     {{&node, "it is used here"}});
}

/// Each call in the callee must pick the same overload when it is written at `call`.
void checkSameOverloads(const Node& call, const Node& callee) {
  if (call.tree->universe->language != Language::Cpp) return;
  const bool losesConst = !qualifiersOfThis(callee).empty() &&
                          qualifiersOfThis(callee) != qualifiersOfThis(*call.ancestor(Kind::Function)) &&
                          std::ranges::any_of(callee.descendants(), [](const Node& node) {
                            return node.kind == Kind::This || (node.symbol && node.symbol->isMember);
                          });
  for (const Node& inner : callee.descendants()) {
    if (losesConst && (inner.kind == Kind::Call || inner.kind == Kind::Construct ||
                       inner.kind == Kind::ForEach || inner.is(Flag::HiddenEffects)))
      throw Obstacle("it is a const method and its caller is not, so other overloads may be chosen",
                     {{&inner, "here"}});
    if (inner.kind != Kind::Call || !inner.symbol || inner.symbol->isMember) continue;
    for (const Node* later = callee.tree == call.tree ? &callee : &call.tree->root(); later < &call; ++later)
      if (later->kind == Kind::Function && later != &callee && later->symbol && !later->symbol->isMember &&
          later->symbol->name == inner.symbol->name && later->symbol->id != inner.symbol->id)
        throw Obstacle(
            fmt::format("it calls '{}', which has one more overload at the call", later->symbol->name),
            {{later, "this one"}});
    for (const Node* later = callee.tree == call.tree ? &callee : &call.tree->root(); later < &call; ++later)
      if (later->kind == Kind::OtherDeclaration && later->parent->contains(call) &&
          call.tree->textOf(later->range).starts_with("using namespace"))
        throw Obstacle(
            fmt::format("it calls '{}', which may have more overloads at the call", inner.symbol->name),
            {{later, "because of this"}});
  }
}

/// The callee's text must find, at the call, the declarations and macros that it found where it is.
void checkDeclaredBefore(Program& program, const Node& call, const Node& callee) {
  const Tree& tree = *call.tree;
  const bool isSameFile = callee.tree == &tree, isInHeader = program.fileOf(callee).isHeader();
  const std::string text = program.textOf(callee);
  Names words = outerWordsOf(callee);
  const bool usesMacros = text != callee.tree->textOf(callee.range);
  if (!isSameFile) {
    const unsigned firstLine = program.locationOf(callee).line;
    for (const Node& node : callee.descendants()) {
      const bool namesItsPlace =
          node.kind == Kind::Literal && node.is(Flag::InMacro) &&
          (node.text.ends_with(".h\"") || node.text.ends_with(".hpp\"") ||
           (node.constant >= firstLine && node.constant == program.locationOf(node).line));
      if (namesItsPlace)
        throw Obstacle("it is in another file, and uses __FILE__ or __LINE__", {{&node, "here"}});
      const Symbol* symbol = node.symbol ? node.symbol : node.type ? node.type->symbol : nullptr;
      if (!isInHeader && (node.is(Flag::InMacro) || (symbol && !declares(callee, *symbol))))
        throw Obstacle("it is in another source file, and uses that file's declarations or macros",
                       {{&node, "here"}});
    }
  }
  const Range between = !isSameFile       ? Range{0, call.range.begin}
                        : &callee < &call ? Range{callee.range.begin, call.range.begin}
                                          : Range{call.range.begin, callee.range.end};
  for (const CodeToken& token : tokensOf(text))
    if (token.isWord()) words.insert(token.text);
  for (const Trivia& trivia : triviaIn(tree, between)) {
    if (trivia.kind != Trivia::Kind::OtherDirective) continue;
    const std::vector<CodeToken> directive = tokensOf(tree.textOf(trivia.range).substr(1));
    if (directive.size() > 1 &&
        ((isSameFile && words.contains(directive[1].text)) || (usesMacros && directive[0].text == "undef")))
      throw Obstacle(fmt::format("the macro '{}' changes between it and the call", directive[1].text),
                     {{&callee, "this is the function"}});
  }
  if (!isSameFile || &callee < &call || callee.parent->kind == Kind::Record) return;
  Names known;
  for (const Node& node : tree.root().descendants()) {
    if (&node >= &callee) break;
    if (!node.isDeclaration() || node.enclosingCallable() || !node.symbol || !words.contains(node.text))
      continue;
    if (&node < &call || node.symbol->declared.file != callee.symbol->declared.file) known.insert(node.text);
    if (!known.contains(node.text) && node.kind != Kind::Field)
      throw Obstacle(fmt::format("it uses '{}', which is declared after the call", node.text),
                     {{&node, "here"}});
  }
}

}  // namespace

const Node& inlinableCalleeOf(Program& program, const Node& call) {
  const Node* callee = calleeOf(program, call);
  if (!callee) throw Obstacle("the program has no body that it surely runs", {{&call, "this is the call"}});
  if (!call.enclosingCallable() || !call.ancestor(Kind::Function) || neverRuns(call))
    throw Obstacle("the call is not one that a function makes when it runs", {{&call, "this is the call"}});
  checkKind(call, *callee);
  checkRepeatable(*callee->child(Role::Body));
  checkOwnsNoFrame(callee->subtree());
  checkArguments(program, call);
  checkNamesMeanTheSame(call, *callee);
  checkSameOverloads(call, *callee);
  checkDeclaredBefore(program, call, *callee);
  return *callee;
}

}  // namespace weft
