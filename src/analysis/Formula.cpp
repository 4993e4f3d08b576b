#include "analysis/Formula.h"

#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/set.h>
#include <isl/val.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>

#include "analysis/Obstacle.h"

namespace weft {
namespace {

using Operation = Formula::Operation;
using AstBuild = std::unique_ptr<isl_ast_build, decltype(&isl_ast_build_free)>;

Operation operationOf(isl_ast_expr_op_type type) {
  switch (type) {
    case isl_ast_expr_op_minus: return Operation::Negate;
    case isl_ast_expr_op_add: return Operation::Add;
    case isl_ast_expr_op_sub: return Operation::Subtract;
    case isl_ast_expr_op_mul: return Operation::Multiply;
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q: return Operation::Divide;
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r: return Operation::Remainder;
    case isl_ast_expr_op_fdiv_q: return Operation::FloorDivide;
    case isl_ast_expr_op_min: return Operation::Minimum;
    case isl_ast_expr_op_max: return Operation::Maximum;
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select: return Operation::Select;
    case isl_ast_expr_op_lt: return Operation::Less;
    case isl_ast_expr_op_le: return Operation::LessOrEqual;
    case isl_ast_expr_op_eq: return Operation::Equal;
    case isl_ast_expr_op_ge: return Operation::GreaterOrEqual;
    case isl_ast_expr_op_gt: return Operation::Greater;
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then: return Operation::And;
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else: return Operation::Or;
    default: throw std::logic_error("isl wrote an operation that is no arithmetic");
  }
}

Formula takeFormula(isl_ast_expr* expression) {
  if (!expression) throwIslFailure();
  const std::unique_ptr<isl_ast_expr, decltype(&isl_ast_expr_free)> owned(expression, isl_ast_expr_free);
  Formula formula;
  if (isl_ast_expr_get_type(expression) == isl_ast_expr_int) {
    constexpr long largest = std::numeric_limits<long>::max();
    isl_val* value = isl_ast_expr_get_val(expression);
    const bool fits = isl_val_cmp_si(value, largest) <= 0 && isl_val_cmp_si(value, -largest) >= 0;
    formula.constant = fits ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    if (!fits) throw Obstacle("its bounds need numbers of more than 64 bits");
  } else if (isl_ast_expr_get_type(expression) == isl_ast_expr_id) {
    isl_id* id = isl_ast_expr_get_id(expression);
    formula = {.operation = Operation::Variable, .variable = isl_id_get_name(id)};
    isl_id_free(id);
  } else {
    formula.operation = operationOf(isl_ast_expr_op_get_type(expression));
    for (int at = 0; at < isl_ast_expr_op_get_n_arg(expression); ++at)
      formula.operands.push_back(takeFormula(isl_ast_expr_op_get_arg(expression, at)));
  }
  return formula;
}

/// Takes `space` over. isl wants a build and what it prints to list the same variables.
AstBuild buildFor(const Set& context, isl_space* space) {
  return {isl_ast_build_from_context(isl_set_align_params(isl_set_params(context.copy()), space)),
          isl_ast_build_free};
}

/// Writes what is added first, then what is taken away, then the constant.
Formula sumOf(const Affine::Linear& sum) {
  std::optional<Formula> formula;
  const auto append = [&](Formula term, bool adds) {
    formula = formula ? Formula{adds ? Operation::Add : Operation::Subtract, {*formula, term}}
              : adds  ? term
                      : Formula{Operation::Negate, {term}};
  };
  const bool onlySubtracts =
      std::ranges::all_of(sum.factors, [](const auto& term) { return term.second < 0; });
  const bool constantLeads = sum.factors.empty() || (onlySubtracts && sum.constant > 0);
  if (constantLeads) formula = {.constant = sum.constant};
  for (const bool adds : {true, false})
    for (const auto& [name, factor] : sum.factors) {
      const Formula variable{.operation = Operation::Variable, .variable = name};
      if ((factor > 0) != adds) continue;
      append(std::abs(factor) == 1 ? variable
                                   : Formula{Operation::Multiply, {{.constant = std::abs(factor)}, variable}},
             adds);
    }
  if (!constantLeads && sum.constant != 0) append({.constant = std::abs(sum.constant)}, sum.constant > 0);
  return *formula;
}

}  // namespace

Formula formulaOf(const Affine& value, const Set& context) {
  const Affine simple = value.given(context);
  if (const std::optional<Affine::Linear> sum = simple.linear()) return sumOf(*sum);
  if (const std::optional<std::int64_t> constant = simple.constant()) return {.constant = *constant};
  if ((simple.domain() & context).isEmpty()) return {};
  isl_pw_aff* function = isl_pw_aff_project_domain_on_params(simple.copy());
  const AstBuild build = buildFor(context, isl_pw_aff_get_domain_space(function));
  function = isl_pw_aff_align_params(function, isl_ast_build_get_schedule_space(build.get()));
  return takeFormula(isl_ast_build_expr_from_pw_aff(build.get(), function));
}

Formula formulaOf(const Set& condition, const Set& context) {
  isl_set* set = isl_set_params(condition.given(context).copy());
  const AstBuild build = buildFor(context, isl_set_get_space(set));
  set = isl_set_align_params(set, isl_ast_build_get_schedule_space(build.get()));
  return takeFormula(isl_ast_build_expr_from_set(build.get(), set));
}

std::optional<Affine> valueOf(const Formula& formula) {
  if (formula.operation == Operation::Constant) return Affine(formula.constant);
  if (formula.operation == Operation::Variable) return Affine::variable(formula.variable);
  if (formula.operation >= Operation::Select) return std::nullopt;
  std::optional<Affine> result = valueOf(formula.operands.front());
  if (result && formula.operation == Operation::Negate) return -*result;
  for (std::size_t at = 1; at < formula.operands.size(); ++at) {
    const std::optional<Affine> next = valueOf(formula.operands[at]);
    if (!result || !next) return std::nullopt;
    const std::optional<std::int64_t> left = result->constant(), right = next->constant();
    switch (formula.operation) {
      case Operation::Add: result = *result + *next; break;
      case Operation::Subtract: result = *result - *next; break;
      case Operation::Minimum: result = result->min(*next); break;
      case Operation::Maximum: result = result->max(*next); break;
      case Operation::Multiply:
        if (!left && !right) return std::nullopt;
        result = left ? *next * *left : *result * *right;
        break;
      default:
        if (!right || *right <= 0) return std::nullopt;
        result = formula.operation == Operation::Divide      ? *result / *right
                 : formula.operation == Operation::Remainder ? *result % *right
                                                             : result->floorDivided(*right);
    }
  }
  return result;
}

}  // namespace weft
