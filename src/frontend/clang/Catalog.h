#pragma once

#include <clang/AST/PrettyPrinter.h>
#include <clang/AST/Type.h>
#include <llvm/ADT/DenseMap.h>

#include "tree/Tree.h"

namespace weft {

/// Describes Clang's types and declarations in a Universe, each once.
class Catalog {
public:
  Catalog(const clang::ASTContext& context, Universe& universe);

  /// Null for a null type.
  const Type* typeOf(clang::QualType type);
  /// An instantiation has the symbol of its template. Null for null, and for what is no entity.
  const Symbol* symbolOf(const clang::NamedDecl* declaration);
  /// A copy that lives as long as the universe.
  std::string_view keep(std::string text);

private:
  void classify(clang::QualType written, Type& type);
  void print(clang::QualType written, Type& type) const;
  std::string idOf(const clang::NamedDecl& declaration);
  Location locationOf(clang::SourceLocation at);

  const clang::ASTContext& context_;
  Universe& universe_;
  clang::PrintingPolicy policy_;
  llvm::DenseMap<void*, const Type*> types_;
  llvm::DenseMap<const clang::Decl*, const Symbol*> symbols_;
  llvm::DenseMap<clang::FileID, std::string> paths_;
};

/// The name of the standard library's class template that `type` is an instance of, or nothing.
llvm::StringRef standardTemplateOf(clang::QualType type);

/// What a std::vector, std::array or std::span holds. Null for other types.
clang::QualType sequenceElementOf(clang::QualType type);

}  // namespace weft
