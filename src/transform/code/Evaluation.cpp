#include "transform/code/Evaluation.h"

#include <ranges>

#include "transform/code/CForms.h"
#include "transform/code/PlanStatement.h"
#include "transform/java/PlanInserts.h"

namespace weft {
namespace {

bool hasOwnEffect(const Node& node) {
  if (node.is(Flag::Unevaluated)) return false;
  if (node.is(Flag::Written) || node.is(Flag::HiddenEffects) || (node.type && node.type->isVolatile))
    return true;
  switch (node.kind) {
    case Kind::Call:
    case Kind::Construct:
    case Kind::New:
    case Kind::Delete:
    case Kind::Throw:
    case Kind::StatementExpression:
    case Kind::OtherExpression: return true;
    default:
      return isAssignment(node) ||
             (node.type && node.type->kind == Type::Kind::Dependent && node.kind != Kind::Name);
  }
}

bool isAutomaticVariable(const Node& node) {
  return node.kind == Kind::Variable && node.symbol && node.symbol->storage == Symbol::Storage::Automatic;
}

/// Whether `part` is the first thing that its statement evaluates, and only once.
bool leadsStatement(const Node& part) {
  const Node& statement = *part.parent;
  switch (statement.kind) {
    case Kind::ExpressionStatement:
    case Kind::Return: return true;
    case Kind::Goto: return isJava(statement);
    case Kind::For: return part.role == Role::Init;
    case Kind::DeclarationStatement:
    case Kind::ForEach:
    case Kind::If:
    case Kind::Switch:
      return &part == &statement + 1 || (part.role == Role::Operand && !statement.child(Role::Init));
    default: return false;
  }
}

bool bindsTemporary(const Node& call) {
  const Type* callee = call.symbol ? call.symbol->type : nullptr;
  const auto isReference = [](const Type* type) { return type->kind == Type::Kind::Reference; };
  if (callee && std::ranges::none_of(callee->parameters, isReference)) return false;
  // A default argument may be one.
  if (callee && call.children(Role::Argument).size() < callee->parameters.size()) return true;
  return std::ranges::any_of(call.children(Role::Argument), [](const Node* argument) {
    return !argument->is(Flag::LValue) || argument->is(Flag::Read);
  });
}

}  // namespace

const Node& withParens(const Node& node) {
  const Node* outer = &node;
  while (outer->parent->kind == Kind::Paren) outer = outer->parent;
  return *outer;
}

bool isConditionalOperand(const Node& node) {
  const Node& parent = *node.parent;
  if (parent.kind == Kind::Conditional) return node.role != Role::Condition;
  if (parent.kind == Kind::OtherExpression) return !isJava(node) || &node != &parent + 1;
  if (parent.kind == Kind::Lambda) return true;
  return parent.kind == Kind::Binary && node.role == Role::Right &&
         (parent.text == "&&" || parent.text == "||");
}

bool isAssignment(const Node& node) {
  return node.kind == Kind::Binary && node.text.ends_with('=') && node.text != "==" && node.text != "!=" &&
         node.text != "<=" && node.text != ">=";
}

bool mayHaveEffects(const Node& node) { return std::ranges::any_of(node.subtree(), hasOwnEffect); }

bool isVoid(const Type* type) { return type && type->kind == Type::Kind::Void; }

bool isScalar(const Type* type) {
  return type && type->kind >= Type::Kind::Boolean && type->kind <= Type::Kind::Pointer;
}

bool neverRuns(const Node& expression) {
  if (expression.is(Flag::Unevaluated) || expression.is(Flag::ConstantContext)) return true;
  const Node* whole = &expression;
  while (whole->parent->isExpression()) whole = whole->parent;
  const Node& variable = *whole->parent;
  if (isJava(variable))
    return whole->role == Role::Init && variable.isDeclaration() && variable.type->isConst &&
           java::isCompileTimeConstant(*whole);
  if (variable.kind != Kind::Variable) return false;
  // Other constants may depend on a const with a constant value, and a static gets its own before all else.
  const bool isConst =
      variable.type && variable.type->isConst && variable.tree->universe->language == Language::Cpp;
  return variable.is(Flag::Constexpr) || (whole->constant && (isConst || !isAutomaticVariable(variable)));
}

bool mayRunInCompiler(const Node& node) {
  if (node.tree->universe->language != Language::Cpp) return false;
  for (const Node* outer = &node; outer; outer = outer->parent) {
    if ((outer->is(Flag::Constexpr) && outer->isDeclaration()) || outer->is(Flag::ConstantContext))
      return true;
    if (outer->kind == Kind::Function) break;
  }
  return false;
}

bool mayMakeTemporaries(const Node& expression) {
  const bool isC = expression.tree->universe->language == Language::C;
  return std::ranges::any_of(expression.subtree(), [&](const Node& node) {
    // A compound literal lasts as long as its block.
    if (isC) return node.kind == Kind::InitList;
    if (!node.isExpression() || node.role == Role::Callee) return false;
    if (node.is(Flag::HiddenEffects) && &node != &expression) return true;
    if ((node.kind == Kind::Call || node.kind == Kind::Construct) && bindsTemporary(node)) return true;
    return &node != &expression && !node.is(Flag::LValue) && !isScalar(node.type) && !isVoid(node.type);
  });
}

const Node* statementStartedBy(const Node& expression) {
  const Node* part = &expression;
  for (; part->parent->isExpression(); part = part->parent) {
    if (isConditionalOperand(*part)) return nullptr;
    for (const Node& sibling : part->parent->children()) {
      const bool comesLater =
          &sibling > part && (isConditionalOperand(sibling) || part->parent->text == "," || isJava(sibling));
      const bool isTarget = sibling.role == Role::Left && isAssignment(*part->parent) &&
                            std::ranges::none_of(sibling.descendants(), hasOwnEffect);
      if (&sibling != part && !comesLater && !isTarget && mayHaveEffects(sibling)) return nullptr;
    }
  }
  if (part->role == Role::Init && isAutomaticVariable(*part->parent)) part = part->parent;
  for (; leadsStatement(*part); part = part->parent)
    if (isFreeStatement(*part->parent)) return part->parent;
  return nullptr;
}

const Node* statementMadeOf(const Node& expression) {
  const Node* statement = statementStartedBy(expression);
  if (!statement) return nullptr;
  const Node* whole = &withParens(expression);
  const Node& parent = *whole->parent;
  if ((parent.kind == Kind::Cast && isVoid(parent.type)) ||
      (isAssignment(parent) && whole->role == Role::Right))
    whole = &withParens(parent);
  if (whole->parent == statement) return statement->kind == Kind::ExpressionStatement ? statement : nullptr;
  const Node& variable = *whole->parent;
  return variable.kind == Kind::Variable && variable.parent == statement &&
                 statement->kind == Kind::DeclarationStatement && !nextSiblingOf(variable)
             ? statement
             : nullptr;
}

Code fitForConstants(const Node& node, const Code& code) {
  if (!mayRunInCompiler(node) || code.isRemark() || code.jumps()) return code;
  if (code.declares() && !code.mentions({"static", "thread_local"})) return code;
  const Node* function = node.kind == Kind::Function ? &node : node.ancestor(Kind::Function);
  const auto isOwn = [&](const CodeToken& token) {
    if (!token.isWord() || isKeyword(token.text)) return true;
    return function && std::ranges::any_of(function->descendants(), [&](const Node& each) {
             return each.isDeclaration() && each.text == token.text;
           });
  };
  if (std::ranges::all_of(code.tokens(), isOwn) && !code.mentions({"static", "thread_local"})) return code;
  // A constexpr function can't hold a static, but a lambda in it can.
  const bool needsLambda = code.mentions({"static", "thread_local"});
  return cforms::onlyAtRunTime(needsLambda ? "[&] {\n" + code.text() + "\n}();" : code.text(),
                               code.fitsInLine());
}

Code fitForLambda(const Program& program, const Node& node, const Code& code) {
  if (code.jumps())
    refuseAt(program, node, "can't jump out of this expression from inserted code",
             "code here runs inside a lambda", "insert it at the enclosing statement");
  const Node* callable = node.enclosingCallable();
  if (!callable || callable->kind != Kind::Function) return code;
  std::string text = code.text();
  for (const CodeToken& token : std::views::reverse(code.tokens()))
    if (token.is({"__func__", "__FUNCTION__"}))
      text.replace(token.range.begin, token.range.size(), '"' + std::string(callable->text) + '"');
  return text;
}

}  // namespace weft
