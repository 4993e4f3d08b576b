#include "analysis/Scalars.h"

#include <algorithm>

#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "tree/Tree.h"

namespace weft {
namespace {

/// The last iteration of `loops` that there is, for each value of the parameters.
Set lastIterationOf(const Nest& nest, const std::vector<int>& loops) {
  Set last = nest.loops[loops.back()].domain;
  for (const int index : loops) {
    const NestLoop& loop = nest.loops[index];
    const Affine time = Affine::variable(loop.variable) * (loop.descends ? -1 : 1);
    last &= time.equalTo(last.maximum(time, names::varies));
  }
  return last.simplified();
}

void addCopyOut(Nest& nest, int privateIndex, Access read) {
  const std::vector<int> loops = nest.privates[privateIndex].loops;
  read.statement = static_cast<int>(nest.statements.size());
  read.domain = lastIterationOf(nest, loops);
  read.isWrite = false;
  read.privateIndex = privateIndex;
  nest.loops[loops.back()].body.push_back({.statement = read.statement});
  nest.statements.push_back({NestStatement::Form::CopyOut, {read.node}, loops, read.domain});
  nest.accesses.push_back(std::move(read));
}

/// The scope of an outer variable for one of its accesses, if it has one inside the nest.
std::optional<PrivateVariable> scopeOf(const Nest& nest, const Symbol& variable, const NestStatement& user) {
  for (std::vector<int> loops = user.loops; !loops.empty(); loops.pop_back()) {
    const Node &loop = *nest.loops[loops.back()].node, &body = *loop.child(Role::Body);
    const auto usesItOutsideBody = [&](const Node& node) {
      return node.symbol == &variable && !body.contains(node);
    };
    if (readsIncomingValue(body, variable) || std::ranges::any_of(loop.descendants(), usesItOutsideBody))
      continue;
    if (!isLiveAfter(loop, variable)) return PrivateVariable{&variable, loops};
    const bool hasOtherUses = std::ranges::any_of(nest.roots, [&](const Node* root) {
      return std::ranges::any_of(root->descendants(), usesItOutsideBody);
    });
    const bool mayStop =
        std::ranges::any_of(nest.accesses, &Access::isOpaque) || (isJava(loop) && loop.ancestor(Kind::Try));
    if (!hasOtherUses && !mayStop && overwrites(body, variable) && jumpsOutOf(body).empty())
      return PrivateVariable{&variable, loops, true};
  }
  return std::nullopt;
}

bool sameCode(const Node& a, const Node& b) {
  return std::ranges::equal(a.withoutParens().subtree(), b.withoutParens().subtree(),
                            [](const Node& x, const Node& y) {
                              return x.kind == y.kind && x.text == y.text && x.symbol == y.symbol &&
                                     x.type == y.type && x.descendantCount == y.descendantCount;
                            });
}

bool sameType(const Node& a, const Node& b) {
  return a.type && b.type && a.type->canonical->unqualified == b.type->canonical->unqualified;
}

/// An update, and the nodes in it that name the object updated.
struct Update {
  Reduction reduction;
  std::vector<const Node*> targets;
};

/// `target` takes `value` where `comparison` between the two says so.
std::optional<Update> extremumUpdate(const Node& target, const Node& value, const Node& comparison,
                                     bool takesValueIfTrue) {
  const Node& test = comparison.withoutParens();
  if (test.kind != Kind::Binary || !(test.text.starts_with('<') || test.text.starts_with('>')) ||
      test.text == "<<" || test.text == ">>" || !sameType(target, value) || writesVariables(test))
    return std::nullopt;
  const Node *left = test.child(Role::Left), *right = test.child(Role::Right);
  const bool valueIsLeft = sameCode(*left, value) && sameCode(*right, target);
  if (!valueIsLeft && !(sameCode(*left, target) && sameCode(*right, value))) return std::nullopt;
  const bool takesGreater = (test.text.starts_with('>') == valueIsLeft) == takesValueIfTrue;
  return Update{{takesGreater ? "max" : "min"}, {&target, valueIsLeft ? right : left}};
}

std::optional<Update> assignedUpdate(const Node& target, const Node& assigned) {
  const Node& value = assigned.withoutParens();
  std::vector<const Node*> operands = value.children(Role::Argument);
  if (value.kind == Kind::Conditional) {
    const Node *first = value.child(Role::Then), *second = value.child(Role::Else);
    const bool keepsIfFalse = sameCode(*second, target);
    if (!keepsIfFalse && !sameCode(*first, target)) return std::nullopt;
    std::optional<Update> update =
        extremumUpdate(target, keepsIfFalse ? *first : *second, *value.child(Role::Condition), keepsIfFalse);
    if (update) update->targets.push_back(keepsIfFalse ? second : first);
    return update;
  }
  std::string operation;
  if (value.kind == Kind::Binary) {
    operands = {value.child(Role::Left), value.child(Role::Right)};
    operation = value.text;
  } else if (value.kind == Kind::Call && value.symbol && value.symbol->isSystem && operands.size() == 2) {
    operation = value.symbol->name;
  }
  if (operation.empty()) return std::nullopt;
  if (!sameCode(*operands[0], target) && operation != "-") std::swap(operands[0], operands[1]);
  if (!sameCode(*operands[0], target) || (value.kind == Kind::Call && !sameType(target, value)))
    return std::nullopt;
  return Update{{operation, operands[1]}, {&target, operands[0]}};
}

std::optional<Update> updateIn(const Node& statement) {
  if (statement.kind != Kind::ExpressionStatement ||
      statement.parent->parent->kind == Kind::StatementExpression)
    return std::nullopt;
  const Node& node = statement.child(Role::Operand)->withoutParens();
  if (node.kind == Kind::Unary && (node.text == "++" || node.text == "--"))
    return Update{{"+"}, {node.child(Role::Operand)}};
  if (node.kind != Kind::Binary || !node.text.ends_with('=')) return std::nullopt;
  const Node &target = *node.child(Role::Left), &value = *node.child(Role::Right);
  if (node.text != "=")
    return Update{{std::string(node.text.substr(0, node.text.size() - 1)), &value}, {&target}};
  const Node* guard = &statement;
  if (guard->parent->kind == Kind::Block && guard->parent->descendantCount == guard->descendantCount + 1)
    guard = guard->parent;
  if (guard->role == Role::Then && !guard->parent->child(Role::Else))
    if (auto update = extremumUpdate(target, value, *guard->parent->child(Role::Condition), true))
      return update;
  return assignedUpdate(target, value);
}

/// Checks the types, and keeps the operand only where another order could overflow.
bool isReorderable(Update& update) {
  static const std::set<std::string> operations = {"+", "*", "&", "|", "^", "min", "max"};
  Reduction& reduction = update.reduction;
  const Node& target = update.targets.front()->withoutParens();
  const Node* operand = reduction.overflowingOperand;
  if (reduction.operation == "-") reduction.operation = "+";
  reduction.isFloating = isOfKind(target.type, Type::Kind::Floating);
  if (!operations.contains(reduction.operation) || writesVariables(target) != target.is(Flag::Written) ||
      (target.symbol && target.symbol->isBitField))
    return false;
  const bool isWhole = isInteger(target.type) &&
                       (!operand || isInteger(operand->type) || isOfKind(operand->type, Type::Kind::Boolean));
  const bool isArithmetic = reduction.operation == "+" || reduction.operation == "*";
  if (!isWhole || !isArithmetic || !operand || !operand->converted->isSigned || isJava(target))
    reduction.overflowingOperand = nullptr;
  return isWhole || reduction.isFloating;
}

}  // namespace

void findPrivateVariables(Nest& nest) {
  const std::size_t declaredCount = nest.privates.size(), accessCount = nest.accesses.size();
  for (std::size_t at = 0; at < accessCount; ++at) {
    const Access& access = nest.accesses[at];
    const Symbol* variable = access.path.variable;
    if (!variable || !access.path.steps.empty() || access.statement < 0) continue;
    auto known = std::ranges::find(nest.privates, variable, &PrivateVariable::variable);
    if (known - nest.privates.begin() >= static_cast<std::ptrdiff_t>(declaredCount)) {
      const Type::Kind kind = variable->type->kind;
      if (kind == Type::Kind::Record || kind == Type::Kind::Sequence ||
          escapes(*variable, *nest.roots.front()))
        continue;
      const std::optional<PrivateVariable> scope =
          scopeOf(nest, *variable, nest.statements[access.statement]);
      if (!scope) continue;
      known = std::ranges::find_if(nest.privates, [&](const PrivateVariable& other) {
        return other.variable == variable && other.loops == scope->loops;
      });
      if (known == nest.privates.end()) {
        known = nest.privates.insert(known, *scope);
        if (scope->isCopiedOut) addCopyOut(nest, static_cast<int>(nest.privates.size()) - 1, access);
      }
    }
    nest.accesses[at].privateIndex = static_cast<int>(known - nest.privates.begin());
  }
}

void findReductions(Nest& nest) {
  for (const Node* root : nest.roots) {
    for (const Node& node : root->descendants()) {
      std::optional<Update> update = updateIn(node);
      if (!update || !isReorderable(*update)) continue;
      for (Access& access : nest.accesses) {
        const auto isIt = [&](const Node* target) { return &target->withoutParens() == access.node; };
        // The pointers on the way to the target have its node too.
        const bool isTarget =
            access.path.type() && access.node->type &&
            access.path.type()->canonical->unqualified == access.node->type->canonical->unqualified;
        if (!access.isInCallee && isTarget && std::ranges::any_of(update->targets, isIt))
          access.reduction = update->reduction;
      }
    }
  }
}

}  // namespace weft
