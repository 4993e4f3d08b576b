#include <clang/AST/StmtOpenMP.h>

#include "frontend/clang/Lowering.h"

namespace weft {
namespace {

/// The statement as the user wrote it, within what Clang makes of a pragma or a coroutine. Null if none.
const clang::Stmt* writtenStatement(const clang::Stmt* statement) {
  while (statement) {
    if (const auto* directive = llvm::dyn_cast<clang::OMPExecutableDirective>(statement))
      statement = directive->hasAssociatedStmt() && !directive->isStandaloneDirective()
                      ? directive->getRawStmt()
                      : nullptr;
    else if (const auto* captured = llvm::dyn_cast<clang::CapturedStmt>(statement))
      statement = captured->getCapturedStmt();
    else if (const auto* loop = llvm::dyn_cast<clang::OMPCanonicalLoop>(statement))
      statement = loop->getLoopStmt();
    else if (const auto* coroutine = llvm::dyn_cast<clang::CoroutineBodyStmt>(statement))
      statement = coroutine->getBody();
    else
      break;
  }
  return statement;
}

bool endsBeforeItsSemicolon(Kind kind) {
  return kind == Kind::ExpressionStatement || kind == Kind::DoWhile || kind == Kind::OtherStatement ||
         (kind >= Kind::Return && kind <= Kind::Goto);
}

}  // namespace

bool Lowering::isTooDeep(const clang::Stmt& at) {
  if (depth_ >= maxDepth && tooDeep_.isInvalid()) tooDeep_ = at.getBeginLoc();
  return depth_ >= maxDepth;
}

void Lowering::statement(const clang::Stmt* statement, Role role) {
  statement = writtenStatement(statement);
  if (!statement || isTooDeep(*statement)) return;
  if (const auto* attributed = llvm::dyn_cast<clang::AttributedStmt>(statement)) {
    const NodeIndex node = out().next();
    this->statement(attributed->getSubStmt(), role);
    // An attribute that a pragma made has no token.
    if (node != out().next()) out().cover(node, attributed->getAttrLoc());
    return;
  }
  const NodeIndex node = open(Kind::OtherStatement, role);
  const Kind kind = statementParts(node, *statement);
  out()[node].kind = kind;
  if (endsBeforeItsSemicolon(kind)) {
    out().coverChildren(node);
    out().coverNext(node, clang::tok::semi);
  }
  close(node);
}

Kind Lowering::statementParts(NodeIndex node, const clang::Stmt& whole) {
  if (const auto* value = llvm::dyn_cast<clang::Expr>(&whole)) {
    expression(value, Role::Operand, unused);
    return Kind::ExpressionStatement;
  }
  if (const auto* block = llvm::dyn_cast<clang::CompoundStmt>(&whole)) {
    out().cover(node, block->getSourceRange());
    for (const clang::Stmt* child : block->body()) statement(child, Role::None);
    return Kind::Block;
  }
  if (const auto* group = llvm::dyn_cast<clang::DeclStmt>(&whole)) {
    out().cover(node, group->getSourceRange());
    declarations(llvm::ArrayRef<const clang::Decl*>(group->decl_begin(), group->decl_end()),
                 Setting::InStatement, group->getBeginLoc());
    return Kind::DeclarationStatement;
  }
  if (const auto* empty = llvm::dyn_cast<clang::NullStmt>(&whole)) {
    // Clang also makes one up for a label that ends a block.
    const auto token = out().tokens().find(empty->getSemiLoc());
    if (token && out().tokens()[*token].kind == clang::tok::semi) out().coverToken(node, *token);
    return Kind::Empty;
  }
  if (const auto* attempt = llvm::dyn_cast<clang::CXXTryStmt>(&whole)) {
    out().cover(node, attempt->getTryLoc());
    if (const auto* constructor = std::exchange(tryingConstructor_, nullptr)) initializers(*constructor);
    statement(attempt->getTryBlock(), Role::Body);
    for (unsigned i = 0; i < attempt->getNumHandlers(); ++i) statement(attempt->getHandler(i), Role::None);
    return Kind::Try;
  }
  if (const auto* handler = llvm::dyn_cast<clang::CXXCatchStmt>(&whole)) {
    out().cover(node, handler->getCatchLoc());
    if (const auto* caught = handler->getExceptionDecl())
      declaration(*caught, {Setting::Caught, Role::Variable});
    statement(handler->getHandlerBlock(), Role::Body);
    return Kind::Catch;
  }
  return controlParts(node, whole);
}

void Lowering::condition(const clang::VarDecl* variable, const clang::Expr* value) {
  if (variable)
    declaration(*variable, {Setting::Bare, Role::Condition});
  else
    expression(value, Role::Condition);
}

Kind Lowering::controlParts(NodeIndex node, const clang::Stmt& whole) {
  out().cover(node, whole.getBeginLoc());
  if (const auto* choice = llvm::dyn_cast<clang::IfStmt>(&whole)) {
    flag(node, Flag::Constexpr, choice->isConstexpr());
    statement(choice->getInit(), Role::Init);
    {
      const Within constant(*this, bitIf(choice->isConstexpr(), Flag::ConstantContext));
      condition(choice->getConditionVariable(), choice->getCond());
    }
    statement(choice->getThen(), Role::Then);
    statement(choice->getElse(), Role::Else);
    return choice->isConsteval() ? Kind::OtherStatement : Kind::If;
  }
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(&whole)) {
    statement(loop->getInit(), Role::Init);
    condition(loop->getConditionVariable(), loop->getCond());
    expression(loop->getInc(), Role::Step, unused);
    statement(loop->getBody(), Role::Body);
    return Kind::For;
  }
  if (const auto* loop = llvm::dyn_cast<clang::CXXForRangeStmt>(&whole)) {
    const clang::QualType range = loop->getRangeInit()->getType();
    flag(node, Flag::HiddenEffects, !range->isArrayType() && sequenceElementOf(range).isNull());
    statement(loop->getInit(), Role::Init);
    declaration(*loop->getLoopVariable(), {Setting::RangeVariable, Role::Variable});
    expression(loop->getRangeInit(), Role::Operand, read | bound);
    statement(loop->getBody(), Role::Body);
    return Kind::ForEach;
  }
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(&whole)) {
    condition(loop->getConditionVariable(), loop->getCond());
    statement(loop->getBody(), Role::Body);
    return Kind::While;
  }
  if (const auto* loop = llvm::dyn_cast<clang::DoStmt>(&whole)) {
    statement(loop->getBody(), Role::Body);
    expression(loop->getCond(), Role::Condition);
    out().cover(node, loop->getRParenLoc());
    return Kind::DoWhile;
  }
  if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(&whole)) {
    statement(choice->getInit(), Role::Init);
    condition(choice->getConditionVariable(), choice->getCond());
    statement(choice->getBody(), Role::Body);
    return Kind::Switch;
  }
  if (const auto* branch = llvm::dyn_cast<clang::SwitchCase>(&whole)) {
    if (const auto* valued = llvm::dyn_cast<clang::CaseStmt>(branch)) {
      constantExpression(valued->getLHS(), Role::Operand);
      constantExpression(valued->getRHS(), Role::Operand);
    }
    out().cover(node, branch->getColonLoc());
    statement(branch->getSubStmt(), Role::Body);
    return Kind::Case;
  }
  if (const auto* label = llvm::dyn_cast<clang::LabelStmt>(&whole)) {
    refer(node, label->getDecl());
    out().name(node, label->getIdentLoc());
    out().coverNext(node, clang::tok::colon);
    statement(label->getSubStmt(), Role::Body);
    return Kind::Label;
  }
  return jumpParts(node, whole);
}

Kind Lowering::jumpParts(NodeIndex node, const clang::Stmt& whole) {
  if (llvm::isa<clang::BreakStmt>(whole)) return Kind::Break;
  if (llvm::isa<clang::ContinueStmt>(whole)) return Kind::Continue;
  if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&whole)) {
    initializer(node, exit->getRetValue(), Role::Operand);
    return Kind::Return;
  }
  if (const auto* jump = llvm::dyn_cast<clang::GotoStmt>(&whole)) {
    refer(node, jump->getLabel());
    out().name(node, jump->getLabelLoc());
    return Kind::Goto;
  }
  if (const auto* jump = llvm::dyn_cast<clang::IndirectGotoStmt>(&whole)) {
    expression(jump->getTarget(), Role::Operand);
    return Kind::Goto;
  }
  out().cover(node, whole.getEndLoc());
  if (const auto* exit = llvm::dyn_cast<clang::CoreturnStmt>(&whole)) {
    out()[node].text = "co_return";
    initializer(node, exit->getOperand(), Role::Operand);
    return Kind::OtherStatement;
  }
  if (llvm::isa<clang::AsmStmt>(whole)) out()[node].text = "asm";
  for (const clang::Stmt* child : whole.children()) {
    if (const auto* operand = llvm::dyn_cast_or_null<clang::Expr>(child))
      expression(operand, Role::Operand, read | written | bound);
    else
      statement(child, Role::None);
  }
  return Kind::OtherStatement;
}

}  // namespace weft
