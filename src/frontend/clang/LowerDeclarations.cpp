#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/clang/Lowering.h"

namespace weft {
namespace {

bool isWritten(const clang::Decl& declaration) {
  if (declaration.isImplicit() || declaration.getLocation().isInvalid()) return false;
  if (llvm::isa<clang::BindingDecl, clang::EmptyDecl, clang::OMPDeclareReductionDecl,
                clang::OMPDeclareMapperDecl, clang::OMPThreadPrivateDecl>(declaration))
    return false;
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration))
    return !clang::isTemplateInstantiation(variable->getTemplateSpecializationKind());
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration))
    return !function->isTemplateInstantiation();
  // `struct S *p;` declares S only in passing.
  const auto* tag = llvm::dyn_cast<clang::TagDecl>(&declaration);
  return !tag || tag->isThisDeclarationADefinition() || !tag->isEmbeddedInDeclarator();
}

void collectWritten(const clang::DeclContext& scope, std::vector<const clang::Decl*>& list) {
  for (const clang::Decl* declaration : scope.decls()) {
    const auto* linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(declaration);
    if (linkage && !linkage->hasBraces())
      collectWritten(*linkage, list);
    else if (isWritten(*declaration))
      list.push_back(declaration);
  }
}

/// What a `friend` or `template` declares.
const clang::Decl& innermost(const clang::Decl& declaration) {
  const clang::Decl* inner = nullptr;
  if (const auto* befriended = llvm::dyn_cast<clang::FriendDecl>(&declaration))
    inner = befriended->getFriendDecl();
  if (const auto* generic = llvm::dyn_cast<clang::TemplateDecl>(&declaration))
    inner = generic->getTemplatedDecl();
  return inner ? innermost(*inner) : declaration;
}

Kind kindOfDeclaration(const clang::Decl& declaration) {
  if (llvm::isa<clang::CXXDeductionGuideDecl>(declaration)) return Kind::OtherDeclaration;
  if (const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration))
    return instance->isExplicitSpecialization() ? Kind::Record : Kind::OtherDeclaration;
  if (llvm::isa<clang::FunctionDecl>(declaration)) return Kind::Function;
  if (llvm::isa<clang::ParmVarDecl>(declaration)) return Kind::Parameter;
  if (llvm::isa<clang::VarDecl, clang::BindingDecl>(declaration)) return Kind::Variable;
  if (llvm::isa<clang::FieldDecl>(declaration)) return Kind::Field;
  if (llvm::isa<clang::RecordDecl>(declaration)) return Kind::Record;
  if (llvm::isa<clang::EnumDecl>(declaration)) return Kind::Enum;
  if (llvm::isa<clang::EnumConstantDecl>(declaration)) return Kind::Enumerator;
  if (llvm::isa<clang::TypedefNameDecl>(declaration)) return Kind::Alias;
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) return Kind::Namespace;
  return Kind::OtherDeclaration;
}

bool hasWrittenBody(const clang::FunctionDecl& function) {
  return function.doesThisDeclarationHaveABody() && !function.isDefaulted();
}

bool endsWithoutSemicolon(const clang::Decl& declaration) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  return function
             ? hasWrittenBody(*function)
             : llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::AccessSpecDecl>(declaration);
}

}  // namespace

clang::SourceLocation Lowering::run() {
  members(*context_.getTranslationUnitDecl(), Setting::Alone);
  return tooDeep_;
}

void Lowering::refer(NodeIndex node, const clang::NamedDecl* declaration) {
  const Symbol* symbol = catalog_.symbolOf(declaration);
  out()[node].symbol = symbol;
  if (symbol) out()[node].text = symbol->name;
}

/// Sends each run of declarations to the tree of the file that it is written in.
void Lowering::members(const clang::DeclContext& scope, Setting setting) {
  std::vector<const clang::Decl*> list;
  collectWritten(scope, list);
  const clang::SourceManager& sources = context_.getSourceManager();
  const auto fileOf = [&](const clang::Decl* member) {
    return sources.getDecomposedExpansionLoc(member->getLocation()).first;
  };
  for (llvm::ArrayRef<const clang::Decl*> rest = list; !rest.empty();) {
    const clang::FileID file = fileOf(rest.front());
    const auto run = rest.take_while([&](const clang::Decl* member) { return fileOf(member) == file; });
    rest = rest.drop_front(run.size());
    const auto builder = builders_.find(file);
    const llvm::SaveAndRestore inFile(out_, builder == builders_.end() ? nullptr : &builder->second);
    if (out_) {
      declarations(run, setting);
      continue;
    }
    for (const clang::Decl* member : run)
      if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(member))
        members(*llvm::cast<clang::DeclContext>(member), setting);
  }
}

void Lowering::declarations(llvm::ArrayRef<const clang::Decl*> list, Setting setting,
                            clang::SourceLocation start) {
  const auto firstToken = [&](const clang::Decl* of) {
    return out().tokens().find(innermost(*of).getBeginLoc());
  };
  const clang::Decl* previous = nullptr;
  std::optional<TokenIndex> previousEnd;
  Placement placement{.setting = setting, .start = start};
  for (std::size_t i = 0; i < list.size(); ++i) {
    const clang::Decl* current = list[i];
    if (!isWritten(*current)) continue;
    if (llvm::isa<clang::TagDecl>(current) && i + 1 < list.size() && isWritten(*list[i + 1]) &&
        firstToken(list[i + 1]) && firstToken(list[i + 1]) <= firstToken(current)) {
      placement.embedded = current;
      continue;
    }
    if (previous && innermost(*previous).getBeginLoc() == innermost(*current).getBeginLoc())
      placement.previousEnd = previousEnd;
    previousEnd = declaration(*current, placement);
    previous = current;
    placement = {setting};
  }
}

/// Returns the token after it.
std::optional<TokenIndex> Lowering::declaration(const clang::Decl& outer, const Placement& placement) {
  const clang::Decl& inner = innermost(outer);
  const Within generic(*this, bitIf(inner.isTemplated(), Flag::Templated));
  const NodeIndex node = open(kindOfDeclaration(inner), placement.role);
  if (const auto* named = llvm::dyn_cast<clang::NamedDecl>(&inner);
      named && out()[node].kind != Kind::OtherDeclaration) {
    refer(node, named);
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(named);
    if (named->getDeclName())
      out().name(node, function ? function->getNameInfo().getSourceRange() : named->getLocation());
    const auto* value = llvm::dyn_cast<clang::ValueDecl>(named);
    const Symbol* symbol = out()[node].symbol;
    out()[node].type = value ? catalog_.typeOf(value->getType()) : symbol ? symbol->type : nullptr;
  }
  out().cover(node, outer.getBeginLoc());
  if (placement.setting != Setting::RangeVariable) out().cover(node, inner.getSourceRange());
  if (placement.embedded) declaration(*placement.embedded, {Setting::Bare});
  if (const auto* declarator = llvm::dyn_cast<clang::DeclaratorDecl>(&inner))
    typeParts(declarator->getTypeSourceInfo());
  declarationParts(node, inner, placement.setting);
  extend(node, inner, placement);
  return close(node) ? std::optional(out()[node].range.end) : std::nullopt;
}

/// Clang's ranges leave out attributes and the semicolon, and begin every declarator at the type.
void Lowering::extend(NodeIndex node, const clang::Decl& declaration, const Placement& placement) {
  using namespace clang::tok;
  out().coverChildren(node);
  if (placement.previousEnd && *placement.previousEnd + 1 < out()[node].range.end) {
    const TokenIndex first = *placement.previousEnd + 1;
    out().dropChildrenBefore(node, first);
    out()[node].range.begin = first;
  } else if (placement.setting == Setting::InStatement) {
    out().cover(node, placement.start);
    out().coverLeadingBlanks(node);
  } else if (placement.setting == Setting::Alone) {
    out().coverLeading(node, {semi, l_brace, r_brace, colon, comma});
  } else if (placement.setting == Setting::Parameter) {
    out().coverLeading(node, {comma});
  }
  if (endsWithoutSemicolon(declaration)) return;
  switch (placement.setting) {
    case Setting::Alone:
      out().coverTrailing(node, {comma});
      out().coverNext(node, semi);
      break;
    case Setting::InStatement:
    case Setting::Enumerator: out().coverTrailing(node, {comma}); break;
    case Setting::Parameter: out().coverTrailing(node, {comma, r_paren, ellipsis}); break;
    case Setting::RangeVariable: out().coverTrailing(node, {colon}); break;
    case Setting::Caught:
    case Setting::Bare: break;
  }
}

void Lowering::declarationParts(NodeIndex node, const clang::Decl& declaration, Setting setting) {
  switch (out()[node].kind) {
    case Kind::Function: return function(node, llvm::cast<clang::FunctionDecl>(declaration));
    case Kind::Parameter: {
      const auto& parameter = llvm::cast<clang::ParmVarDecl>(declaration);
      if (!parameter.hasInheritedDefaultArg()) initializer(node, parameter.getInit(), Role::Init);
      return flag(node, Flag::HiddenEffects,
                  parameter.getType().isDestructedType() != clang::QualType::DK_none);
    }
    case Kind::Variable:
      if (const auto* defined = llvm::dyn_cast<clang::VarDecl>(&declaration))
        variable(node, *defined, setting);
      return;
    case Kind::Field: {
      const auto& field = llvm::cast<clang::FieldDecl>(declaration);
      constantExpression(field.getBitWidth(), Role::None);
      return initializer(node, field.getInClassInitializer(), Role::Init);
    }
    case Kind::Record:
    case Kind::Enum: return tag(node, llvm::cast<clang::TagDecl>(declaration));
    case Kind::Enumerator: {
      const auto& enumerator = llvm::cast<clang::EnumConstantDecl>(declaration);
      if (!enumerator.isTemplated()) out()[node].constant = enumerator.getInitVal().tryExtValue();
      return constantExpression(enumerator.getInitExpr(), Role::Init);
    }
    case Kind::Alias: return typeParts(llvm::cast<clang::TypedefNameDecl>(declaration).getTypeSourceInfo());
    case Kind::Namespace: return members(llvm::cast<clang::DeclContext>(declaration), Setting::Alone);
    default:
      if (const auto* assertion = llvm::dyn_cast<clang::StaticAssertDecl>(&declaration))
        constantExpression(assertion->getAssertExpr(), Role::Operand);
      if (llvm::isa<clang::AccessSpecDecl>(declaration))
        out()[node].text = clang::getAccessSpelling(declaration.getAccess());
  }
}

void Lowering::function(NodeIndex node, const clang::FunctionDecl& function) {
  const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function);
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  flag(node, Flag::Static,
       method ? method->isStatic() : function.getCanonicalDecl()->getStorageClass() == clang::SC_Static);
  flag(node, Flag::Extern, function.getStorageClass() == clang::SC_Extern);
  flag(node, Flag::Inline, function.isInlineSpecified());
  flag(node, Flag::Constexpr, function.isConstexpr());
  flag(node, Flag::Constructor, constructor);
  flag(node, Flag::Destructor, llvm::isa<clang::CXXDestructorDecl>(function));
  flag(node, Flag::HiddenEffects, llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(function));
  parameters(function);
  if (!hasWrittenBody(function)) return;
  flag(node, Flag::Definition);
  // In a function-try-block the initializers lie within the body, and the statement adopts them.
  if (llvm::isa_and_nonnull<clang::CXXTryStmt>(function.getBody()))
    tryingConstructor_ = constructor;
  else if (constructor)
    initializers(*constructor);
  statement(function.getBody(), Role::Body);
}

void Lowering::parameters(const clang::FunctionDecl& function) {
  // An old-style definition declares its parameters after the list, in any order and several at a time.
  const bool isOldStyle = !function.hasWrittenPrototype() && !context_.getLangOpts().CPlusPlus;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    if (parameter->isImplicit()) continue;
    const NodeIndex node = out().next();
    if (!declaration(*parameter, {isOldStyle ? Setting::Bare : Setting::Parameter, Role::Parameter}))
      continue;
    const bool sharesType =
        isOldStyle && llvm::any_of(function.parameters(), [&](const clang::ParmVarDecl* other) {
          return other->getBeginLoc() == parameter->getBeginLoc() &&
                 other->getLocation() < parameter->getLocation();
        });
    if (sharesType && !out()[node].name.empty() && out()[node].descendantCount == 0)
      out()[node].range.begin = out()[node].name.begin;
  }
}

void Lowering::initializers(const clang::CXXConstructorDecl& constructor) {
  for (const clang::CXXCtorInitializer* given : constructor.inits()) {
    if (!given->isWritten()) continue;
    if (const clang::FieldDecl* field = given->getAnyMember()) {
      const NodeIndex name = open(Kind::Member, Role::None);
      refer(name, field);
      out().name(name, given->getMemberLocation());
      out()[name].type = out()[name].converted = catalog_.typeOf(field->getType().getNonReferenceType());
      out()[name].flags |= bit(Flag::LValue) | written;
      close(name);
    }
    expression(given->getInit(), Role::Initializer, read | bound);
  }
}

void Lowering::variable(NodeIndex node, const clang::VarDecl& variable, Setting setting) {
  flag(node, Flag::Static, variable.getStorageClass() == clang::SC_Static);
  flag(node, Flag::Extern, variable.getStorageClass() == clang::SC_Extern);
  flag(node, Flag::Inline, variable.isInlineSpecified());
  flag(node, Flag::Constexpr, variable.isConstexpr());
  flag(node, Flag::Definition, variable.isThisDeclarationADefinition() != clang::VarDecl::DeclarationOnly);
  flag(node, Flag::HiddenEffects,
       variable.hasAttr<clang::CleanupAttr>() ||
           variable.getType().isDestructedType() != clang::QualType::DK_none);
  if (const auto* structured = llvm::dyn_cast<clang::DecompositionDecl>(&variable)) {
    for (const clang::BindingDecl* binding : structured->bindings()) {
      declaration(*binding, {Setting::Bare});
      flag(node, Flag::HiddenEffects, binding->getHoldingVar());
    }
  }
  if (setting == Setting::RangeVariable || setting == Setting::Caught) {
    // The compiler wrote its initializer.
    if (variable.getInit()) flag(node, Flag::HiddenEffects, peel(variable.getInit(), read).hidesEffects);
    return;
  }
  const bool isConstant = variable.isConstexpr() || variable.hasAttr<clang::ConstInitAttr>() ||
                          (variable.hasGlobalStorage() && !context_.getLangOpts().CPlusPlus);
  const Within constant(*this, bitIf(isConstant, Flag::ConstantContext));
  initializer(node, variable.getInit(), Role::Init);
}

void Lowering::tag(NodeIndex node, const clang::TagDecl& tag) {
  flag(node, Flag::Class, tag.isClass());
  flag(node, Flag::Union, tag.isUnion());
  if (!tag.isThisDeclarationADefinition()) return;
  flag(node, Flag::Definition);
  members(tag, tag.isEnum() ? Setting::Enumerator : Setting::Alone);
}

void Lowering::typeParts(const clang::TypeSourceInfo* type) {
  if (!type) return;
  for (clang::TypeLoc part = type->getTypeLoc(); part; part = part.getNextTypeLoc()) {
    if (const auto array = part.getAs<clang::ArrayTypeLoc>()) {
      const Within constant(*this, bitIf(!part.getAs<clang::VariableArrayTypeLoc>(), Flag::ConstantContext));
      expression(array.getSizeExpr(), Role::None);
    } else if (const auto typeOf = part.getAs<clang::TypeOfExprTypeLoc>()) {
      const Within unrun(*this, bitIf(!part.getType()->isVariablyModifiedType(), Flag::Unevaluated));
      expression(typeOf.getUnderlyingExpr(), Role::None, unused);
    } else if (const auto declared = part.getAs<clang::DecltypeTypeLoc>()) {
      unevaluated(declared.getUnderlyingExpr(), Role::None);
    } else if (const auto instance = part.getAs<clang::TemplateSpecializationTypeLoc>()) {
      for (unsigned i = 0; i < instance.getNumArgs(); ++i) templateArguments(instance.getArgLoc(i));
    }
  }
}

void Lowering::templateArguments(llvm::ArrayRef<clang::TemplateArgumentLoc> arguments) {
  for (const clang::TemplateArgumentLoc& argument : arguments) {
    if (argument.getArgument().getKind() == clang::TemplateArgument::Expression)
      constantExpression(argument.getSourceExpression(), Role::None);
    else if (argument.getArgument().getKind() == clang::TemplateArgument::Type)
      typeParts(argument.getTypeSourceInfo());
  }
}

}  // namespace weft
