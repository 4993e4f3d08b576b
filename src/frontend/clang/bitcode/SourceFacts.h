#pragma once

#include <functional>

#include "frontend/clang/bitcode/EvaluationOrder.h"
#include "frontend/clang/bitcode/UnitIr.h"

namespace clang {
class ASTContext;
class NamedDecl;
class TagDecl;
}  // namespace clang

namespace weft {

/// Reads the facts about a unit's declarations from its syntax tree.
class SourceFacts {
public:
  using SymbolOf = std::function<std::string(const clang::FunctionDecl&)>;

  SourceFacts(clang::ASTContext& ast, SymbolOf symbolOf) : ast_(ast), symbolOf_(std::move(symbolOf)) {}

  GlobalFacts of(const clang::NamedDecl& declaration);
  /// Those of the type's std::type_info.
  GlobalFacts ofTypeInfo(const clang::TagDecl& type) const;

private:
  void inspect(const clang::Stmt& code, GlobalFacts& facts);

  clang::ASTContext& ast_;
  SymbolOf symbolOf_;
  EvaluationOrder order_;
};

}  // namespace weft
