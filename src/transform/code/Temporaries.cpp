#include "transform/code/Temporaries.h"

#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"

namespace weft {
namespace {

/// A destructor, or a constructor whose first parameter refers to its own class, that isn't the compiler's.
bool isOwnSpecialMember(const Node& member) {
  const Node* first = member.is(Flag::Constructor) ? member.child(Role::Parameter) : nullptr;
  const bool copies =
      first && first->type->kind == Type::Kind::Reference &&
      std::ranges::any_of(tokensOf(first->type->canonical->spelling),
                          [&](const CodeToken& token) { return token.text == member.parent->text; });
  if (!copies && !member.is(Flag::Destructor)) return false;
  return member.child(Role::Body) ||
         std::ranges::none_of(tokensIn(*member.tree, member.range),
                              [](const CodeToken& token) { return token.is({"default", "delete"}); });
}

bool recordMovesUnseen(Program& program, const Node& record) {
  const bool hasBases =
      std::ranges::any_of(tokensIn(*record.tree, {record.range.begin, openingOf(record).begin}),
                          [](const CodeToken& token) { return token.text == ":"; });
  for (const Node& member : record.children())
    if (member.kind == Kind::Field ? !movesUnseen(program, *record.tree, *member.type)
                                   : isOwnSpecialMember(member))
      return false;
  return !hasBases;
}

}  // namespace

bool isInert(const Type* type) {
  if (type && type->kind == Type::Kind::Reference) type = type->element;
  if (!type || type->isTrivial || isScalar(type) || isVoid(type) || type->kind == Type::Kind::Function)
    return true;
  if (type->kind == Type::Kind::Array) return isInert(type->element);
  const std::string& spelling = type->canonical->spelling;
  return spelling.find("std::") != std::string::npos &&
         std::ranges::all_of(tokensOf(spelling), [](const CodeToken& token) {
           return !token.isWord() || isKeyword(token.text) ||
                  token.is({"std", "__cxx11", "__1", "basic_string", "char_traits", "allocator", "less",
                            "vector", "deque", "list", "map", "set", "pair", "tuple", "array", "optional"});
         });
}

bool isEvaluatedLast(const Node& expression) {
  for (const Node* part = &expression; part->parent->isExpression(); part = part->parent) {
    const Node& parent = *part->parent;
    const auto isConstantOrPart = [&](const Node& each) { return &each == part || each.constant; };
    const bool onlyComputes =
        (parent.kind == Kind::Unary || parent.kind == Kind::Binary || parent.kind == Kind::Cast) &&
        isScalar(part->type) && part->type->kind != Type::Kind::Pointer &&
        std::ranges::all_of(parent.children(), isConstantOrPart);
    const bool passesOn =
        parent.kind == Kind::Paren || parent.kind == Kind::Throw ||
        (parent.kind == Kind::New && parent.type->element && part->type &&
         parent.type->element->canonical->unqualified == part->type->canonical->unqualified) ||
        (parent.kind == Kind::Conditional && part->role != Role::Condition) ||
        (parent.kind == Kind::Binary && part->role == Role::Right &&
         (parent.text == "," || isConditionalOperand(*part)));
    if (!onlyComputes && !passesOn) return false;
  }
  return true;
}

bool hasOnlyInertTemporaries(const Node& expression) {
  return std::ranges::all_of(expression.subtree(), [&](const Node& node) {
    if (!node.isExpression() || (node.role == Role::Callee && node.kind == Kind::Member)) return true;
    const Type* callee = node.kind == Kind::Call && node.symbol ? node.symbol->type : nullptr;
    // Default arguments are no nodes.
    for (std::size_t i = node.children(Role::Argument).size(); callee && i < callee->parameters.size(); ++i)
      if (!isInert(callee->parameters[i])) return false;
    const bool isTemporary = !node.is(Flag::LValue) && !node.is(Flag::XValue);
    return &node == &expression || ((!isTemporary || isInert(node.type)) &&
                                    (!node.is(Flag::HiddenEffects) || isInert(node.converted)));
  });
}

bool movesUnseen(Program& program, const Tree& tree, const Type& type) {
  if (type.kind == Type::Kind::Reference || isInert(&type)) return true;
  if (type.kind == Type::Kind::Array) return movesUnseen(program, tree, *type.element);
  const Symbol* symbol = type.canonical->symbol;
  if (!symbol) return false;
  // The standard's other classes hand over a pointer to what they hold.
  if (symbol->isSystem)
    return !Code(symbol->name).mentions({"pair", "tuple", "array", "optional", "variant", "expected"});
  const Node* record = definitionOf(
      program, Node{.kind = Kind::Record, .tree = &tree, .symbol = symbol, .text = symbol->name});
  return record && recordMovesUnseen(program, *record);
}

}  // namespace weft
