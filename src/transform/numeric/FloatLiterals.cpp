#include "transform/numeric/FloatLiterals.h"

#include <cmath>
#include <cstdlib>

#include "transform/code/Tokens.h"

namespace weft {
namespace {

bool isFloating(const Type* type, size_t size) {
  return type && type->kind == Type::Kind::Floating && type->size == size;
}

/// The operands through which a node's arithmetic is done in one type; none for a leaf.
std::vector<const Node*> arithmeticOperands(const Node& node) {
  const CodeToken operation{.text = node.text};
  const bool isArithmetic = node.kind == Kind::Paren ||
                            (node.kind == Kind::Unary && operation.is({"-", "+"})) ||
                            (node.kind == Kind::Binary && operation.is({"+", "-", "*", "/"}));
  if (!isFloating(node.type, sizeof(double))) return {};
  if (node.kind == Kind::Conditional && node.child(Role::Then))
    return {node.child(Role::Then), node.child(Role::Else)};
  std::vector<const Node*> operands;
  if (isArithmetic)
    for (const Node& child : node.children()) operands.push_back(&child);
  return operands;
}

struct Leaves {
  std::vector<const Node*> literals;
  bool hasFloat = false;
  bool needsDouble = false;

  void add(const Node& node) {
    const std::vector<const Node*> operands = arithmeticOperands(node);
    for (const Node* operand : operands) add(*operand);
    if (!operands.empty()) return;
    if (isFloating(node.type, sizeof(float))) {
      hasFloat = true;
    } else if (node.kind == Kind::Literal && isFloating(node.type, sizeof(double))) {
      const double value = std::strtod(std::string(node.text).c_str(), nullptr);
      needsDouble |= value != 0 && !std::isnormal(static_cast<float>(value));
      literals.push_back(&node);
    } else {
      needsDouble |=
          !node.type || (node.type->kind != Type::Kind::Integer && node.type->kind != Type::Kind::Enum);
    }
  }
};

/// The leaves of the computation that `root` ends, if its type can change.
Leaves leavesAt(const Node& root) {
  Leaves leaves;
  const CodeToken operation{.text = root.text};
  if (root.kind == Kind::Binary && operation.is({"+=", "-=", "*=", "/=", "<", "<=", ">", ">=", "==", "!="})) {
    for (const Node& side : root.children()) leaves.add(side);
    // A float holds fewer digits than the integer that is added to.
    const Node& left = *root.child(Role::Left);
    leaves.needsDouble |= operation.is({"+=", "-=", "*=", "/="}) && !isFloating(left.type, sizeof(float));
    return leaves;
  }
  if (!root.isExpression() || !isFloating(root.type, sizeof(double)) ||
      !arithmeticOperands(*root.parent).empty())
    return leaves;
  const bool isOperand = root.parent->kind == Kind::Binary && root.parent->text != "=";
  const bool endsAsFloat = isFloating(root.converted, sizeof(float));
  const bool picksType =
      root.tree->universe->language == Language::Cpp && root.role != Role::Right && !endsAsFloat;
  if (isOperand || picksType || root.is(Flag::Unevaluated)) return leaves;
  leaves.add(root);
  leaves.hasFloat |= endsAsFloat;
  return leaves;
}

}  // namespace

unsigned useFloatLiterals(Program& program, const Node& code) {
  EditPlan plan;
  for (const Node& root : code.descendants()) {
    const Leaves leaves = leavesAt(root);
    if (!leaves.hasFloat || leaves.needsDouble) continue;
    for (const Node* literal : leaves.literals) {
      if (program.textOf(*literal) == literal->text)
        plan.replace(literal->range, Snippet::standingFor(literal->range, std::string(literal->text) + "f"));
      else
        plan.insert(literal->range, Side::Before, "(float)");
    }
  }
  program.apply(*code.tree, plan);
  return plan.edits().size();
}

}  // namespace weft
