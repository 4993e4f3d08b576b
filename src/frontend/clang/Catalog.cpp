#include "frontend/clang/Catalog.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Index/USRGeneration.h>

#include "frontend/clang/Compilation.h"

namespace weft {
namespace {

const clang::ClassTemplateSpecializationDecl* instanceOf(clang::QualType type) {
  return llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

/// The declaration that the user wrote for it: the first one, and the template for an instantiation.
const clang::NamedDecl* writtenDeclaration(const clang::NamedDecl* declaration) {
  declaration = declaration->getUnderlyingDecl();
  if (const auto* generic = llvm::dyn_cast<clang::TemplateDecl>(declaration);
      generic && generic->getTemplatedDecl())
    declaration = generic->getTemplatedDecl();
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
    if (const auto* pattern = function->getTemplateInstantiationPattern()) declaration = pattern;
  } else if (const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(declaration)) {
    if (const auto* pattern = record->getTemplateInstantiationPattern()) declaration = pattern;
  }
  return llvm::cast<clang::NamedDecl>(declaration->getCanonicalDecl());
}

/// A field of an instantiation has a type of its own, but is the entity that its template declares.
const clang::NamedDecl& fieldInTemplate(const clang::FieldDecl& field) {
  const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(field.getParent());
  const clang::CXXRecordDecl* pattern = record ? record->getTemplateInstantiationPattern() : nullptr;
  const auto* written =
      pattern ? pattern->lookup(field.getDeclName()).find_first<clang::FieldDecl>() : nullptr;
  return written ? *written : field;
}

std::optional<Symbol::Kind> symbolKindOf(const clang::NamedDecl* declaration) {
  if (llvm::isa<clang::ParmVarDecl>(declaration)) return Symbol::Kind::Parameter;
  if (llvm::isa<clang::FieldDecl, clang::IndirectFieldDecl>(declaration)) return Symbol::Kind::Field;
  if (llvm::isa<clang::FunctionDecl>(declaration)) return Symbol::Kind::Function;
  if (llvm::isa<clang::EnumConstantDecl>(declaration)) return Symbol::Kind::Enumerator;
  if (llvm::isa<clang::ValueDecl>(declaration)) return Symbol::Kind::Variable;
  if (llvm::isa<clang::TypeDecl>(declaration)) return Symbol::Kind::Type;
  if (llvm::isa<clang::LabelDecl>(declaration)) return Symbol::Kind::Label;
  if (llvm::isa<clang::NamespaceDecl>(declaration)) return Symbol::Kind::Namespace;
  return std::nullopt;
}

void describeFunction(const clang::FunctionDecl& first, Symbol& symbol) {
  const clang::FunctionDecl& function = *first.getMostRecentDecl();
  const auto* prototype = function.getType()->getAs<clang::FunctionProtoType>();
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&first);
  symbol.isVirtual = method && method->isVirtual();
  symbol.readsNoMemory = function.hasAttr<clang::ConstAttr>();
  symbol.writesNoMemory = symbol.readsNoMemory || function.hasAttr<clang::PureAttr>();
  symbol.neverReturns = function.isNoReturn();
  symbol.neverThrows = !function.getASTContext().getLangOpts().CPlusPlus ||
                       function.hasAttr<clang::NoThrowAttr>() ||
                       (prototype && !clang::isUnresolvedExceptionSpec(prototype->getExceptionSpecType()) &&
                        prototype->getExceptionSpecType() != clang::EST_Unparsed && prototype->isNothrow());
  symbol.isDefined = function.isDefined();
  symbol.isSystem |= function.isImplicit() && function.getBuiltinID() != 0;
}

void describeVariable(const clang::VarDecl& variable, Symbol& symbol) {
  symbol.storage = variable.getTLSKind() != clang::VarDecl::TLS_None ? Symbol::Storage::Thread
                   : variable.hasGlobalStorage()                     ? Symbol::Storage::Static
                                                                     : Symbol::Storage::Automatic;
  symbol.isDefined = variable.hasDefinition() != clang::VarDecl::DeclarationOnly;
}

/// The latest declaration knows most: an array's length, a function's parameters.
clang::QualType declaredType(const clang::ASTContext& context, const clang::NamedDecl& declaration) {
  if (const auto* type = llvm::dyn_cast<clang::TypeDecl>(&declaration)) return context.getTypeDeclType(type);
  const auto* value = llvm::dyn_cast<clang::ValueDecl>(declaration.getMostRecentDecl());
  if (!value || value->getType().isNull()) return {};
  // A structured binding is another name for part of an object.
  if (llvm::isa<clang::BindingDecl>(value))
    return context.getLValueReferenceType(value->getType().getNonReferenceType());
  return value->getType();
}

const clang::NamedDecl* namingDeclaration(clang::QualType type) {
  if (const auto* alias = type->getAs<clang::TypedefType>()) return alias->getDecl();
  return type->getAsTagDecl();
}

}  // namespace

llvm::StringRef standardTemplateOf(clang::QualType type) {
  const auto* instance = instanceOf(type);
  return instance && instance->isInStdNamespace() ? instance->getName() : llvm::StringRef();
}

clang::QualType sequenceElementOf(clang::QualType type) {
  const llvm::StringRef name = standardTemplateOf(type);
  if (name != "vector" && name != "array" && name != "span") return {};
  const clang::QualType element = instanceOf(type)->getTemplateArgs()[0].getAsType();
  // std::vector<bool> packs its elements.
  return name == "vector" && element->isBooleanType() ? clang::QualType() : element;
}

Catalog::Catalog(const clang::ASTContext& context, Universe& universe)
    : context_(context), universe_(universe), policy_(context.getLangOpts()) {
  policy_.AnonymousTagLocations = false;
  policy_.SuppressUnwrittenScope = true;
}

std::string_view Catalog::keep(std::string text) { return *universe_.strings.insert(std::move(text)).first; }

const Type* Catalog::typeOf(clang::QualType written) {
  if (written.isNull()) return nullptr;
  const auto [known, isNew] = types_.try_emplace(written.getAsOpaquePtr());
  if (!isNew) return known->second;
  Type& type = universe_.types.emplace_back();
  known->second = &type;

  const clang::QualType canonical = context_.getCanonicalType(written);
  type.isConst = canonical.isConstQualified();
  type.isVolatile = canonical.isVolatileQualified();
  type.isRestrict = canonical.isRestrictQualified();
  type.isAtomic = canonical->isAtomicType() || standardTemplateOf(canonical) == "atomic";
  classify(canonical->isAtomicType() ? written.getAtomicUnqualifiedType() : written, type);
  if (!canonical->isDependentType() && !canonical->isUndeducedType() && !canonical->isPlaceholderType() &&
      !canonical->isFunctionType() && !canonical->isIncompleteType() && !canonical->isSizelessType()) {
    type.isTrivial = canonical->isReferenceType() || canonical.isTriviallyCopyableType(context_);
    if (canonical->isConstantSizeType()) {
      const clang::TypeInfoChars layout = context_.getTypeInfoInChars(written);
      type.size = layout.Width.getQuantity();
      type.alignment = layout.Align.getQuantity();
    }
  }
  print(written, type);
  type.canonical = typeOf(canonical);
  type.unqualified = typeOf(written.getUnqualifiedType());
  type.symbol = symbolOf(namingDeclaration(written));
  return &type;
}

void Catalog::classify(clang::QualType written, Type& type) {
  const auto set = [&](Type::Kind kind, clang::QualType element = {}) {
    type.kind = kind;
    type.element = typeOf(element);
  };
  if (const auto* function = written->getAs<clang::FunctionType>()) {
    set(Type::Kind::Function, function->getReturnType());
    if (const auto* prototype = llvm::dyn_cast<clang::FunctionProtoType>(function)) {
      type.isVariadic = prototype->isVariadic();
      for (const clang::QualType parameter : prototype->param_types())
        type.parameters.push_back(typeOf(parameter));
    }
  } else if (written->isPointerType()) {
    set(Type::Kind::Pointer, written->getPointeeType());
  } else if (written->isReferenceType()) {
    set(Type::Kind::Reference, written->getPointeeType());
    type.isRvalueReference = written->isRValueReferenceType();
  } else if (const clang::ArrayType* array = context_.getAsArrayType(written)) {
    set(Type::Kind::Array, array->getElementType());
    if (const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array))
      type.length = sized->getZExtSize();
  } else if (written->isDependentType() || written->isUndeducedType()) {
    set(Type::Kind::Dependent);
  } else if (written->isVoidType()) {
    set(Type::Kind::Void);
  } else if (written->isBooleanType()) {
    set(Type::Kind::Boolean);
  } else if (written->isEnumeralType() || written->isIntegerType()) {
    set(written->isEnumeralType() ? Type::Kind::Enum : Type::Kind::Integer);
    type.isSigned = written->isSignedIntegerOrEnumerationType();
  } else if (written->isRealFloatingType()) {
    set(Type::Kind::Floating);
    type.isSigned = true;
  } else if (const clang::QualType element = sequenceElementOf(written); !element.isNull()) {
    set(Type::Kind::Sequence, element);
    if (standardTemplateOf(written) == "array")
      type.length = instanceOf(written)->getTemplateArgs()[1].getAsIntegral().getZExtValue();
  } else if (written->isRecordType()) {
    set(Type::Kind::Record);
  }
}

void Catalog::print(clang::QualType written, Type& type) const {
  // What a va_list parameter decays to has no name that a program can use.
  if (const auto* decayed = llvm::dyn_cast<clang::DecayedType>(written))
    if (context_.hasSameType(decayed->getOriginalType(), context_.getBuiltinVaListType()))
      written = decayed->getOriginalType();
  constexpr const char* placeholder = "\1";
  std::string declaration = placeholder;
  written.getAsStringInternal(declaration, policy_);
  const auto [before, after] = llvm::StringRef(declaration).split(placeholder);
  type.beforeName = before;
  type.afterName = after;
  type.spelling = after.empty() ? before.rtrim().str() : written.getAsString(policy_);
}

const Symbol* Catalog::symbolOf(const clang::NamedDecl* named) {
  if (!named) return nullptr;
  if (const Symbol* known = symbols_.lookup(named)) return known;
  const clang::NamedDecl* declaration = writtenDeclaration(named);
  if (declaration != named) {
    const Symbol* symbol = symbolOf(declaration);
    return symbols_[named] = symbol;
  }
  const auto kind = symbolKindOf(declaration);
  if (!kind) return nullptr;
  Symbol& symbol = universe_.symbols.emplace_back(Symbol{.kind = *kind});
  symbols_[declaration] = &symbol;

  const clang::SourceLocation at = declaration->getLocation();
  symbol.isLocal = *kind == Symbol::Kind::Parameter ||
                   (declaration->getParentFunctionOrMethod() && !declaration->isLocalExternDecl() &&
                    (*kind != Symbol::Kind::Function || declaration->isCXXClassMember()));
  symbol.isExternal = !symbol.isLocal && declaration->isExternallyVisible();
  symbol.isSystem = at.isInvalid() || context_.getSourceManager().isInSystemHeader(at);
  symbol.isMember = declaration->isCXXClassMember();
  symbol.name = declaration->getNameAsString();
  symbol.declared = locationOf(at);
  symbol.declared.length = static_cast<unsigned>(symbol.name.size());
  if (symbol.isLocal || !context_.getLangOpts().CPlusPlus) {
    symbol.qualifiedName = symbol.name;
  } else {
    llvm::raw_string_ostream stream(symbol.qualifiedName);
    declaration->printQualifiedName(stream, policy_);
  }

  const auto* field = llvm::dyn_cast<clang::FieldDecl>(declaration);
  symbol.isBitField = field && field->isBitField();
  for (const clang::RecordDecl* record = field ? field->getParent() : nullptr; record;) {
    symbol.isInUnion |= record->isUnion();
    record =
        record->isAnonymousStructOrUnion() ? llvm::dyn_cast<clang::RecordDecl>(record->getParent()) : nullptr;
  }
  symbol.isPublic =
      declaration->getAccess() != clang::AS_private && declaration->getAccess() != clang::AS_protected;
  if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration))
    describeFunction(*function, symbol);
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) describeVariable(*variable, symbol);
  if (const auto* binding = llvm::dyn_cast<clang::BindingDecl>(declaration))
    describeVariable(*llvm::cast<clang::VarDecl>(binding->getDecomposedDecl()), symbol);
  if (const auto* tag = llvm::dyn_cast<clang::TagDecl>(declaration)) symbol.isDefined = tag->getDefinition();
  if (!symbol.isLocal || symbol.isMember || llvm::isa<clang::TagDecl>(declaration))
    symbol.id = idOf(field ? fieldInTemplate(*field) : *declaration);

  const clang::DeclContext* scope = declaration->getDeclContext();
  while (scope && !llvm::isa<clang::NamedDecl>(scope)) scope = scope->getParent();
  symbol.owner = symbolOf(llvm::cast_or_null<clang::NamedDecl>(scope));
  symbol.type = typeOf(declaredType(context_, *declaration));
  return &symbol;
}

std::string Catalog::idOf(const clang::NamedDecl& declaration) {
  llvm::SmallString<128> id;
  if (clang::index::generateUSRForDecl(&declaration, id)) id = declaration.getQualifiedNameAsString();
  // Clang's own names tell private entities apart only by the last part of their file's path.
  if (!declaration.isExternallyVisible()) id += "@" + locationOf(declaration.getLocation()).file;
  return id.c_str();
}

Location Catalog::locationOf(clang::SourceLocation at) {
  if (at.isInvalid()) return {};
  const clang::SourceManager& sources = context_.getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(at));
  const auto [path, isNew] = paths_.try_emplace(file);
  if (isNew) path->second = resolvedPath(sources, file);
  if (path->second.empty()) return {};
  return {path->second, sources.getLineNumber(file, offset), sources.getColumnNumber(file, offset)};
}

}  // namespace weft
