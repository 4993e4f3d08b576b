#include "frontend/clang/bitcode/EvaluationOrder.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <map>
#include <set>

namespace weft {
namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

/// Memory is told apart by variable, by field, or else by the type that is accessed through a pointer.
struct Storage {
  const clang::ValueDecl* declaration = nullptr;
  const clang::Type* type = nullptr;

  auto operator<=>(const Storage&) const = default;
};

struct OperandEffects {
  std::set<Storage> reads, writes;
  /// Read by the expression itself, outside any function that it calls.
  std::set<Storage> ownReads;
  /// The functions called that have effects, and no body to tell which. Null for a call through a pointer.
  std::set<const clang::FunctionDecl*> unknown;
};

Storage storageOf(const clang::Expr* object) {
  object = object->IgnoreParenImpCasts();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(object);
      name && !name->getDecl()->getType()->isReferenceType())
    return {.declaration = llvm::cast<clang::ValueDecl>(name->getDecl()->getCanonicalDecl())};
  if (const auto* member = dyn_cast<clang::MemberExpr>(object)) {
    const Storage whole = member->isArrow() ? Storage{} : storageOf(member->getBase());
    return llvm::isa_and_nonnull<clang::VarDecl>(whole.declaration)
               ? whole
               : Storage{.declaration = member->getMemberDecl()};
  }
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(object);
      element && element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType())
    return storageOf(element->getBase());
  return {.type = object->getType()->getCanonicalTypeUnqualified().getTypePtr()};
}

bool storagesMeet(const std::set<Storage>& a, const std::set<Storage>& b) {
  return llvm::any_of(a, [&](const Storage& storage) { return b.contains(storage); });
}

bool hasNoEffects(const clang::FunctionDecl& function) {
  const unsigned builtin = function.getBuiltinID();
  const clang::Builtin::Context& builtins = function.getASTContext().BuiltinInfo;
  return function.hasAttr<clang::ConstAttr>() || function.hasAttr<clang::PureAttr>() ||
         function.isNoReturn() || function.hasAttr<clang::RestrictAttr>() ||
         function.isReplaceableGlobalAllocationFunction() ||
         (builtin && (builtins.isConstWithoutErrnoAndExceptions(builtin) ||
                      !builtins.isPredefinedLibFunction(builtin) || builtins.isConstantEvaluated(builtin)));
}

/// Of a library's methods that aren't const, these only hand out access.
bool isAccessor(const clang::FunctionDecl& function) {
  return llvm::is_contained({"operator[]", "operator*", "operator->", "at", "begin", "end", "rbegin", "rend",
                             "data", "front", "back", "find", "get", "top", "value"},
                            function.getNameAsString());
}

}  // namespace

class EvaluationOrder::Analysis {
public:
  OperandEffects of(const clang::Stmt& code) {
    OperandEffects effects;
    add(code, effects);
    return effects;
  }

private:
  void add(const clang::Stmt& code, OperandEffects& effects) {
    if (llvm::isa<clang::UnaryExprOrTypeTraitExpr, clang::LambdaExpr>(code)) return;
    const auto read = [&](const clang::Expr* object) {
      effects.reads.insert(storageOf(object));
      effects.ownReads.insert(storageOf(object));
    };
    if (const auto* cast = dyn_cast<clang::CastExpr>(&code);
        cast && cast->getCastKind() == clang::CK_LValueToRValue)
      read(cast->getSubExpr());
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&code); unary && unary->isIncrementDecrementOp())
      effects.writes.insert(storageOf(unary->getSubExpr()));
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&code); binary && binary->isAssignmentOp())
      effects.writes.insert(storageOf(binary->getLHS()));
    if (const auto* call = dyn_cast<clang::CallExpr>(&code)) addCall(*call, effects);
    for (const clang::Stmt* child : code.children())
      if (child) add(*child, effects);
  }

  void addCall(const clang::CallExpr& call, OperandEffects& effects) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (callee && hasNoEffects(*callee)) return;
    const clang::FunctionDecl* definition = callee ? callee->getDefinition() : nullptr;
    const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
    const bool isSystem =
        callee && callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation());
    bool writesArguments = true;
    if (isSystem && (method || definition)) {
      // A library's insides would only raise false alarms.
      writesArguments = (method && !method->isConst() && !isAccessor(*method)) ||
                        (callee->isOverloadedOperator() && !method);
    } else if (definition && definition->getBody() && !(method && method->isVirtual())) {
      const OperandEffects& inside = summaryOf(*definition);
      effects.reads.insert(inside.reads.begin(), inside.reads.end());
      effects.writes.insert(inside.writes.begin(), inside.writes.end());
      effects.unknown.insert(inside.unknown.begin(), inside.unknown.end());
      writesArguments = !inside.writes.empty() || !inside.unknown.empty();
    } else if (!method || !method->isConst()) {
      effects.unknown.insert(callee);
    }

    llvm::SmallVector<const clang::Expr*> arguments(call.arguments());
    if (const auto* onObject = dyn_cast<clang::CXXMemberCallExpr>(&call))
      arguments.push_back(onObject->getImplicitObjectArgument());
    for (const clang::Expr* argument : arguments)
      if (const clang::Expr* object = objectPassedBy(*argument)) {
        const bool isConst =
            (argument->isGLValue() ? argument->getType() : argument->getType()->getPointeeType())
                .isConstQualified();
        (writesArguments && !isConst ? effects.writes : effects.reads).insert(storageOf(object));
      }
  }

  /// The object that an argument hands over by reference or by its address, if it names one.
  static const clang::Expr* objectPassedBy(const clang::Expr& argument) {
    const clang::Expr* inner = argument.IgnoreParenImpCasts();
    if (argument.isGLValue()) return inner->isLValue() ? inner : nullptr;
    if (!argument.getType()->isPointerType()) return nullptr;
    if (const auto* address = dyn_cast<clang::UnaryOperator>(inner);
        address && address->getOpcode() == clang::UO_AddrOf)
      return address->getSubExpr();
    return inner->getType()->isArrayType() ? inner : nullptr;
  }

  /// What a caller can see of it. A recursive call adds nothing.
  const OperandEffects& summaryOf(const clang::FunctionDecl& function) {
    const auto [known, isNew] = summaries_.try_emplace(&function);
    if (!isNew) return known->second;
    OperandEffects effects = of(*function.getBody());
    const auto isOwn = [&](const Storage& storage) {
      const auto* variable = dyn_cast_or_null<clang::VarDecl>(storage.declaration);
      return variable && variable->hasLocalStorage() && variable->getDeclContext() == &function;
    };
    std::erase_if(effects.reads, isOwn);
    std::erase_if(effects.writes, isOwn);
    return known->second = std::move(effects);
  }

  std::map<const clang::FunctionDecl*, OperandEffects> summaries_;
};

EvaluationOrder::EvaluationOrder() : analysis_(std::make_unique<Analysis>()) {}
EvaluationOrder::~EvaluationOrder() = default;

std::optional<EvaluationOrder::Dependence> EvaluationOrder::dependenceIn(const clang::Stmt& code,
                                                                         bool isCpp17) {
  llvm::SmallVector<const clang::Expr*> operands;
  // In arithmetic both compilers make calls from left to right, but GCC may read a variable late.
  bool callsKeepOrder = false;
  if (const auto* call = dyn_cast<clang::CallExpr>(&code)) {
    const auto* infix = dyn_cast<clang::CXXOperatorCallExpr>(call);
    if (!(isCpp17 && infix &&
          (infix->isAssignmentOp() ||
           llvm::is_contained({clang::OO_LessLess, clang::OO_GreaterGreater, clang::OO_Subscript},
                              infix->getOperator()))))
      operands.assign(call->arg_begin(), call->arg_end());
  } else if (const auto* made = dyn_cast<clang::CXXConstructExpr>(&code);
             made && !made->isListInitialization()) {
    operands.assign(made->arg_begin(), made->arg_end());
  } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(&code);
             binary && !binary->isLogicalOp() && !binary->isCommaOp() &&
             !(isCpp17 && binary->isAssignmentOp())) {
    operands = {binary->getLHS(), binary->getRHS()};
    callsKeepOrder = !binary->isAssignmentOp();
  }
  if (operands.size() < 2) return std::nullopt;

  std::vector<OperandEffects> effects;
  for (const clang::Expr* operand : operands) effects.push_back(analysis_->of(*operand));
  std::set<const clang::FunctionDecl*> unknown;
  for (const OperandEffects& a : effects)
    for (const OperandEffects& b : effects) {
      if (&a == &b) continue;
      if (storagesMeet(a.writes, b.ownReads)) return Dependence{};
      if (callsKeepOrder) continue;
      if (storagesMeet(a.writes, b.reads) || storagesMeet(a.writes, b.writes)) return Dependence{};
      if (!a.unknown.empty() && !b.unknown.empty()) unknown.insert(a.unknown.begin(), a.unknown.end());
    }
  if (unknown.empty()) return std::nullopt;
  return unknown.contains(nullptr) ? Dependence{} : Dependence{{unknown.begin(), unknown.end()}};
}

}  // namespace weft
