#include "transform/functions/Simplify.h"

#include <cctype>
#include <set>

#include "analysis/Liveness.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/code/Reindent.h"
#include "transform/code/Repeat.h"

namespace weft {
namespace {

/// Whether no reference can be bound to `expression`, so that a variable may stand for its value.
bool isUsedAsValue(const Node& expression) {
  if (expression.tree->universe->language != Language::Cpp) return true;
  const Node &whole = withParens(expression), &user = *whole.parent;
  if (whole.role == Role::Subscript || whole.role == Role::Condition) return true;
  if (user.kind == Kind::Variable) return &whole == &expression && isScalar(user.symbol->type);
  return (user.kind == Kind::Binary && user.text != ",") ||
         (user.kind == Kind::Return && &whole == &expression);
}

class Simplifier {
public:
  Simplifier(Program& program, const Node& body, Constants constants)
      : program_(program), body_(body), tree_(*body.tree), constants_(std::move(constants)) {}

  EditPlan run() {
    visit(body_);
    for (const Node* variable : decided_) {
      const Node& statement = *variable->parent;
      if (stillUsed_.contains(variable->symbol)) continue;
      if (statement.descendantCount == variable->descendantCount + 1 &&
          statement.parent->kind == Kind::Block && canCut(statement.range))
        removeLine(statement);
      else if (statement.parent->kind == Kind::Block && canCut(statement.range))
        plan_.insert(variable->name, Side::After, " __attribute__((unused))");
    }
    return std::move(plan_);
  }

private:
  bool usesConstants(const Node& code) const {
    return std::ranges::any_of(code.subtree(), [&](const Node& node) {
      return constants_.whole.contains(node.symbol) || constants_.real.contains(node.symbol);
    });
  }

  std::optional<WideInt> decide(const Node* expression) const {
    return expression && usesConstants(*expression) ? evaluateConverted(*expression, constants_.whole)
                                                    : std::nullopt;
  }

  bool canCut(Range range) const {
    try {
      program_.copyOf(tree_, range);
      return hasWholeConditionals(tree_, range);
    } catch (const Refusal&) {
      return false;
    }
  }

  /// Whether nothing else depends on `code` being there.
  bool canDrop(const Node* code) const {
    if (!code) return true;
    const bool hasDirective = std::ranges::any_of(triviaIn(tree_, code->range), [](const Trivia& trivia) {
      return trivia.kind == Trivia::Kind::OtherDirective || trivia.kind == Trivia::Kind::Include;
    });
    return code->kind != Kind::Label && code->kind != Kind::Case && !entryInto(*code) && !hasDirective &&
           canCut(code->range);
  }

  void removeLine(const Node& statement) {
    Range range = wholeExtentOf(statement);
    if (!hasWholeConditionals(tree_, range) || !canCut(range)) range = extentOf(statement).range;
    const auto lineEnd = static_cast<Offset>(tree_.expanded->text.find_last_not_of(" \t", range.begin - 1));
    if (tree_.expanded->text[lineEnd] == '\n' && endsLine(tree_, range.end) && !statement.is(Flag::InMacro))
      range.begin = lineEnd - (tree_.expanded->text[lineEnd - 1] == '\r');
    plan_.remove(range);
  }

  void removeStatement(const Node& statement) {
    if (statement.parent->kind == Kind::Block) return removeLine(statement);
    plan_.replace(extentOf(statement).range, "{}");
  }

  /// Leaves of `outer` only `kept`, between the two texts. Returns false if that can't be written.
  bool keepOnly(const Node& outer, const Node& kept, const std::string& prefix = {},
                const std::string& suffix = {}) {
    const Range range = kept.isStatement() ? wholeExtentOf(kept) : kept.range;
    const Range before{outer.range.begin, range.begin}, after{range.end, outer.range.end};
    if (!canCut(before) || !canCut(after)) return false;
    if (!before.empty()) plan_.replace(before, prefix);
    if (!after.empty()) plan_.replace(after, suffix);
    if (before.empty() != after.empty() && !(prefix + suffix).empty())
      plan_.insert(outer.range, before.empty() ? Side::Before : Side::After,
                   before.empty() ? prefix : suffix);
    return true;
  }

  /// Returns whether control can't run on past `node`, because of what the constants decide.
  bool visit(const Node& node) {
    if (node.kind == Kind::Lambda || node.is(Flag::Unevaluated) || node.kind == Kind::OtherStatement ||
        node.kind == Kind::OtherExpression) {
      for (const Node& use : node.subtree()) stillUsed_.insert(use.symbol);
      return false;
    }
    if (node.isExpression() && simplifyExpression(node)) return false;
    if (node.kind == Kind::Name) stillUsed_.insert(node.symbol);
    if (node.kind == Kind::Block) return visitBlock(node);
    if (node.kind == Kind::If && !node.child(Role::Init))
      if (const std::optional<bool> ends = simplifyBranch(node)) return *ends;
    const bool neverLoops =
        (node.kind == Kind::While || node.kind == Kind::For) && decide(node.child(Role::Condition)) == 0;
    if (neverLoops && !node.child(Role::Init) && canDrop(&node)) return removeStatement(node), false;
    for (const Node& child : node.children()) visit(child);
    if (node.kind == Kind::Variable) learn(node);
    return false;
  }

  bool visitBlock(const Node& block) {
    bool hasEnded = false;
    for (const Node& statement : block.children()) {
      const bool isEntered = std::ranges::any_of(
          std::span(&statement, block.subtree().data() + block.subtree().size()),
          [](const Node& later) { return later.kind == Kind::Label || later.kind == Kind::Case; });
      if (hasEnded && !isEntered && canDrop(&statement) && statement.kind != Kind::DeclarationStatement &&
          block.parent->kind != Kind::StatementExpression)
        removeStatement(statement);
      else
        hasEnded = (visit(statement) || hasEnded) && !isEntered;
    }
    return hasEnded;
  }

  std::optional<bool> simplifyBranch(const Node& branch) {
    const std::optional<WideInt> condition = decide(branch.child(Role::Condition));
    if (!condition) return std::nullopt;
    const Node *taken = branch.child(*condition ? Role::Then : Role::Else),
               *other = branch.child(*condition ? Role::Else : Role::Then);
    if (!canDrop(other) || (!taken && !canDrop(&branch))) return std::nullopt;
    if (!taken) return removeStatement(branch), false;
    const bool needsBraces = taken->kind == Kind::DeclarationStatement;
    if (!keepOnly(branch, *taken, needsBraces ? "{ " : "", needsBraces ? " }" : "")) return std::nullopt;
    const Node* last = taken->kind == Kind::Block ? lastChildOf(*taken) : taken;
    return visit(*taken) || (last && isJump(*last));
  }

  /// What keeps new text in the place of `node` from running into a keyword, as in `return(k)`.
  std::string gapBefore(const Node& node) const {
    return std::isalpha(static_cast<unsigned char>(tree_.expanded->text[node.range.begin - 1])) ? " " : "";
  }

  bool simplifyExpression(const Node& node) {
    const Node& whole = withParens(node);
    if (!usesConstants(node) || whole.is(Flag::AddressTaken) || whole.is(Flag::Written) ||
        (whole.is(Flag::LValue) && !whole.is(Flag::Read)))
      return false;
    if (const std::optional<WideInt> value = evaluate(node, constants_.whole))
      return canCut(node.range) &&
             (plan_.replace(node.range, gapBefore(node) + literalOf(tree_, *node.type, *value)), true);
    if (const auto real = constants_.real.find(node.symbol); real != constants_.real.end())
      return canCut(node.range) && (plan_.replace(node.range, real->second), true);
    const Node* kept = node.kind == Kind::Conditional ? takenArm(node)
                       : node.kind == Kind::Binary    ? operandBesideIdentity(node)
                                                      : nullptr;
    if (!kept || !isSameType(kept->type, node.type) || (kept->symbol && kept->symbol->isBitField))
      return false;
    if (kept->is(Flag::LValue) && !node.is(Flag::LValue) && !isUsedAsValue(node)) return false;
    const bool startsWithSign = tree_.textOf(kept->range).find_first_of("+-") == 0;
    const bool isBare = needsNoParentheses(*kept) || (node.kind == Kind::Binary && !startsWithSign);
    if (!keepOnly(node, *kept, isBare ? gapBefore(node) : "(", isBare ? "" : ")")) return false;
    visit(*kept);
    return true;
  }

  const Node* takenArm(const Node& conditional) const {
    const std::optional<WideInt> condition = decide(conditional.child(Role::Condition));
    return condition && isScalar(conditional.type) ? conditional.child(*condition ? Role::Then : Role::Else)
                                                   : nullptr;
  }

  /// The x of `x * 1`, `x + 0`, `1 && x` and the like, where the result is x itself.
  const Node* operandBesideIdentity(const Node& operation) const {
    const Node *left = operation.child(Role::Left), *right = operation.child(Role::Right);
    const CodeToken sign{.text = operation.text};
    if (!isWholeNumber(operation.type) || operation.is(Flag::AddressTaken)) return nullptr;
    const bool isLogical = sign.is({"&&", "||"});
    const WideInt identity = sign.is({"*", "/", "&&"}) ? 1 : 0;
    const auto isIdentity = [&](const Node* side) {
      const std::optional<WideInt> value = decide(side);
      return value && (isLogical ? WideInt{*value != 0} : *value) == identity;
    };
    // Any other number would have been made 1 by the operator.
    const Node& whole = withParens(operation);
    if (isLogical && (whole.role != Role::Condition || whole.parent->kind == Kind::Switch)) return nullptr;
    if ((isLogical || sign.is({"+", "*", "|", "^"})) && isIdentity(left)) return right;
    if ((isLogical || sign.is({"+", "-", "*", "/", "|", "^", "<<", ">>"})) && isIdentity(right)) return left;
    return nullptr;
  }

  void learn(const Node& variable) {
    const Symbol& symbol = *variable.symbol;
    const std::optional<WideInt> value =
        isWholeNumber(symbol.type) ? decide(variable.child(Role::Init)) : std::nullopt;
    const bool isChanged =
        value && std::ranges::any_of(body_.subtree(), [&](const Node& use) {
          return use.kind == Kind::Name && use.symbol == &symbol && withParens(use).is(Flag::Written);
        });
    if (!value || isChanged || escapes(symbol, variable) ||
        variable.parent->kind != Kind::DeclarationStatement)
      return;
    constants_.whole[&symbol] = convertedTo(*symbol.type, *value);
    decided_.push_back(&variable);
    // Pragmas and the sizes of arrays name variables too.
    const auto words =
        std::ranges::count(allTokensOf(tree_.textOf(scopeOf(variable).range)), symbol.name, &CodeToken::text);
    if (words != std::ranges::count(body_.subtree(), &symbol, &Node::symbol) ||
        tree_.textOf(scopeOf(variable).range).find("pragma") != std::string_view::npos)
      stillUsed_.insert(&symbol);
  }

  Program& program_;
  const Node& body_;
  const Tree& tree_;
  Constants constants_;
  EditPlan plan_;
  std::vector<const Node*> decided_;
  std::set<const Symbol*> stillUsed_;
};

}  // namespace

EditPlan planSimplified(Program& program, const Node& body, Constants constants) {
  return Simplifier(program, body, std::move(constants)).run();
}

}  // namespace weft
