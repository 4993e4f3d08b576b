#include "transform/numeric/Powers.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "analysis/Liveness.h"
#include "transform/code/Declarator.h"
#include "transform/code/Layout.h"
#include "transform/code/Literals.h"

namespace weft {
namespace {

constexpr int largestExponent = 16;

std::optional<double> numberAt(const Node& expression) {
  const Node& bare = expression.withoutParens();
  if (const std::optional<WideInt> whole = bare.constant) return static_cast<double>(*whole);
  if (bare.kind == Kind::Literal && bare.type->kind == Type::Kind::Floating)
    return std::strtod(std::string(bare.text).c_str(), nullptr);
  if (bare.kind != Kind::Unary || bare.text != "-") return std::nullopt;
  const std::optional<double> operand = numberAt(*bare.child(Role::Operand));
  return operand ? std::optional(-*operand) : std::nullopt;
}

std::optional<int> exponentOf(const Node& call) {
  if (call.kind != Kind::Call || !call.symbol || !call.symbol->isSystem || !call.type ||
      call.type->kind != Type::Kind::Floating ||
      !CodeToken{.text = call.symbol->name}.is({"pow", "powf", "powl"}))
    return std::nullopt;
  const std::optional<double> exponent = numberAt(*call.children(Role::Argument).back());
  if (!exponent || *exponent != std::trunc(*exponent) || std::abs(*exponent) > largestExponent)
    return std::nullopt;
  return static_cast<int>(*exponent);
}

/// By halves, so that a compiler shares them: x^5 is ((x * x) * (x * x) * x).
std::string productOf(const std::string& base, int exponent) {
  if (exponent < 0) return fmt::format("(1 / {})", productOf(base, -exponent));
  if (exponent == 1) return base;
  const std::string half = productOf(base, exponent / 2);
  return fmt::format("({0} * {0}{1})", half, exponent % 2 ? " * " + base : "");
}

}  // namespace

unsigned expandPowers(Program& program, const Node& code) {
  if (code.kind == Kind::Call && !exponentOf(code))
    refuseAt(program, code, "can't expand this call into multiplications",
             fmt::format("it is not pow with a whole, constant exponent from -{0} to {0}", largestExponent));
  EditPlan plan;
  std::map<std::tuple<const Node*, std::string, int>, std::string> helpers;
  unsigned count = 0;
  for (const Node& call : code.subtree()) {
    const std::optional<int> exponent = exponentOf(call);
    if (!exponent || call.is(Flag::Unevaluated) || !call.enclosingCallable()) continue;
    ++count;
    const Node& base = *call.child(Role::Argument);
    const Type& type = *call.type->canonical->unqualified;
    if (const Symbol* variable = variableOf(base);
        variable && !variable->type->isVolatile && !variable->type->isAtomic && *exponent != 0) {
      const std::string name = program.textOf(base);
      const std::string product =
          productOf(isSameType(base.type, &type) ? name : castTo(type, name), *exponent);
      // A reference must not be bound to the variable itself.
      plan.replace(call.range, *exponent == 1 ? "(+" + product + ")" : product);
      continue;
    }
    const Node& before = topLevelDeclarationOf(call);
    std::string& helper = helpers[{before.parent, type.spelling, *exponent}];
    if (helper.empty()) {
      helper =
          program.freshName(fmt::format("power_{}{}", *exponent < 0 ? "minus_" : "", std::abs(*exponent)));
      const std::string x = program.freshName("base");
      const bool isCpp = code.tree->universe->language == Language::Cpp;
      plan.insert(
          extentOf(before).range, Side::Before,
          fmt::format("static {0} {1} {2}({1} {3}) {{ return {4}; }}\n\n", isCpp ? "constexpr" : "__inline__",
                      type.spelling, helper, x, *exponent ? productOf(x, *exponent) : "(void)" + x + ", 1"));
    }
    plan.replace({call.range.begin, base.range.begin}, helper + "(")
        .replace({base.range.end, call.range.end}, ")");
  }
  program.apply(*code.tree, plan);
  return count;
}

}  // namespace weft
