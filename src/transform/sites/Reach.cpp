#include "transform/sites/Reach.h"

#include <unordered_set>

#include "transform/code/Lookup.h"

namespace weft {

std::vector<const Node*> definitionsNamedBy(Program& program, const Node& use) {
  if (!use.isExpression()) return {};
  const Symbol* symbol = use.symbol;
  if (symbol && (symbol->kind != Symbol::Kind::Function || symbol->isSystem)) return {};
  if (symbol && !symbol->isVirtual) {
    const Node* definition = definitionOf(program, use);
    return definition ? std::vector{definition} : std::vector<const Node*>{};
  }
  std::vector<const Node*> found;
  if (nameOf(use).empty()) return found;
  for (SourceFile* file : program.files())
    for (const Node* named : nodesNamed(program.tree(*file), nameOf(use)))
      if (named->kind == Kind::Function && named->child(Role::Body)) found.push_back(named);
  return found;
}

std::vector<const Node*> functionsReachedFrom(Program& program, const Node& code) {
  std::vector<const Node*> reached;
  std::unordered_set<const Node*> isReached;
  std::unordered_set<const Symbol*> isFollowed;
  const auto follow = [&](const Node& from) {
    for (const Node& use : from.subtree()) {
      if (!use.isExpression() || use.is(Flag::Unevaluated)) continue;
      if (use.symbol && !isFollowed.insert(use.symbol).second) continue;
      for (const Node* definition : definitionsNamedBy(program, use))
        if (isReached.insert(definition).second) reached.push_back(definition);
    }
  };
  follow(code);
  // Following one may add more.
  for (size_t next = 0; next < reached.size();) follow(*reached[next++]);
  return reached;
}

const Node* ownerFunctionOf(const Node& code) {
  return code.kind == Kind::Function ? &code : code.ancestor(Kind::Function);
}

const Node& outermostAround(const Node& node) {
  const Node* outermost = &node;
  while (outermost->parent && outermost->parent->kind != Kind::File) outermost = outermost->parent;
  return *outermost;
}

}  // namespace weft
