#include "transform/sites/Site.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/sites/JavaSites.h"
#include "transform/sites/Reach.h"
#include "transform/sites/Signature.h"

namespace weft {
namespace {

bool isCppNode(const Node& node) { return node.tree->universe->language == Language::Cpp; }

bool hasToken(const Node& node, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(tokensIn(*node.tree, node.range),
                             [&](const CodeToken& token) { return token.is(spellings); });
}

[[noreturn]] void refuseSite(const Program& program, const Node& node, const std::string& what,
                             std::string_view reason, std::string help = {}) {
  refuseAt(program, node, fmt::format("can't tune {}: {}", what, reason), "this is the site",
           std::move(help));
}

/// All threads of a team must meet the same directive, and each could be given another version.
void requireOwnTeam(const Program& program, const Node& node, const std::string& what) {
  for (const Trivia& trivia : triviaIn(*node.tree, wholeExtentOf(node))) {
    if (trivia.kind != Trivia::Kind::Pragma) continue;
    const std::string pragma = pragmaText(*node.tree, trivia);
    if (pragma.starts_with("omp parallel")) return;
    for (const char* shared : {"omp for", "omp sections", "omp single", "omp barrier"})
      if (pragma.starts_with(shared))
        refuseSite(program, node, what,
                   fmt::format("its '#pragma {}' is shared by the threads of an outer region", shared),
                   "take the whole parallel region, or the function that holds it, as the site");
  }
}

void setResult(Site& site, const Type* type) {
  site.isVoid = type && type->kind == Type::Kind::Void;
  if (!type) return;
  site.isRvalueReference = type->isRvalueReference;
  const bool isPlain = type->kind <= Type::Kind::Pointer && type->afterName.empty() &&
                       type->spelling.find_first_of("(<") == std::string::npos &&
                       !type->spelling.starts_with("auto");
  if (isPlain) site.resultType = type->unqualified->spelling;
}

std::string nameOrGiveOne(Program& program, const Node& parameter) {
  if (!parameter.text.empty()) return std::string(parameter.text);
  const std::string name = program.freshName("unnamed");
  const Type& type = *parameter.symbol->type;
  const std::vector<CodeToken> tokens = tokensIn(*parameter.tree, parameter.range);
  const auto equals = std::ranges::find_if(
      tokens, [](const CodeToken& token) { return token.text == "=" && token.depth == 0; });
  const Range declarator{parameter.range.begin, std::prev(equals)->range.end};
  const std::string unused = "__attribute__((unused)) ";
  EditPlan plan;
  if (std::prev(equals)->is({")", "]"}))
    plan.replace(declarator, unused + type.declare(" " + name));
  else
    plan.wrap(declarator, unused, " " + name);
  program.apply(*parameter.tree, plan);
  return name;
}

Site::Argument forwarding(Program& program, const Node& parameter) {
  const std::string name = nameOrGiveOne(program, parameter);
  const Type& type = *parameter.symbol->type;
  const std::vector<CodeToken> tokens = tokensIn(*parameter.tree, parameter.range);
  if (isJava(parameter)) return {name, name};
  const bool isPack = std::ranges::any_of(
      tokens, [](const CodeToken& token) { return token.text == "..." && token.depth == 0; });
  const std::string expansion = isPack ? "..." : "";
  const bool isRvalue = type.isRvalueReference || hasToken(parameter, {"&&"});
  const bool isAsItIs = !isCppNode(parameter) || type.kind <= Type::Kind::Pointer ||
                        type.kind == Type::Kind::Array || type.kind == Type::Kind::Function ||
                        (type.kind == Type::Kind::Reference && !isRvalue);
  if (isAsItIs) return {name + expansion, name + expansion};
  return {fmt::format("static_cast<decltype({0})&&>({0}){1}", name, expansion),
          isRvalue || isPack ? "" : name};
}

Site examineFunction(Program& program, const Node& function, bool isOnlyMeasured) {
  const std::string name(function.text);
  const std::string what = "'" + name + "'";
  const char* const inside = "take a statement or a call inside it as the site";
  const Type& type = *functionTypeOf(function);
  if (function.is(Flag::Constexpr))
    refuseSite(program, function, what, "it is constexpr", "take a call of it as the site");
  if (hasToken(*function.child(Role::Body), {"co_await", "co_yield", "co_return"}))
    refuseSite(program, function, what, "it is a coroutine", inside);
  if (function.symbol->neverReturns) refuseSite(program, function, what, "it never returns", inside);
  if (!isOnlyMeasured) {
    if (function.is(Flag::Constructor) || function.is(Flag::Destructor))
      refuseSite(program, function, what, "it is a constructor or destructor", inside);
    if (type.isVariadic && !isJava(function))
      refuseSite(program, function, what, "its variable arguments can't be passed on",
                 "take a call of it as the site");
    if (name == "main" && (isJava(function) ? function.is(Flag::Static) : !function.symbol->owner))
      refuseSite(program, function, what, "it is entered only once", inside);
    requireOwnTeam(program, function, what);
  }

  Site site{.node = &function,
            .name = name,
            .templateArguments = templateArgumentsOf(function),
            .definition = &function};
  setResult(site, type.element);
  site.isRecursive = std::ranges::count(functionsReachedFrom(program, function), &function) > 0;
  for (const Node* parameter : function.children(Role::Parameter))
    site.arguments.push_back(forwarding(program, *parameter));
  site.isRepeatable = std::ranges::none_of(site.arguments, &std::string::empty, &Site::Argument::kept);
  return site;
}

/// The code around a call ends the full expression early, and so the life of the temporaries in it.
bool mayOutliveItsTemporaries(const Node& call) {
  if (!isCppNode(call) || !call.type) return false;
  const bool mayPoint = call.is(Flag::LValue) || call.is(Flag::XValue) ||
                        call.type->kind == Type::Kind::Pointer ||
                        (call.type->kind >= Type::Kind::Sequence && call.type->isTrivial);
  const bool isUsed = call.parent->kind != Kind::ExpressionStatement;
  return mayPoint && isUsed && std::ranges::any_of(call.descendants(), [](const Node& part) {
           if (!part.isExpression() || part.is(Flag::LValue) || part.role == Role::Callee) return false;
           const auto isObject = [](const Type* type) {
             return type && (type->kind == Type::Kind::Record || type->kind == Type::Kind::Sequence);
           };
           return isObject(part.type) || isObject(part.converted) || part.is(Flag::AddressTaken);
         });
}

Site examineCall(Program& program, const Node& call) {
  const Tree& tree = *call.tree;
  const Node* callee = call.child(Role::Callee);
  const Node* caller = ownerFunctionOf(call);
  const std::string name(nameOf(call).empty() ? "call" : nameOf(call));
  const std::string what = fmt::format("this call of '{}'", name);
  const char* const instead = "take the function that it calls as the site";
  if (!callee) refuseSite(program, call, what, "it is written as an operator", instead);
  if (!caller || !caller->child(Role::Body) || !caller->child(Role::Body)->contains(call) ||
      caller->is(Flag::Constexpr) || call.is(Flag::Unevaluated) || call.is(Flag::ConstantContext))
    refuseSite(program, call, what, "it doesn't run in the body of an ordinary function", instead);
  if (mayOutliveItsTemporaries(call))
    refuseSite(program, call, what, "its result may refer to a temporary argument", instead);

  Site site{.node = &call, .name = fmt::format("{}.{}", caller->text, name)};
  const bool isReference = call.is(Flag::LValue) || call.is(Flag::XValue);
  setResult(site, call.type);
  if (isReference) site.resultType.clear();
  site.isRvalueReference = call.is(Flag::XValue);
  if (isCppNode(call) && (isReference || !call.type || call.type->kind > Type::Kind::Pointer))
    site.lambdaResult =
        tree.universe->standard >= 2014 ? "decltype(auto)" : "decltype(" + program.textOf(call) + ")";
  if (call.symbol && !call.symbol->isVirtual) site.definition = definitionOf(program, call);
  if (!callee->name.empty() && callee->name.end <= callee->range.end) {
    if (callee->kind == Kind::Member || (call.symbol && call.symbol->isMember))
      site.object = program.textOf(tree, {callee->range.begin, callee->name.begin});
    site.templateArguments = tree.textOf({callee->name.end, callee->range.end});
  }
  const auto isPure = [&](const Node& part) {
    return effectsOf(program, part).changesNothing() && !part.is(Flag::XValue);
  };
  for (const Node* argument : call.children(Role::Argument)) {
    const std::string text = program.textOf(*argument);
    site.arguments.push_back({text, isPure(*argument) ? text : ""});
  }
  const Node* receiver = receiverOf(call);
  site.isRepeatable = std::ranges::none_of(site.arguments, &std::string::empty, &Site::Argument::kept) &&
                      (!receiver || isPure(*receiver));
  return site;
}

Site examineStatement(Program& program, const Node& statement) {
  const std::string what = "this statement";
  const Node* function = ownerFunctionOf(statement);
  if (statement.kind == Kind::DeclarationStatement)
    refuseSite(program, statement, what, "what it declares must stay in scope after it",
               "take the call in it as the site");
  if (!function || function->is(Flag::Constexpr) || statement.role == Role::Init)
    refuseSite(program, statement, what, "it doesn't stand by itself in an ordinary function");
  if (const Node* entry = entryInto(statement))
    refuseAt(program, *entry, "can't tune this statement: it can be entered in the middle",
             "control may jump to here");
  requireOwnTeam(program, statement, what);

  Site site{.node = &statement,
            .name = fmt::format("{}.{}", function->text, statement.isLoop() ? "loop" : "statement")};
  for (const Node* jump : jumpsOutOf(statement))
    if (jump->kind != Kind::Throw) site.exit = jump;
  for (const Symbol* variable : effectsOf(program, statement).writes) {
    const bool isOuterLocal = (variable->isLocal || variable->kind == Symbol::Kind::Parameter) &&
                              mentions(statement, *variable) && !declares(statement, *variable);
    if (isOuterLocal && variable->type->isTrivial &&
        (readsIncomingValue(statement, *variable) || isLiveAfter(statement, *variable)))
      site.carried.push_back(variable->name);
  }
  std::ranges::sort(site.carried);
  return site;
}

std::optional<Site> examineAnySite(Program& program, const Node& node, bool isOnlyMeasured) {
  const bool isFunctionBody = node.role == Role::Body && node.parent->kind == Kind::Function;
  if (node.kind == Kind::Function || isFunctionBody) {
    const Node* definition = definitionOf(program, isFunctionBody ? *node.parent : node);
    if (!definition || !definition->child(Role::Body)) return std::nullopt;
    return examineFunction(program, *definition, isOnlyMeasured);
  }
  if (node.kind == Kind::Call) return examineCall(program, node);
  if (node.kind == Kind::Lambda && node.child(Role::Body)->isStatement())
    return examineStatement(program, *node.child(Role::Body));
  if (node.isStatement()) return examineStatement(program, node);
  throw Error(Diagnostic{.message = "the site of a tuner must be a function, a call or a statement",
                         .notes = {{program.locationOf(node), "this is what it was given"}}});
}

}  // namespace

std::optional<Site> examineSite(Program& program, const Node& node, bool isOnlyMeasured) {
  std::optional<Site> site = examineAnySite(program, node, isOnlyMeasured);
  if (site && isJava(node)) java::completeSite(program, *site);
  return site;
}

}  // namespace weft
