#include "frontend/clang/Lowering.h"

namespace weft {
namespace {

/// One pair of square brackets.
struct Indexing {
  const clang::Expr* base;
  const clang::Expr* subscript;
  clang::SourceLocation closingBracket;
  /// Written as `i[a]`.
  bool isReversed = false;
};

std::optional<Indexing> indexingOf(const clang::Expr& expression) {
  if (const auto* access = llvm::dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    if (access->getLHS()->getType()->isIntegerType())
      return Indexing{access->getRHS(), access->getLHS(), access->getRBracketLoc(), true};
    return Indexing{access->getLHS(), access->getRHS(), access->getRBracketLoc()};
  }
  const auto* call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&expression);
  if (!call || call->getOperator() != clang::OO_Subscript || call->getNumArgs() != 2 ||
      sequenceElementOf(call->getArg(0)->IgnoreImpCasts()->getType()).isNull())
    return std::nullopt;
  return Indexing{call->getArg(0), call->getArg(1), call->getRParenLoc()};
}

/// Whether the elements are part of the object itself.
bool holdsItsElements(clang::QualType type) {
  return type->isArrayType() || type->isVectorType() || standardTemplateOf(type) == "array";
}

bool isTrivialAssignment(const clang::CXXOperatorCallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  return call.getOperator() == clang::OO_Equal && callee && callee->isTrivial();
}

}  // namespace

/// Takes ranges from the operands: Clang finds where `a + b + c` begins by walking down to `a`.
std::optional<Kind> Lowering::operationParts(NodeIndex node, const clang::Expr& whole, Use use) {
  if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&whole))
    return binary(node, operation->getOpcode(), operation->getOperatorLoc(), operation->getLHS(),
                  operation->getRHS(), use);
  if (const auto* group = llvm::dyn_cast<clang::ParenExpr>(&whole)) {
    out().cover(node, group->getSourceRange());
    expression(group->getSubExpr(), Role::Operand, use);
    return Kind::Paren;
  }
  if (const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(&whole))
    return unary(node, operation->getOpcode(), operation->getOperatorLoc(), operation->getSubExpr(), use);
  if (arrayAccess(node, whole, use)) return Kind::ArrayAccess;
  if (const auto* overloaded = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&whole))
    return overloadedOperator(node, *overloaded, use);
  if (const auto* called = llvm::dyn_cast<clang::CallExpr>(&whole)) return call(node, *called);
  if (const auto* conversion = llvm::dyn_cast<clang::ExplicitCastExpr>(&whole))
    return cast(node, *conversion, use);
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&whole)) {
    expression(choice->getCond(), Role::Condition);
    expression(choice->getTrueExpr(), Role::Then, use);
    expression(choice->getFalseExpr(), Role::Else, use);
    return Kind::Conditional;
  }
  if (const auto* rewritten = llvm::dyn_cast<clang::CXXRewrittenBinaryOperator>(&whole)) {
    const auto form = rewritten->getDecomposedForm();
    if (const auto* inner = llvm::dyn_cast<clang::CallExpr>(form.InnerBinOp))
      refer(node, inner->getDirectCallee());
    out().name(node, rewritten->getOperatorLoc());
    flag(node, Flag::HiddenEffects);
    initializer(node, form.LHS, Role::Argument);
    initializer(node, form.RHS, Role::Argument);
    return Kind::Call;
  }
  return std::nullopt;
}

Kind Lowering::unary(NodeIndex node, clang::UnaryOperatorKind operation, clang::SourceLocation at,
                     const clang::Expr* operand, Use use) {
  out()[node].text = clang::UnaryOperator::getOpcodeStr(operation);
  out().name(node, at);
  flag(node, Flag::Postfix, clang::UnaryOperator::isPostfix(operation));
  if (clang::UnaryOperator::isIncrementDecrementOp(operation))
    use = read | written | (use & bound);
  else if (operation == clang::UO_AddrOf)
    use = bound;
  else if (operation != clang::UO_Real && operation != clang::UO_Imag)
    use = read;
  expression(operand, Role::Operand, use);
  return Kind::Unary;
}

Kind Lowering::binary(NodeIndex node, clang::BinaryOperatorKind operation, clang::SourceLocation at,
                      const clang::Expr* left, const clang::Expr* right, Use use) {
  out()[node].text = clang::BinaryOperator::getOpcodeStr(operation);
  Use leftUse = read;
  if (clang::BinaryOperator::isAssignmentOp(operation))
    leftUse = written | (operation == clang::BO_Assign ? unused : read) | (use & bound);
  if (operation == clang::BO_Comma) leftUse = unused;
  if (operation == clang::BO_PtrMemD) leftUse = use | bound;
  expression(left, Role::Left, leftUse);
  if (operation == clang::BO_Comma) {
    // After a cast, Clang places every comma of `(a, b)` at the opening parenthesis.
    out().coverChildren(node);
    out().coverNext(node, clang::tok::comma);
    if (const Offset end = out()[node].range.end; end > 0) out()[node].name = {end - 1, end};
  } else {
    out().name(node, at);
  }
  expression(right, Role::Right, operation == clang::BO_Comma ? use : read);
  return Kind::Binary;
}

bool Lowering::arrayAccess(NodeIndex node, const clang::Expr& whole, Use use) {
  llvm::SmallVector<Indexing, 4> levels;
  const clang::Expr* base = &whole;
  for (auto level = indexingOf(whole); level; level = indexingOf(*base)) {
    if (level->isReversed && !levels.empty()) break;
    levels.push_back(*level);
    base = level->base->IgnoreImpCasts();
    if (!base->isTypeDependent() && !holdsItsElements(base->getType())) use = read;
    if (level->isReversed) break;
  }
  if (levels.empty()) return false;
  // An array that is only subscripted doesn't count as decayed.
  const NodeIndex baseNode = out().next();
  const bool isInPlace = holdsItsElements(base->getType());
  expression(isInPlace ? base : levels.back().base, Role::Base, base->isTypeDependent() ? use | read : use);
  if (isInPlace && baseNode != out().next())
    out()[baseNode].converted = catalog_.typeOf(levels.back().base->getType());
  for (const Indexing& level : llvm::reverse(levels)) expression(level.subscript, Role::Subscript);
  out().cover(node, levels.front().closingBracket);
  return true;
}

Kind Lowering::overloadedOperator(NodeIndex node, const clang::CXXOperatorCallExpr& call, Use use) {
  const clang::OverloadedOperatorKind operation = call.getOperator();
  const bool isPostfix =
      (operation == clang::OO_PlusPlus || operation == clang::OO_MinusMinus) && call.getNumArgs() == 2;
  const bool isBracketed = operation == clang::OO_Call || operation == clang::OO_Subscript;
  // In a template Clang makes a call of any operator that has overloads in sight.
  const bool isUnresolved = llvm::isa<clang::UnresolvedLookupExpr>(call.getCallee());
  if ((isUnresolved && !isBracketed && operation != clang::OO_Arrow) || isTrivialAssignment(call)) {
    if (isPostfix || call.getNumArgs() == 1)
      return unary(node, clang::UnaryOperator::getOverloadedOpcode(operation, isPostfix),
                   call.getOperatorLoc(), call.getArg(0), use);
    return binary(node, clang::BinaryOperator::getOverloadedOpcode(operation), call.getOperatorLoc(),
                  call.getArg(0), call.getArg(1), use);
  }
  refer(node, call.getDirectCallee());
  flag(node, Flag::Postfix, isPostfix);
  if (isBracketed)
    out().cover(node, call.getRParenLoc());
  else
    out().name(node, call.getOperatorLoc());
  for (unsigned i = 0; i < (isPostfix ? 1 : call.getNumArgs()); ++i)
    initializer(node, call.getArg(i), Role::Argument);
  return Kind::Call;
}

Kind Lowering::call(NodeIndex node, const clang::CallExpr& call) {
  const NodeIndex first = out().next();
  expression(call.getCallee(), Role::Callee, call.getDirectCallee() ? unused : read);
  refer(node, call.getDirectCallee());
  if (first != out().next()) {
    const Node& callee = out()[first].withoutParens();
    if (callee.kind == Kind::Name || callee.kind == Kind::Member) {
      out()[node].name = callee.name;
      out()[node].text = callee.text;
      if (!out()[node].symbol && callee.symbol && callee.symbol->kind == Symbol::Kind::Function)
        out()[node].symbol = callee.symbol;
    }
  }
  const Within unrun(*this, bitIf(call.isUnevaluatedBuiltinCall(context_), Flag::Unevaluated));
  for (const clang::Expr* argument : call.arguments()) initializer(node, argument, Role::Argument);
  out().cover(node, call.getRParenLoc());
  return Kind::Call;
}

Kind Lowering::cast(NodeIndex node, const clang::ExplicitCastExpr& cast, Use use) {
  out().cover(node, cast.getBeginLoc());
  if (!llvm::isa<clang::CStyleCastExpr>(cast)) out().cover(node, cast.getEndLoc());
  typeParts(cast.getTypeInfoAsWritten());
  const clang::Expr* operand = cast.getSubExpr();
  if (llvm::isa<clang::CXXFunctionalCastExpr>(cast) && cast.getCastKind() == clang::CK_ConstructorConversion)
    if (const auto kind = objectParts(node, *operand->IgnoreImplicit())) return *kind;
  use = cast.isGLValue() ? use | bound : cast.getType()->isVoidType() ? unused : read;
  expression(operand, Role::Operand, use);
  return Kind::Cast;
}

}  // namespace weft
