#pragma once

#include <memory>
#include <optional>
#include <vector>

namespace clang {
class FunctionDecl;
class Stmt;
}  // namespace clang

namespace weft {

/// Finds the expressions whose result depends on the order in which operands are evaluated. GCC evaluates
/// arguments from right to left, Clang from left to right.
class EvaluationOrder {
public:
  EvaluationOrder();
  ~EvaluationOrder();

  struct Dependence {
    /// Functions with no body here, if only they are in doubt.
    std::vector<const clang::FunctionDecl*> unknown;
  };
  /// Looks only at the operands of `code` itself.
  std::optional<Dependence> dependenceIn(const clang::Stmt& code, bool isCpp17);

private:
  class Analysis;
  std::unique_ptr<Analysis> analysis_;
};

}  // namespace weft
