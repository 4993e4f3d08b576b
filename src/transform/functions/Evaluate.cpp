#include "transform/functions/Evaluate.h"

#include "transform/code/Evaluation.h"

namespace weft {
namespace {

using MaybeValue = std::optional<WideInt>;

/// Unsigned arithmetic wraps; a signed overflow has no value.
MaybeValue resultIn(const Type& type, WideInt exact) {
  const WideInt stored = convertedTo(type, exact);
  return type.isSigned && stored != exact ? std::nullopt : MaybeValue(stored);
}

MaybeValue evaluateUnary(const Node& node, const KnownValues& known) {
  const MaybeValue operand = evaluateConverted(*node.child(Role::Operand), known);
  if (!operand) return std::nullopt;
  if (node.text == "!") return *operand == 0;
  if (node.text == "+") return operand;
  if (node.text == "-") return resultIn(*node.type, -*operand);
  if (node.text == "~") return convertedTo(*node.type, ~*operand);
  return std::nullopt;
}

MaybeValue applyBinary(std::string_view operation, WideInt left, WideInt right, const Type& type) {
  if (operation == "+") return resultIn(type, left + right);
  if (operation == "-") return resultIn(type, left - right);
  if (WideInt product = 0; operation == "*")
    return __builtin_mul_overflow(left, right, &product) ? std::nullopt : resultIn(type, product);
  if (operation == "/" || operation == "%") {
    if (right == 0 || !resultIn(type, left / right)) return std::nullopt;
    return operation == "/" ? left / right : left % right;
  }
  if (operation == "<<" || operation == ">>") {
    if (left < 0 || right < 0 || right >= WideInt{8} * type.size) return std::nullopt;
    return operation == "<<" ? resultIn(type, left << right) : left >> right;
  }
  if (operation == "&") return left & right;
  if (operation == "|") return left | right;
  if (operation == "^") return left ^ right;
  if (operation == "<") return left < right;
  if (operation == "<=") return left <= right;
  if (operation == ">") return left > right;
  if (operation == ">=") return left >= right;
  if (operation == "==") return left == right;
  if (operation == "!=") return left != right;
  return std::nullopt;
}

MaybeValue evaluateBinary(const Node& node, const KnownValues& known) {
  if (isAssignment(node)) return std::nullopt;
  const MaybeValue left = evaluateConverted(*node.child(Role::Left), known);
  const bool isLogical = node.text == "&&" || node.text == "||", deciding = node.text == "||";
  if (isLogical && left && (*left != 0) == deciding) return deciding;
  if (!left && !isLogical) return std::nullopt;
  const MaybeValue right = evaluateConverted(*node.child(Role::Right), known);
  if (!right) return std::nullopt;
  if (!isLogical) return applyBinary(node.text, *left, *right, *node.type);
  if (left || ((*right != 0) == deciding && !mayHaveEffects(*node.child(Role::Left)))) return *right != 0;
  return std::nullopt;
}

}  // namespace

std::optional<WideInt> evaluate(const Node& expression, const KnownValues& known) {
  if (!expression.isExpression() || !isWholeNumber(expression.type) || expression.is(Flag::HiddenEffects))
    return std::nullopt;
  if (expression.constant && !mayHaveEffects(expression))
    return convertedTo(*expression.type, *expression.constant);
  switch (expression.kind) {
    case Kind::Name:
      return known.contains(expression.symbol) ? MaybeValue(known.at(expression.symbol)) : std::nullopt;
    case Kind::Paren:
    case Kind::Cast: {
      const Node* operand = expression.child(Role::Operand);
      const MaybeValue value = operand ? evaluate(*operand, known) : std::nullopt;
      return value ? MaybeValue(convertedTo(*expression.type, *value)) : std::nullopt;
    }
    case Kind::Unary: return evaluateUnary(expression, known);
    case Kind::Binary: return evaluateBinary(expression, known);
    case Kind::Conditional: {
      const MaybeValue condition = evaluateConverted(*expression.child(Role::Condition), known);
      const Node* taken = condition ? expression.child(*condition ? Role::Then : Role::Else) : nullptr;
      return taken ? evaluateConverted(*taken, known) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

std::optional<WideInt> evaluateConverted(const Node& expression, const KnownValues& known) {
  const Type* used = expression.converted ? expression.converted : expression.type;
  const MaybeValue value = isWholeNumber(used) ? evaluate(expression, known) : std::nullopt;
  return value ? MaybeValue(convertedTo(*used, *value)) : std::nullopt;
}

std::optional<WideInt> evaluateStored(const Node& write, const KnownValues& known) {
  const bool isStep = write.kind == Kind::Unary;
  const Node& target = write.child(isStep ? Role::Operand : Role::Left)->withoutParens();
  const Node* source = isStep ? nullptr : write.child(Role::Right);
  const MaybeValue right = isStep ? MaybeValue(1) : evaluate(*source, known);
  if (!right || target.type->kind != Type::Kind::Integer) return std::nullopt;
  if (write.text == "=") return convertedTo(*target.type, *right);
  const MaybeValue left = evaluate(target, known);
  // Unless a negative operand is made unsigned, the type of the arithmetic makes no difference.
  const bool isSigned = target.type->isSigned && (isStep || source->type->isSigned);
  if (!left || (!isSigned && (*left < 0 || *right < 0))) return std::nullopt;
  return applyBinary(write.text.substr(0, write.text.size() - 1), *left, *right, *target.type);
}

}  // namespace weft
