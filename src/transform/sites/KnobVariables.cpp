#include "transform/sites/KnobVariables.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "transform/code/Lookup.h"
#include "transform/sites/Probe.h"
#include "transform/sites/Reach.h"
#include "transform/sites/Scaffolding.h"

namespace weft {
namespace {

bool isLocalInScope(const Node& variable, const Node& place) {
  if (variable.tree != place.tree) return false;
  if (variable.kind == Kind::Parameter) return variable.parent->contains(place);
  return scopeOf(variable).contains(place) && variable.range.end <= place.range.begin;
}

void shadowInReaders(Program& program, SourceFile& file, const std::string& identifier,
                     const std::string& type) {
  std::map<const Node*, bool> onlyReads;
  for (const Node* use : nodesNamed(program.freshTree(file), identifier)) {
    const Node* function = use->ancestor(Kind::Function);
    if (!function) continue;
    const bool isRead =
        use->kind == Kind::Name && use->symbol && !use->symbol->isLocal && !use->is(Flag::Written);
    // A lambda may not capture a local, and a constructor's initializers run before the body.
    const bool seesBody = !use->ancestor(Kind::Lambda) && function->child(Role::Body) &&
                          function->child(Role::Body)->contains(*use);
    bool& verdict = onlyReads.emplace(function, true).first->second;
    verdict = verdict && isRead && seesBody;
  }
  const std::string held = program.freshName(identifier + "_now");
  for (const auto& [function, wanted] : onlyReads)
    if (wanted)
      scaffoldInside(program, *function,
                     fmt::format("const {0} {1} = {2}, {2} = {1};", type, held, identifier), {});
}

}  // namespace

VariableFacts factsOfVariable(Program& program, const Handle& variable, const Handle& place) {
  program.node(place);
  const Node& declaration = program.node(variable);
  const Symbol& symbol = *declaration.symbol;
  const Type& type = *(symbol.type->kind == Type::Kind::Reference ? symbol.type->element : symbol.type);
  const auto mayAssign = [](const Node* use) {
    return use->is(Flag::Written) || use->is(Flag::AddressTaken);
  };
  VariableFacts facts{.isAssigned = declaration.kind != Kind::Variable ||
                                    std::ranges::any_of(mentionsOf(program, declaration), mayAssign),
                      .isLocal = declaration.kind == Kind::Parameter || symbol.isLocal,
                      .isConst = type.isConst};
  const Node& at = program.node(place);
  if (facts.isLocal) {
    facts.isInScope = isLocalInScope(declaration, at);
    // A static is initialized once, so it can't take a knob that way.
    facts.isLocal = symbol.storage == Symbol::Storage::Automatic || declaration.kind == Kind::Parameter;
    return facts;
  }
  const Node* function = ownerFunctionOf(at);
  const bool isHidden = function && std::ranges::any_of(function->descendants(), [&](const Node& node) {
                          return node.isDeclaration() && node.text == symbol.name && isLocalInScope(node, at);
                        });
  facts.isInScope = !isHidden && probe(program, place, {symbol.name}).front().error.empty();
  return facts;
}

void readOncePerCall(Program& program, const std::string& identifier, const std::string& type) {
  program.atFinish([&program, identifier, type] {
    for (SourceFile* file : std::vector(program.files()))
      if (file->isChanged() && file->text().str().find(identifier) != std::string::npos)
        shadowInReaders(program, *file, identifier, type);
  });
}

}  // namespace weft
