#include "transform/code/Extract.h"

#include <fmt/core.h>

#include "transform/code/Declarator.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/PlanStatement.h"
#include "transform/code/Rename.h"
#include "transform/code/Temporaries.h"
#include "transform/java/Flow.h"
#include "transform/java/PlanInserts.h"

namespace weft {
namespace {

/// The statement of an expression that can't fail, and whose value nothing in that statement can change.
const Node* statementIndifferentTo(const Node& expression) {
  const Node* statement = freeStatementOf(expression);
  if (!statement || (statement->kind != Kind::ExpressionStatement && statement->kind != Kind::Return &&
                     statement->kind != Kind::DeclarationStatement))
    return nullptr;
  for (const Node* part = &expression; part != statement; part = part->parent)
    if (isConditionalOperand(*part) || part->is(Flag::Static)) return nullptr;
  const auto isSettled = [&](const Node& part) {
    if (part.constant || part.kind == Kind::Literal || part.kind == Kind::Paren || part.kind == Kind::Cast)
      return true;
    if (part.kind == Kind::Unary || part.kind == Kind::Binary)
      return part.text != "/" && part.text != "%" && (part.kind == Kind::Binary || part.text != "*");
    if (part.kind != Kind::Name || !part.symbol || part.symbol->storage != Symbol::Storage::Automatic ||
        !isScalar(part.symbol->type))
      return false;
    return std::ranges::none_of(topLevelDeclarationOf(part).descendants(), [&](const Node& use) {
      return use.symbol == part.symbol &&
             (use.is(Flag::AddressTaken) ||
              (use.is(Flag::Written) && (statement->contains(use) || use.ancestor(Kind::Lambda))));
    });
  };
  return !mayHaveEffects(expression) && std::ranges::all_of(expression.subtree(), isSettled) ? statement
                                                                                             : nullptr;
}

bool mayRaiseInJava(const Node& code) {
  return mayHaveEffects(code) || std::ranges::any_of(code.subtree(), [](const Node& part) {
           const Node* object = part.child(Role::Base);
           const bool divides = part.kind == Kind::Binary && (part.text == "/" || part.text == "%") &&
                                part.type->kind == Type::Kind::Integer &&
                                part.child(Role::Right)->constant.value_or(0) == 0;
           return divides || (object && object->kind != Kind::This);
         });
}

/// Whether it would show if `later` were evaluated before `earlier`.
bool orderShows(const Node& earlier, const Node& later) {
  if (mayRaiseInJava(earlier) && mayRaiseInJava(later)) return true;
  return mayHaveEffects(later) && std::ranges::any_of(earlier.subtree(), [&](const Node& use) {
           if (!use.is(Flag::Read) || use.kind == Kind::Paren || use.type->isConst) return false;
           return use.kind != Kind::Name || use.symbol->storage != Symbol::Storage::Automatic ||
                  std::ranges::any_of(later.subtree(), [&](const Node& other) {
                    return other.symbol == use.symbol && other.is(Flag::Written);
                  });
         });
}

/// Java evaluates from left to right. It looks at the object of a call or an assignment after the operands.
bool followsOperandInJava(const Node& node) {
  for (const Node* part = &node; part->parent->isExpression(); part = part->parent)
    for (const Node& earlier : part->parent->children()) {
      if (&earlier >= part) break;
      const bool isOnlyNamed =
          earlier.role == Role::Callee || (earlier.role == Role::Left && part->parent->text == "=");
      const auto shows = [&](const Node& each) { return orderShows(each, node); };
      // `a[i][j]` loads the row before it evaluates j.
      const bool loadsRow =
          earlier.role == Role::Subscript || (isOnlyNamed && earlier.children(Role::Subscript).size() > 1);
      if ((loadsRow && mayRaiseInJava(node)) ||
          (isOnlyNamed ? std::ranges::any_of(earlier.children(), shows) : shows(earlier)))
        return true;
    }
  return false;
}

/// Why the expression can't be computed ahead of `statement`, or null.
const char* obstacleToExtracting(const Node& node, const Node* statement) {
  const Node& outer = withParens(node);
  if (neverRuns(node)) return "the running program never evaluates it";
  if (!statement || extentOf(*statement).isGoverned)
    return "its statement doesn't evaluate it exactly once, before all else that has an effect";
  const bool hasValue = node.type && !isVoid(node.type) && node.type->kind != Type::Kind::Function &&
                        node.kind != Kind::InitList && node.role != Role::None && outer.role != Role::Callee;
  if (!hasValue || (node.kind == Kind::Construct && node.tree->textOf(node.range).find_first_of("({") == 0))
    return "it has no value of its own";
  if (isJava(node) &&
      (followsOperandInJava(node) || java::constructorCallIn(*statement->parent) == statement))
    return "it would run ahead of something that comes first";
  if (isJava(node) && (node.text == "super" || outer.is(Flag::Written))) return "it is no value";
  if (node.tree->universe->language == Language::C &&
      (outer.is(Flag::Written) || outer.is(Flag::AddressTaken) || node.type->kind == Type::Kind::Array))
    return "it names an object, and a variable would be a copy";
  const bool isNumber =
      isScalar(node.type) && node.type->kind != Type::Kind::Pointer && !outer.is(Flag::AddressTaken);
  if (node.tree->universe->language == Language::Cpp && mayMakeTemporaries(node) && !isNumber)
    return "its value may refer to its temporaries";
  if (node.tree->universe->language == Language::Cpp && !isEvaluatedLast(node) &&
      !hasOnlyInertTemporaries(node))
    return "its temporaries would be destroyed before the rest of its statement runs";
  if (!node.is(Flag::LValue) && !node.is(Flag::XValue) && node.type->kind != Type::Kind::Dependent &&
      !isInert(node.type))
    return "in a variable, its value would be destroyed later";
  if (node.constant == 0 && !isJava(node) && node.converted && node.converted->kind == Type::Kind::Pointer)
    return "it stands for a null pointer";
  for (const Node* part = &node; part != statement; part = part->parent)
    if (part->parent->kind == Kind::InitList && part != part->parent + 1 && mayHaveEffects(node))
      return "the values before it in the list come first";
  for (const Node& use : node.subtree())
    for (const Node& declared : statement->subtree())
      if (use.kind == Kind::Name && declared.kind == Kind::Variable && declared.symbol == use.symbol &&
          !node.contains(declared))
        return "it uses a variable that its statement declares";
  return nullptr;
}

}  // namespace

Handle extractToVariable(Program& program, const Handle& expression, const std::string& name) {
  checkIdentifier(name);
  // Earlier extractions only take work out of the statement; anything else that was inserted may have
  // effects.
  const Node* around = freeStatementOf(program.node(expression));
  if (around && program.writes(*around->tree, around->range,
                               [](std::string_view text) { return !isIdentifier(withoutSpace(text)); }))
    program.freshTree(expression.file());
  const Node& node = program.node(expression);
  const Node* statement = statementStartedBy(node);
  if (!statement) statement = statementIndifferentTo(node);
  if (const char* obstacle = obstacleToExtracting(node, statement))
    refuseAt(program, node, fmt::format("can't extract this expression: {}", obstacle),
             "this is the expression");
  const Node* owner =
      node.enclosingCallable() ? node.enclosingCallable() : node.ancestor(Kind::OtherDeclaration);
  for (const Node* other : nodesNamed(*node.tree, name))
    if ((owner ? owner : statement->parent)->contains(*other))
      refuseAt(program, *other, fmt::format("can't name the variable '{}'", name),
               "the function already uses that name");

  const Node& outer = withParens(node);
  const bool isObject = outer.is(Flag::Written) || outer.is(Flag::AddressTaken);
  const bool isPlain = node.tree->universe->language == Language::C || (isScalar(node.type) && !isObject);
  const std::string value = program.textOf(node);
  const Code declaration(
      fmt::format(splitAtCommas(value).size() > 1 ? fmt::runtime("{} = ({});") : fmt::runtime("{} = {};"),
                  isJava(node) ? java::declarationFor(node, name)
                  : isPlain    ? node.type->unqualified->declare(name)
                               : "auto&& " + name,
                  value));
  const bool isNamedAsIs = isPlain || node.is(Flag::LValue);
  const Handle handle = program.reserveHandle(expression.file());
  EditPlan plan;
  planBeside({program, declaration, plan, handle.state().mark}, *statement, Side::Before,
             layer::ordinary + 1);
  plan.replace(node.range,
               Snippet::standingFor(
                   node.range, isNamedAsIs ? name : fmt::format("static_cast<decltype({0})>({0})", name)));
  program.apply(*node.tree, plan);
  return handle;
}

}  // namespace weft
