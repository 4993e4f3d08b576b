#include "frontend/clang/bitcode/SourceFacts.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

namespace weft {
namespace {

using llvm::dyn_cast;

/// The line of the user's source.
Location presumedLocation(const clang::SourceManager& sources, clang::SourceLocation at) {
  const clang::PresumedLoc place = sources.getPresumedLoc(sources.getExpansionLoc(at));
  return place.isValid() ? Location{place.getFilename(), place.getLine()} : Location{};
}

/// The name that reaches it from the end of the unit; empty if none does.
std::string nameFromFileScope(const clang::NamedDecl& declaration) {
  const clang::DeclContext* scope = declaration.getDeclContext()->getRedeclContext();
  if (!declaration.getIdentifier() || declaration.getAccess() == clang::AS_private ||
      declaration.getAccess() == clang::AS_protected || declaration.isLocalExternDecl() ||
      llvm::isa<clang::ClassTemplateSpecializationDecl, clang::VarTemplateSpecializationDecl>(declaration))
    return "";
  while (scope->isNamespace() && llvm::cast<clang::NamespaceDecl>(scope)->isAnonymousNamespace())
    scope = scope->getParent()->getRedeclContext();
  const std::string name = declaration.getName().str();
  if (scope->isTranslationUnit()) return declaration.getLangOpts().CPlusPlus ? "::" + name : name;
  const std::string outer =
      scope->isFunctionOrMethod() ? "" : nameFromFileScope(*llvm::cast<clang::NamedDecl>(scope));
  return outer.empty() ? "" : outer + "::" + name;
}

std::string typeFromFileScope(const clang::TagDecl& type) {
  if (const clang::TypedefNameDecl* alias = type.getTypedefNameForAnonDecl())
    return nameFromFileScope(*alias);
  const std::string name = nameFromFileScope(type);
  return name.empty() ? "" : type.getKindName().str() + " " + name;
}

std::string addressFromFileScope(const clang::NamedDecl& declaration) {
  const std::string name = nameFromFileScope(declaration);
  if (name.empty()) return "";
  if (!declaration.getLangOpts().CPlusPlus) return "&" + name;
  if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration))
    return variable->getType()->isReferenceType() ? "" : "__builtin_addressof(" + name + ")";
  const auto* function = dyn_cast<clang::FunctionDecl>(&declaration);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&declaration);
  if (!function || function->isTemplateInstantiation() || (method && !method->isStatic())) return "";
  if (function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName()).isSingleResult())
    return "&" + name;
  const clang::ASTContext& ast = function->getASTContext();
  clang::PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  const clang::QualType pointer = ast.getPointerType(function->getType().getCanonicalType());
  return "static_cast<" + pointer.getAsString(policy) + ">(&" + name + ")";
}

void addLayoutCheck(const clang::FieldDecl& field, std::vector<std::string>& checks) {
  const clang::ASTContext& ast = field.getASTContext();
  const clang::RecordDecl& record = *field.getParent();
  const std::string type =
      ast.getSourceManager().isInSystemHeader(record.getLocation()) ? "" : typeFromFileScope(record);
  if (type.empty() || record.getName().starts_with("weft_")) return;
  const auto add = [&](const std::string& check) {
    if (!llvm::is_contained(checks, check)) checks.push_back(check);
  };
  add("sizeof(" + type +
      ") == " + std::to_string(ast.getTypeSizeInChars(ast.getRecordType(&record)).getQuantity()));
  const auto* asClass = dyn_cast<clang::CXXRecordDecl>(&record);
  if (field.getIdentifier() && !field.isBitField() && !field.getType()->isReferenceType() &&
      (!asClass || (asClass->isStandardLayout() && field.getAccess() == clang::AS_public)))
    add("__builtin_offsetof(" + type + ", " + field.getName().str() +
        ") == " + std::to_string(ast.getFieldOffset(&field) / 8));
}

/// No ABI says in which order a lambda keeps what it captures by default.
const clang::CXXRecordDecl* looseClosureIn(const clang::FunctionDecl& function) {
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const clang::CXXRecordDecl* closure = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
    if (closure && closure->isLambda() && closure->capture_size() > 1 &&
        closure->getLambdaCaptureDefault() != clang::LCD_None)
      return closure;
  }
  return nullptr;
}

}  // namespace

GlobalFacts SourceFacts::of(const clang::NamedDecl& declaration) {
  const clang::SourceManager& sources = ast_.getSourceManager();
  GlobalFacts facts{.qualifiedName = declaration.getQualifiedNameAsString(),
                    .location = presumedLocation(sources, declaration.getLocation()),
                    .isSystem = sources.isInSystemHeader(declaration.getLocation()),
                    .address = addressFromFileScope(declaration)};
  if (facts.isSystem) return facts;
  const auto* function = dyn_cast<clang::FunctionDecl>(&declaration);
  if (function && function->getDefinition()) function = function->getDefinition();
  if (!function || !function->getBody()) return facts;

  facts.isPlainFunction = !facts.address.empty();
  inspect(*function->getBody(), facts);
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function))
    for (const clang::CXXCtorInitializer* initializer : constructor->inits())
      inspect(*initializer->getInit(), facts);
  if (const clang::CXXRecordDecl* closure = looseClosureIn(*function);
      closure && function->getNameAsString() != "operator()")
    facts.closureHazard = {{presumedLocation(sources, closure->getLocation()),
                            "GCC and Clang may lay out this lambda's captures differently"},
                           "list the captures, as in [&a, b]",
                           true};
  return facts;
}

GlobalFacts SourceFacts::ofTypeInfo(const clang::TagDecl& type) const {
  const std::string name = typeFromFileScope(type);
  return {.qualifiedName = type.getQualifiedNameAsString(),
          .location = presumedLocation(ast_.getSourceManager(), type.getLocation()),
          .address = name.empty() || !ast_.getLangOpts().RTTI ? "" : "&typeid(" + name + ")"};
}

void SourceFacts::inspect(const clang::Stmt& code, GlobalFacts& facts) {
  const auto here = [&] { return presumedLocation(ast_.getSourceManager(), code.getBeginLoc()); };
  if (llvm::isa<clang::OMPExecutableDirective>(code))
    facts.hazards.push_back(
        {{here(), "it has an OpenMP directive, and GCC and Clang each have a runtime of their own"},
         "specialize a function or statement inside the parallel region instead"});
  if (llvm::isa<clang::CoroutineBodyStmt>(code)) facts.hazards.push_back({{here(), "it is a coroutine"}});
  if (const auto dependence = order_.dependenceIn(code, ast_.getLangOpts().CPlusPlus17)) {
    facts.hazards.push_back({{here(),
                              "the result depends on the order in which these operands are evaluated, and "
                              "GCC and Clang differ in that"},
                             "give each operand that has an effect a statement of its own",
                             true});
    for (const clang::FunctionDecl* callee : dependence->unknown)
      facts.hazards.back().unlessPure.push_back(symbolOf_(*callee));
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&code))
    if (const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
        field && !field->getParent()->isDependentType())
      addLayoutCheck(*field, facts.layoutChecks);
  for (const clang::Stmt* child : code.children())
    if (child) inspect(*child, facts);
}

}  // namespace weft
