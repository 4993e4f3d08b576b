#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <map>

#include "frontend/clang/Catalog.h"
#include "frontend/clang/TreeBuilder.h"

namespace weft {

/// Turns Clang's syntax tree into the nodes of the files that want them. Its members are defined in
/// LowerDeclarations.cpp, LowerStatements.cpp, LowerExpressions.cpp and LowerOperations.cpp.
class Lowering {
public:
  /// How deep nodes may nest, so that whoever walks a tree by recursion has stack enough.
  static constexpr unsigned maxDepth = 10000;

  Lowering(const clang::ASTContext& context, Universe& universe,
           std::map<clang::FileID, TreeBuilder>& builders)
      : context_(context), catalog_(context, universe), builders_(builders) {}

  /// Returns where the source nests too deeply, if it does.
  clang::SourceLocation run();

private:
  /// What is done to the object that an expression names, unless a conversion says otherwise.
  using Use = Flags;
  static constexpr Use unused = 0;
  static constexpr Use read = bit(Flag::Read);
  static constexpr Use written = bit(Flag::Written);
  static constexpr Use bound = bit(Flag::AddressTaken);

  /// Gives flags to all the nodes that are made while it lives.
  class Within {
  public:
    Within(Lowering& lowering, Flags added, Flags removed = 0)
        : lowering_(lowering),
          old_(std::exchange(lowering.inherited_, (lowering.inherited_ | added) & ~removed)) {}
    ~Within() { lowering_.inherited_ = old_; }

  private:
    Lowering& lowering_;
    Flags old_;
  };

  TreeBuilder& out() { return *out_; }
  NodeIndex open(Kind kind, Role role) { return ++depth_, out().open(kind, role, inherited_); }
  bool close(NodeIndex node) { return --depth_, out().close(node); }
  bool isTooDeep(const clang::Stmt& at);
  void flag(NodeIndex node, Flag flag, bool condition = true) { out()[node].flags |= bitIf(condition, flag); }
  void refer(NodeIndex node, const clang::NamedDecl* declaration);

  // Declarations

  /// How a declaration is set among its neighbours.
  enum class Setting : std::uint8_t {
    Alone,
    InStatement,
    Enumerator,
    Parameter,
    Bare,
    RangeVariable,
    Caught
  };
  struct Placement {
    Setting setting;
    Role role = Role::None;
    /// The record or enum that is defined within its type.
    const clang::Decl* embedded = nullptr;
    /// For a declarator after a comma, where the one before it ends.
    std::optional<TokenIndex> previousEnd;
    /// Where the statement that it opens begins.
    clang::SourceLocation start;
  };
  void members(const clang::DeclContext& scope, Setting setting);
  void declarations(llvm::ArrayRef<const clang::Decl*> list, Setting setting,
                    clang::SourceLocation start = {});
  std::optional<TokenIndex> declaration(const clang::Decl& outer, const Placement& placement);
  void declarationParts(NodeIndex node, const clang::Decl& declaration, Setting setting);
  void extend(NodeIndex node, const clang::Decl& declaration, const Placement& placement);
  void function(NodeIndex node, const clang::FunctionDecl& function);
  void parameters(const clang::FunctionDecl& function);
  void initializers(const clang::CXXConstructorDecl& constructor);
  void variable(NodeIndex node, const clang::VarDecl& variable, Setting setting);
  void tag(NodeIndex node, const clang::TagDecl& tag);
  /// The expressions written within a type: bounds, decltype's operand, template arguments.
  void typeParts(const clang::TypeSourceInfo* type);
  void templateArguments(llvm::ArrayRef<clang::TemplateArgumentLoc> arguments);

  // Statements

  void statement(const clang::Stmt* statement, Role role);
  Kind statementParts(NodeIndex node, const clang::Stmt& statement);
  Kind controlParts(NodeIndex node, const clang::Stmt& statement);
  Kind jumpParts(NodeIndex node, const clang::Stmt& statement);
  void condition(const clang::VarDecl* variable, const clang::Expr* value);

  // Expressions

  /// An expression without what the compiler put around it.
  struct Peeled {
    /// Null if none of it is written.
    const clang::Expr* core;
    Use use;
    bool hidesEffects = false;
    /// Of a leading `__extension__`.
    clang::SourceLocation prefix;
  };
  static Peeled peel(const clang::Expr* expression, Use use);
  /// Returns whether it runs code that no node shows.
  bool expression(const clang::Expr* expression, Role role, Use use = read);
  void constantExpression(const clang::Expr* expression, Role role);
  void unevaluated(const clang::Expr* expression, Role role);
  /// An expression that initializes an object or a reference, as part of `parent`.
  void initializer(NodeIndex parent, const clang::Expr* expression, Role role);
  Kind expressionParts(NodeIndex node, const clang::Expr& expression, Use use);
  std::optional<Kind> nameParts(NodeIndex node, const clang::Expr& expression, Use use);
  std::optional<Kind> objectParts(NodeIndex node, const clang::Expr& expression);
  std::optional<Kind> queryParts(NodeIndex node, const clang::Expr& expression);
  Kind otherParts(NodeIndex node, const clang::Expr& expression);
  void member(NodeIndex node, const clang::MemberExpr& member, Use use);
  void initList(NodeIndex node, const clang::InitListExpr& list);
  void lambda(NodeIndex node, const clang::LambdaExpr& lambda);
  void fold(NodeIndex node, const clang::Expr& expression);

  // Operators and calls

  std::optional<Kind> operationParts(NodeIndex node, const clang::Expr& expression, Use use);
  Kind unary(NodeIndex node, clang::UnaryOperatorKind operation, clang::SourceLocation at,
             const clang::Expr* operand, Use use);
  Kind binary(NodeIndex node, clang::BinaryOperatorKind operation, clang::SourceLocation at,
              const clang::Expr* left, const clang::Expr* right, Use use);
  bool arrayAccess(NodeIndex node, const clang::Expr& expression, Use use);
  Kind overloadedOperator(NodeIndex node, const clang::CXXOperatorCallExpr& call, Use use);
  Kind call(NodeIndex node, const clang::CallExpr& call);
  Kind cast(NodeIndex node, const clang::ExplicitCastExpr& cast, Use use);

  const clang::ASTContext& context_;
  Catalog catalog_;
  std::map<clang::FileID, TreeBuilder>& builders_;
  /// Null in a file that wants no tree.
  TreeBuilder* out_ = nullptr;
  /// The constructor whose body is the function-try-block about to be lowered.
  const clang::CXXConstructorDecl* tryingConstructor_ = nullptr;
  Flags inherited_ = 0;
  unsigned depth_ = 0;
  clang::SourceLocation tooDeep_;
};

}  // namespace weft
