#include "transform/functions/Bind.h"

#include <fmt/core.h>

#include <cmath>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "analysis/Obstacle.h"
#include "base/Spelling.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/code/Reindent.h"
#include "transform/code/Repeat.h"
#include "transform/functions/Simplify.h"

namespace weft {
namespace {

/// A use of the parameter or global of that name, or the parameter's declaration.
const Node& variableNamed(const Node& function, const std::string& name) {
  std::vector<std::string> known;
  for (const Node& node : function.descendants()) {
    const bool isParameter = node.kind == Kind::Parameter && node.parent == &function;
    const bool isGlobal = node.kind == Kind::Name && variableOf(node) && !declares(function, *node.symbol);
    if (!isParameter && !isGlobal) continue;
    if (node.symbol->name == name) return node;
    known.push_back(node.symbol->name);
  }
  throw Error(
      fmt::format("'{}' is no parameter of '{}', nor a global variable that it reads", name, function.text),
      didYouMean(name, known));
}

/// How the start of the function names it.
std::string fullNameOf(const Node& variable) {
  const Symbol& symbol = *variable.symbol;
  if (variable.kind == Kind::Parameter) return symbol.name;
  const bool canQualify = symbol.owner && symbol.qualifiedName.find_first_of("(<") == std::string::npos;
  return canQualify ? symbol.qualifiedName : std::string(variable.tree->textOf(variable.range));
}

void checkStaysTheSame(Program& program, const Node& function, const Node& variable) {
  const Node& body = *function.child(Role::Body);
  const auto use =
      std::ranges::find_if(body.subtree(), [&](const Node& node) { return node.symbol == variable.symbol; });
  if (use != body.subtree().end() && !isInvariant(program, *use, body))
    throw Obstacle(fmt::format("'{}' may change while it runs", variable.symbol->name),
                   {{&variable, "this variable"}});
}

/// A function's variables with their values, and the test that they hold them.
struct BoundValues {
  Constants constants;
  std::vector<std::string> tests;
};

BoundValues resolve(Program& program, const Node& function, const Bindings& bindings) {
  if (!function.child(Role::Body) || function.child(Role::Body)->kind != Kind::Block)
    throw Obstacle("it has no plain body here", {{&function, "this is the function"}});
  if (bindings.empty()) throw Error("no variable is given a value", "give one like {k: 3}");
  BoundValues bound;
  for (const auto& [name, value] : bindings) {
    const Node& variable = variableNamed(function, name);
    const Type& type = *variable.symbol->type;
    const bool isFloat = type.kind == Type::Kind::Floating && type.size == sizeof(float);
    constexpr double mostExact = 0x1p53;
    const bool fits =
        isWholeNumber(&type)
            ? std::abs(value) <= mostExact && value == std::trunc(value) &&
                  static_cast<WideInt>(value) == convertedTo(type, static_cast<WideInt>(value))
            : type.kind == Type::Kind::Floating && std::isfinite(isFloat ? static_cast<float>(value) : value);
    if (!fits)
      throw Error(fmt::format("'{}' is a '{}', which can't be bound to {}", name, type.spelling, value));
    checkStaysTheSame(program, function, variable);
    const std::string tested = fullNameOf(variable);
    if (isWholeNumber(&type)) {
      bound.constants.whole[variable.symbol] = static_cast<WideInt>(value);
      bound.tests.push_back(tested + " == " + literalOf(*function.tree, type, static_cast<WideInt>(value)));
      continue;
    }
    std::string literal = fmt::format("{:#}{}", value, isFloat ? "f" : type.size > sizeof(double) ? "L" : "");
    if (std::signbit(value)) literal = fmt::format("({})", literal);
    bound.tests.push_back(fmt::format("{} == {}", tested, literal));
    if (value == 0)
      bound.tests.push_back(fmt::format("{}__builtin_signbit({})", std::signbit(value) ? "" : "!", tested));
    bound.constants.real[variable.symbol] = literal;
  }
  return bound;
}

bool isAlwaysPassed(Program& program, const Node& function, const Constants& constants) {
  if (function.symbol->isExternal || function.symbol->isMember || function.is(Flag::Templated) ||
      program.fileOf(function).isHeader() || !constants.real.empty())
    return false;
  const std::vector<const Node*> parameters = function.children(Role::Parameter);
  const auto passes = [&](const Node& call, const auto& binding) {
    const size_t index = std::ranges::find(parameters, binding.first, &Node::symbol) - parameters.begin();
    const std::vector<const Node*> arguments = call.children(Role::Argument);
    return index < parameters.size() && index < arguments.size() &&
           convertedConstantOf(*arguments[index]) == binding.second;
  };
  // Every time its name is written must be accounted for: templates, attributes and skipped text may call it
  // too.
  size_t explained = 0;
  for (const Node* mention : nodesNamed(*function.tree, function.text)) {
    if (mention->symbol != function.symbol) continue;
    if (mention->kind == Kind::Call &&
        !std::ranges::all_of(constants.whole, [&](auto& binding) { return passes(*mention, binding); }))
      return false;
    explained += mention->kind == Kind::Call || mention->kind == Kind::Function;
  }
  return explained == static_cast<size_t>(std::ranges::count(tokensOf(function.tree->expanded->text),
                                                             function.text, &CodeToken::text));
}

std::vector<Handle> addVersions(Program& program, const Node& function,
                                const std::vector<BoundValues>& versions) {
  const Node& body = *function.child(Role::Body);
  const Tree& tree = *function.tree;
  checkRepeatable(body);
  const std::string outer = program.indentationAt(tree, function.range.begin),
                    inner = outer + indentationStep(program, function);
  std::vector<Handle> copies;
  Snippet dispatch = "{\n" + inner;
  for (const BoundValues& version : versions) {
    EditPlan changes = planSimplified(program, body, version.constants);
    planNewLabels(program, changes, body);
    planReindent(changes, tree, body.range, outer, inner);
    copies.push_back(program.reserveHandle(program.fileOf(function)));
    dispatch += fmt::format("if ({}) ", joinedWith(version.tests, " && ")) +
                Snippet::marked(copies.back().state().mark, program.copyOf(tree, body.range, changes)) +
                " else ";
  }
  EditPlan plan;
  addWrap(plan, body.range, dispatch, "\n" + outer + "}", layer::closest);
  planReindent(plan, tree, body.range, outer, inner);
  program.apply(tree, plan);
  return copies;
}

}  // namespace

std::vector<Handle> versionFunction(Program& program, const Node& function,
                                    const std::vector<Bindings>& versions) {
  try {
    std::vector<BoundValues> resolved;
    resolved.reserve(versions.size());
    for (const Bindings& bindings : versions) resolved.push_back(resolve(program, function, bindings));
    if (resolved.empty()) throw Error("no version is given", "give some like {k: [3, 5]}");
    return addVersions(program, function, resolved);
  } catch (const Obstacle& obstacle) {
    refuse(program, fmt::format("make versions of '{}'", function.text), obstacle);
  }
}

Handle bindConstants(Program& program, const Node& function, const Bindings& bindings) {
  try {
    const BoundValues bound = resolve(program, function, bindings);
    if (!isAlwaysPassed(program, function, bound.constants))
      return addVersions(program, function, {bound}).front();
    const Node& body = *function.child(Role::Body);
    EditPlan plan = planSimplified(program, body, bound.constants);
    // In C89 no statement may come before the declarations.
    for (const Node* parameter : function.children(Role::Parameter))
      if (bound.constants.whole.contains(parameter->symbol))
        plan.insert(parameter->range, Side::After, " __attribute__((unused))");
    program.apply(*function.tree, plan);
    return program.handleOf(body);
  } catch (const Obstacle& obstacle) {
    refuse(program, fmt::format("bind constants in '{}'", function.text), obstacle);
  }
}

}  // namespace weft
