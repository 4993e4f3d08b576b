#include <clang/AST/ExprConcepts.h>

#include "frontend/clang/Lowering.h"

namespace weft {
namespace {

bool isLiteral(const clang::Expr& expression) {
  return llvm::isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::StringLiteral,
                   clang::CharacterLiteral, clang::ImaginaryLiteral, clang::CXXBoolLiteralExpr,
                   clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr, clang::PredefinedExpr,
                   clang::UserDefinedLiteral>(expression);
}

bool isNeverWritten(const clang::Expr& expression) {
  const auto* self = llvm::dyn_cast<clang::CXXThisExpr>(&expression);
  return self ? self->isImplicit() : llvm::isa<clang::ImplicitValueInitExpr, clang::NoInitExpr>(expression);
}

/// What lies inside a wrapper that changes nothing, or null.
const clang::Expr* unwrap(const clang::Expr& expression) {
  if (const auto* full = llvm::dyn_cast<clang::FullExpr>(&expression)) return full->getSubExpr();
  if (const auto* temporary = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(&expression))
    return temporary->getSubExpr();
  if (const auto* list = llvm::dyn_cast<clang::CXXStdInitializerListExpr>(&expression))
    return list->getSubExpr();
  if (const auto* opaque = llvm::dyn_cast<clang::OpaqueValueExpr>(&expression))
    return opaque->getSourceExpr();
  if (const auto* pseudo = llvm::dyn_cast<clang::PseudoObjectExpr>(&expression))
    return pseudo->getSyntacticForm();
  if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(&expression)) return list->getSyntacticForm();
  return nullptr;
}

/// Clang makes `co_yield x` into `co_await promise.yield_value(x)`.
const clang::Expr* yieldedValue(const clang::Expr& awaited) {
  const clang::Expr* bare = awaited.IgnoreImplicit();
  if (const auto* await = llvm::dyn_cast<clang::UnaryOperator>(bare))
    return yieldedValue(*await->getSubExpr());
  const auto* call = llvm::dyn_cast<clang::CallExpr>(bare);
  if (!call || call->getNumArgs() == 0) return bare;
  return llvm::isa<clang::CXXOperatorCallExpr>(call) ? yieldedValue(*call->getArg(0)) : call->getArg(0);
}

/// Whether the value of an operator, cast or call can be a constant, given what is known of its operands.
bool hasConstantOperands(const Node& node) {
  return std::ranges::all_of(node.children(), [&](const Node& child) {
    return child.constant || child.role == Role::Callee || child.role == Role::None ||
           (node.kind == Kind::Cast && child.kind == Kind::Literal &&
            child.type->kind == Type::Kind::Floating);
  });
}

bool mayBeConstant(const Node& node, const clang::Expr& expression) {
  switch (node.kind) {
    case Kind::Literal:
    case Kind::SizeOf: return true;
    case Kind::Name:
    case Kind::Member:
      return node.symbol && (node.symbol->kind == Symbol::Kind::Enumerator ||
                             (node.symbol->kind == Symbol::Kind::Variable && node.type->isConst));
    case Kind::Call: {
      const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression);
      const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
      return callee && callee->isConstexpr() && callee->getBuiltinID() == 0 && hasConstantOperands(node);
    }
    case Kind::Unary:
    case Kind::Binary:
    case Kind::Conditional:
    case Kind::Cast: return hasConstantOperands(node);
    default: return false;
  }
}

}  // namespace

Lowering::Peeled Lowering::peel(const clang::Expr* expression, Use use) {
  Peeled peeled{expression, use};
  for (const clang::Expr*& core = peeled.core; core;) {
    if (const auto* conversion = llvm::dyn_cast<clang::ImplicitCastExpr>(core)) {
      core = conversion->getSubExpr();
      if (conversion->getCastKind() == clang::CK_LValueToRValue) peeled.use = read;
      if (conversion->getCastKind() == clang::CK_ArrayToPointerDecay) peeled.use = bound;
      if (conversion->getCastKind() != clang::CK_UserDefinedConversion) continue;
      peeled.hidesEffects = true;
      peeled.use = read | bound;
      if (const auto* call = llvm::dyn_cast<clang::CXXMemberCallExpr>(core->IgnoreImplicit()))
        core = call->getImplicitObjectArgument();
    } else if (const auto* temporary = llvm::dyn_cast<clang::CXXBindTemporaryExpr>(core)) {
      peeled.hidesEffects = true;
      core = temporary->getSubExpr();
    } else if (const auto* made = llvm::dyn_cast<clang::CXXConstructExpr>(core);
               made && made->getParenOrBraceRange().isInvalid() &&
               !llvm::isa<clang::CXXTemporaryObjectExpr>(made) &&
               (made->getNumArgs() < 2 || made->getArg(1)->isDefaultArgument())) {
      const bool isTrivial = made->getConstructor()->isTrivial();
      peeled.hidesEffects |= !isTrivial;
      peeled.use = isTrivial ? read : read | bound;
      core = made->getNumArgs() > 0 ? made->getArg(0) : nullptr;
    } else if (const auto* marked = llvm::dyn_cast<clang::UnaryOperator>(core);
               marked && marked->getOpcode() == clang::UO_Extension) {
      if (peeled.prefix.isInvalid()) peeled.prefix = marked->getOperatorLoc();
      core = marked->getSubExpr();
    } else if (llvm::isa<clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr>(core)) {
      peeled.hidesEffects = true;
      core = nullptr;
    } else if (isNeverWritten(*core)) {
      core = nullptr;
    } else if (const clang::Expr* inner = unwrap(*core)) {
      core = inner;
    } else {
      break;
    }
  }
  return peeled;
}

bool Lowering::expression(const clang::Expr* expression, Role role, Use use) {
  const Peeled peeled = peel(expression, use);
  if (!peeled.core || isTooDeep(*peeled.core)) return peeled.hidesEffects;
  const clang::Expr& core = *peeled.core;
  const NodeIndex node = open(Kind::OtherExpression, role);
  // In a template, what will be an object isn't known yet.
  const bool isObject = core.isGLValue() || core.isTypeDependent();
  out()[node].flags |= (isObject ? peeled.use : unused) | bitIf(core.isLValue(), Flag::LValue) |
                       bitIf(core.isXValue(), Flag::XValue) | bitIf(peeled.hidesEffects, Flag::HiddenEffects);
  const Type* type = catalog_.typeOf(core.getType().isNull() ? context_.DependentTy : core.getType());
  out()[node].type = type;
  out()[node].converted =
      expression->getType() == core.getType() ? type : catalog_.typeOf(expression->getType());
  const Kind kind = expressionParts(node, core, isObject ? peeled.use : read);
  out()[node].kind = kind;
  out().cover(node, peeled.prefix);
  if (!close(node)) return peeled.hidesEffects;
  fold(node, core);
  return false;
}

void Lowering::constantExpression(const clang::Expr* value, Role role) {
  const Within constant(*this, bit(Flag::ConstantContext));
  expression(value, role);
}

void Lowering::unevaluated(const clang::Expr* value, Role role) {
  const Within unrun(*this, bit(Flag::Unevaluated));
  expression(value, role, unused);
}

void Lowering::initializer(NodeIndex parent, const clang::Expr* value, Role role) {
  if (!value) return;
  // Clang shows no conversions in a template, so there a value can't be told from a binding.
  const bool mayBeRead = (inherited_ & bit(Flag::Templated)) != 0;
  const bool hidesEffects = expression(value, role, mayBeRead ? read | bound : bound);
  flag(parent, Flag::HiddenEffects, hidesEffects);
}

/// Asks Clang only where the operands are constants, since each question walks the whole expression.
void Lowering::fold(NodeIndex index, const clang::Expr& expression) {
  Node& node = out()[index];
  const Type::Kind kind = node.type->kind;
  if (kind != Type::Kind::Integer && kind != Type::Kind::Boolean && kind != Type::Kind::Enum) return;
  if (node.kind == Kind::Paren && node.descendantCount > 0) node.constant = out()[index + 1].constant;
  if (expression.isValueDependent() || node.type->isVolatile || !mayBeConstant(node, expression)) return;
  if (node.kind == Kind::Literal && out().tokens()[node.range.begin].dependsOnCompiler) return;
  clang::Expr::EvalResult result;
  if (expression.EvaluateAsInt(result, context_)) node.constant = result.Val.getInt().tryExtValue();
}

Kind Lowering::expressionParts(NodeIndex node, const clang::Expr& whole, Use use) {
  if (isLiteral(whole)) {
    out().cover(node, whole.getSourceRange());
    flag(node, Flag::HiddenEffects, llvm::isa<clang::UserDefinedLiteral>(whole));
    return Kind::Literal;
  }
  if (const auto kind = nameParts(node, whole, use)) return *kind;
  if (const auto kind = operationParts(node, whole, use)) return *kind;
  if (const auto kind = objectParts(node, whole)) return *kind;
  out().cover(node, whole.getSourceRange());
  if (const auto kind = queryParts(node, whole)) return *kind;
  return otherParts(node, whole);
}

std::optional<Kind> Lowering::nameParts(NodeIndex node, const clang::Expr& whole, Use use) {
  const auto unresolved = [&](const auto& reference, const clang::DeclarationNameInfo& name) {
    out().cover(node, reference.getSourceRange());
    out().name(node, name.getSourceRange());
    out()[node].text = catalog_.keep(name.getAsString());
  };
  const auto unresolvedMember = [&](const auto& reference) {
    unresolved(reference, reference.getMemberNameInfo());
    flag(node, Flag::Arrow, reference.isArrow() && !reference.isImplicitAccess());
    if (!reference.isImplicitAccess())
      expression(reference.getBase(), Role::Base, reference.isArrow() ? read : use | bound);
    templateArguments(reference.template_arguments());
    return Kind::Member;
  };
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&whole)) {
    refer(node, name->getDecl());
    out().name(node, name->getNameInfo().getSourceRange());
    if (name->hasQualifier() || name->hasExplicitTemplateArgs()) out().cover(node, name->getSourceRange());
    templateArguments(name->template_arguments());
    return Kind::Name;
  }
  if (const auto* access = llvm::dyn_cast<clang::MemberExpr>(&whole)) {
    member(node, *access, use);
    return Kind::Member;
  }
  if (const auto* overloads = llvm::dyn_cast<clang::OverloadExpr>(&whole)) {
    if (overloads->getNumDecls() == 1) refer(node, *overloads->decls_begin());
    if (const auto* access = llvm::dyn_cast<clang::UnresolvedMemberExpr>(overloads))
      return unresolvedMember(*access);
    unresolved(*overloads, overloads->getNameInfo());
    templateArguments(overloads->template_arguments());
    return Kind::Name;
  }
  if (const auto* access = llvm::dyn_cast<clang::CXXDependentScopeMemberExpr>(&whole))
    return unresolvedMember(*access);
  if (const auto* name = llvm::dyn_cast<clang::DependentScopeDeclRefExpr>(&whole)) {
    unresolved(*name, name->getNameInfo());
    templateArguments(name->template_arguments());
    return Kind::Name;
  }
  return std::nullopt;
}

void Lowering::member(NodeIndex node, const clang::MemberExpr& access, Use use) {
  refer(node, access.getMemberDecl());
  out().name(node, access.getMemberNameInfo().getSourceRange());
  out().cover(node, {access.getQualifierLoc().getBeginLoc(), access.getRAngleLoc()});
  // The way through an anonymous struct or union isn't written.
  const clang::MemberExpr* outermost = &access;
  while (const auto* step = llvm::dyn_cast<clang::MemberExpr>(outermost->getBase()->IgnoreImpCasts())) {
    const auto* field = llvm::dyn_cast<clang::FieldDecl>(step->getMemberDecl());
    if (!field || !field->isAnonymousStructOrUnion()) break;
    outermost = step;
  }
  const clang::Expr* base = outermost->getBase();
  flag(node, Flag::Arrow, outermost->isArrow() && !outermost->isImplicitAccess());
  if (const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(access.getMemberDecl())) {
    const bool onlyMeasures = !sequenceElementOf(base->getType()).isNull() && method->getIdentifier() &&
                              (method->getName() == "size" || method->getName() == "empty");
    use = onlyMeasures ? read : bound;
  } else if (!llvm::isa<clang::FieldDecl>(access.getMemberDecl())) {
    use = unused;
  } else if (access.getMemberDecl()->getType()->isReferenceType()) {
    use = read;
  }
  expression(base, Role::Base, outermost->isArrow() ? read : use);
  templateArguments(access.template_arguments());
}

/// Expressions that make or end objects.
std::optional<Kind> Lowering::objectParts(NodeIndex node, const clang::Expr& whole) {
  const auto arguments = [&](const auto& all) {
    for (const clang::Stmt* argument : all)
      initializer(node, llvm::cast<clang::Expr>(argument), Role::Argument);
  };
  if (const auto* made = llvm::dyn_cast<clang::CXXConstructExpr>(&whole)) {
    refer(node, made->getConstructor());
    // Clang's range starts at the name of the variable or member that is made.
    out().cover(node, made->getParenOrBraceRange());
    if (llvm::isa<clang::CXXTemporaryObjectExpr>(made)) out().cover(node, made->getSourceRange());
    for (const clang::Expr* argument : made->arguments())
      flag(node, Flag::HiddenEffects,
           expression(argument, Role::Argument, made->getConstructor()->isTrivial() ? read : read | bound));
    return Kind::Construct;
  }
  if (const auto* made = llvm::dyn_cast<clang::CXXParenListInitExpr>(&whole)) {
    arguments(made->getUserSpecifiedInitExprs());
    out().cover(node, made->getEndLoc());
    out().coverChildren(node);
    out().coverPrevious(node, clang::tok::l_paren);
    return Kind::Construct;
  }
  if (!llvm::isa<clang::CXXUnresolvedConstructExpr, clang::ParenListExpr, clang::CXXScalarValueInitExpr,
                 clang::InitListExpr, clang::CompoundLiteralExpr, clang::CXXNewExpr, clang::CXXDeleteExpr,
                 clang::CXXThrowExpr, clang::LambdaExpr>(whole))
    return std::nullopt;
  out().cover(node, whole.getSourceRange());
  if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(&whole)) {
    initList(node, *list);
    return Kind::InitList;
  }
  if (const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(&whole)) {
    typeParts(literal->getTypeSourceInfo());
    expression(literal->getInitializer(), Role::Operand);
    return Kind::Cast;
  }
  if (const auto* made = llvm::dyn_cast<clang::CXXNewExpr>(&whole)) {
    arguments(made->placement_arguments());
    expression(made->getArraySize().value_or(nullptr), Role::Operand);
    initializer(node, made->getInitializer(), Role::Init);
    return Kind::New;
  }
  if (const auto* ended = llvm::dyn_cast<clang::CXXDeleteExpr>(&whole)) {
    expression(ended->getArgument(), Role::Operand);
    return Kind::Delete;
  }
  if (const auto* thrown = llvm::dyn_cast<clang::CXXThrowExpr>(&whole)) {
    initializer(node, thrown->getSubExpr(), Role::Operand);
    return Kind::Throw;
  }
  if (const auto* closure = llvm::dyn_cast<clang::LambdaExpr>(&whole)) {
    lambda(node, *closure);
    return Kind::Lambda;
  }
  arguments(whole.children());
  return Kind::Construct;
}

void Lowering::initList(NodeIndex node, const clang::InitListExpr& list) {
  const bool isCpp = context_.getLangOpts().CPlusPlus;
  for (const clang::Expr* element : list.inits()) {
    if (const auto* designated = llvm::dyn_cast_or_null<clang::DesignatedInitExpr>(element)) {
      for (const auto& designator : designated->designators()) {
        if (!designator.isFieldDesignator() || !designator.getFieldDecl()) continue;
        const NodeIndex name = open(Kind::Name, Role::None);
        refer(name, designator.getFieldDecl());
        out().name(name, designator.getFieldLoc());
        out()[name].type = out()[name].converted = catalog_.typeOf(designator.getFieldDecl()->getType());
        close(name);
      }
      for (unsigned i = 1; i < designated->getNumSubExprs(); ++i)
        constantExpression(designated->getSubExpr(i), Role::None);
      element = designated->getInit();
    }
    expression(element, Role::Operand, isCpp ? read | bound : read);
  }
  // Members that the list leaves out may have constructors or default initializers.
  const clang::QualType type = (list.getSemanticForm() ? list.getSemanticForm() : &list)->getType();
  if (type.isNull()) return;
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  flag(node, Flag::HiddenEffects, record && record->hasDefinition() && !record->isTrivial());
}

void Lowering::lambda(NodeIndex node, const clang::LambdaExpr& lambda) {
  const clang::CXXMethodDecl& body = *lambda.getCallOperator();
  out()[node].symbol = catalog_.symbolOf(&body);
  flag(node, Flag::Definition);
  flag(node, Flag::HiddenEffects, !lambda.getLambdaClass()->isTriviallyCopyable());
  for (const clang::LambdaCapture& capture : lambda.captures()) {
    if (!capture.isExplicit() || !capture.capturesVariable()) continue;
    if (lambda.isInitCapture(&capture)) {
      declaration(*capture.getCapturedVar(), {Setting::Bare});
      continue;
    }
    const NodeIndex name = open(Kind::Name, Role::None);
    refer(name, capture.getCapturedVar());
    out().name(name, capture.getLocation());
    out()[name].type = out()[name].converted =
        catalog_.typeOf(capture.getCapturedVar()->getType().getNonReferenceType());
    out()[name].flags |= bit(Flag::LValue) | (capture.getCaptureKind() == clang::LCK_ByRef ? bound : read);
    close(name);
  }
  const Within inside(*this, bitIf(lambda.isGenericLambda(), Flag::Templated), bit(Flag::ConstantContext));
  flag(node, Flag::Templated, lambda.isGenericLambda());
  parameters(body);
  statement(lambda.getBody(), Role::Body);
}

/// Questions that the compiler answers.
std::optional<Kind> Lowering::queryParts(NodeIndex node, const clang::Expr& whole) {
  if (const auto* trait = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&whole)) {
    out()[node].text = trait->getKind() == clang::UETT_SizeOf ? "sizeof" : "alignof";
    const Within unrun(*this, bitIf(!trait->getTypeOfArgument()->isVariableArrayType(), Flag::Unevaluated));
    if (trait->isArgumentType())
      typeParts(trait->getArgumentTypeInfo());
    else
      expression(trait->getArgumentExpr(), Role::Operand, unused);
  } else if (const auto* identity = llvm::dyn_cast<clang::CXXTypeidExpr>(&whole)) {
    out()[node].text = "typeid";
    const Within unrun(*this, bitIf(!identity->isPotentiallyEvaluated(), Flag::Unevaluated));
    if (!identity->isTypeOperand()) expression(identity->getExprOperand(), Role::Operand);
  } else if (const auto* question = llvm::dyn_cast<clang::CXXNoexceptExpr>(&whole)) {
    out()[node].text = "noexcept";
    unevaluated(question->getOperand(), Role::Operand);
  } else if (const auto* offset = llvm::dyn_cast<clang::OffsetOfExpr>(&whole)) {
    out()[node].text = "offsetof";
    for (unsigned i = 0; i < offset->getNumExpressions(); ++i)
      expression(offset->getIndexExpr(i), Role::Operand);
  } else if (llvm::isa<clang::SizeOfPackExpr>(whole)) {
    out()[node].text = "sizeof...";
  } else if (llvm::isa<clang::TypeTraitExpr, clang::ConceptSpecializationExpr, clang::RequiresExpr>(whole)) {
    out()[node].text = "trait";
  } else {
    return std::nullopt;
  }
  return Kind::SizeOf;
}

Kind Lowering::otherParts(NodeIndex node, const clang::Expr& whole) {
  constexpr Use anyUse = read | written | bound;
  if (llvm::isa<clang::CXXThisExpr>(whole)) return Kind::This;
  if (const auto* block = llvm::dyn_cast<clang::StmtExpr>(&whole)) {
    statement(block->getSubStmt(), Role::Body);
    return Kind::StatementExpression;
  }
  if (const auto* label = llvm::dyn_cast<clang::AddrLabelExpr>(&whole)) {
    refer(node, label->getLabel());
    out().name(node, label->getLabelLoc());
  } else if (const auto* choice = llvm::dyn_cast<clang::BinaryConditionalOperator>(&whole)) {
    out()[node].text = "?:";
    expression(choice->getCommon(), Role::Condition, anyUse);
    expression(choice->getFalseExpr(), Role::Else, anyUse);
  } else if (const auto* selection = llvm::dyn_cast<clang::GenericSelectionExpr>(&whole)) {
    out()[node].text = "_Generic";
    if (selection->isExprPredicate()) unevaluated(selection->getControllingExpr(), Role::Operand);
    for (const auto association : selection->associations()) {
      const Within unrun(
          *this, bitIf(!association.isSelected() && !selection->isResultDependent(), Flag::Unevaluated));
      expression(association.getAssociationExpr(), Role::Operand, out()[node].flags & anyUse);
    }
  } else if (const auto* suspension = llvm::dyn_cast<clang::CoroutineSuspendExpr>(&whole)) {
    const bool isYield = llvm::isa<clang::CoyieldExpr>(whole);
    out()[node].text = isYield ? "co_yield" : "co_await";
    expression(isYield ? yieldedValue(*suspension->getOperand()) : suspension->getOperand(), Role::Operand,
               anyUse);
  } else if (const auto* suspension = llvm::dyn_cast<clang::DependentCoawaitExpr>(&whole)) {
    out()[node].text = "co_await";
    expression(suspension->getOperand(), Role::Operand, anyUse);
  } else if (const auto* folded = llvm::dyn_cast<clang::CXXFoldExpr>(&whole)) {
    expression(folded->getLHS(), Role::Operand, anyUse);
    expression(folded->getRHS(), Role::Operand, anyUse);
  } else {
    for (const clang::Stmt* child : whole.children())
      expression(llvm::dyn_cast_or_null<clang::Expr>(child), Role::Operand, anyUse);
  }
  return Kind::OtherExpression;
}

}  // namespace weft
