// A nest's model as plain data, from which a strategy can judge what a recipe would gain.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/Borders.h"
#include "analysis/Dependences.h"
#include "analysis/Formula.h"
#include "model/Entry.h"
#include "model/Families.h"
#include "transform/loops/PendingNest.h"

namespace weft::model {
namespace {

class NestDescriber {
public:
  NestDescriber(Call& c, const Nest& nest) : c_(c), nest_(nest) {}

  Value all() const {
    Value::List loops, statements, dependences;
    for (int at = 0; at < std::ssize(nest_.loops); ++at) loops.push_back(loop(at));
    for (int at = 0; at < std::ssize(nest_.statements); ++at) statements.push_back(statement(at));
    for (const Dependence& one : nest_.dependences)
      for (const DependenceSummary& summary : summarize(nest_, one, one.pairs))
        dependences.push_back(dependence(one, summary));
    return {Value::Object{{"loops", {std::move(loops)}},
                          {"statements", {std::move(statements)}},
                          {"dependences", {std::move(dependences)}}}};
  }

private:
  /// Source text in the forms that `split` reads; nothing if that takes a choice or a counter.
  std::optional<std::string> textOf(const Formula& formula, bool isOperand = false) const {
    using Op = Formula::Operation;
    if (formula.operation == Op::Constant) return std::to_string(formula.constant);
    if (formula.operation == Op::Variable) {
      const NestParameter* parameter = nest_.parameter(formula.variable);
      return parameter ? std::optional(parameter->text) : std::nullopt;
    }
    static const std::map<Op, std::string_view> symbols = {{Op::Negate, "-"},   {Op::Add, "+"},
                                                           {Op::Subtract, "-"}, {Op::Multiply, "*"},
                                                           {Op::Divide, "/"},   {Op::FloorDivide, "/"}};
    if (!symbols.contains(formula.operation)) return std::nullopt;
    const bool isSum = formula.operation == Op::Add || formula.operation == Op::Subtract;
    const auto left = textOf(formula.operands.front(), !isSum), right = textOf(formula.operands.back(), true);
    if (!left || !right) return std::nullopt;
    if (formula.operation == Op::Negate) return "-" + *left;
    const std::string text = fmt::format("{} {} {}", *left, symbols.at(formula.operation), *right);
    return isOperand ? "(" + text + ")" : text;
  }

  Value textsOf(const std::vector<Affine>& values, const Set& context) const {
    std::vector<std::string> texts;
    for (const Affine& value : values)
      if (const std::optional<std::string> text = textOf(formulaOf(value, context))) texts.push_back(*text);
    return c_.toValue(texts);
  }

  Value loop(int index) const {
    const NestLoop& loop = nest_.loops[index];
    VariableNames lower, upper;
    for (const Set::Bounds& bounds : loop.domain.boundsOf(loop.variable)) {
      for (const Affine& bound : bounds.lower) lower.merge(bound.variables());
      for (const Affine& bound : bounds.upper) upper.merge(bound.variables());
    }
    const auto loopsIn = [&](const VariableNames& used) {
      std::vector<int> outer = loop.outerLoops;
      std::erase_if(outer, [&](int at) { return !used.contains(nest_.loops[at].variable); });
      return c_.toValue(outer);
    };
    std::vector<std::string> values;
    for (const NestParameter& parameter : nest_.parameters)
      if (lower.contains(parameter.name) || upper.contains(parameter.name)) values.push_back(parameter.text);
    const bool isCounter = loop.counterValue && loop.counterValue->isPlainly(Affine::variable(loop.variable));
    const Borders borders = isCounter ? bordersOf(nest_, index) : Borders();
    const Set runs = loop.domain.without(names::varies);
    return {Value::Object{
        {"loop", c_.toValue(loop.node)},
        {"counter", c_.toValue(loop.counter->name)},
        {"outer", c_.toValue(loop.outerLoops)},
        {"descends", c_.toValue(loop.descends)},
        {"lowFollows", loopsIn(lower)},
        {"highFollows", loopsIn(upper)},
        {"boundValues", c_.toValue(values)},
        {"lowBorders", textsOf(borders.low, runs)},
        {"highBorders", textsOf(borders.high, runs)},
    }};
  }

  /// How far `value` moves in an iteration. Where it is clamped, that is how far it moves elsewhere.
  static std::optional<std::int64_t> stepOf(const Affine& value, const std::string& variable,
                                            const Set& domain) {
    if (!value.mentions(variable)) return 0;
    const Affine next = Affine::variable(variable) + 1;
    const Affine change = value.substituted(variable, next) - value;
    const Set both = domain & domain.substituted(variable, next);
    if (const std::optional<std::int64_t> constant = change.given(both).constant()) return constant;
    for (const int step : {0, 1, -1})
      if (both.implies(change.equalTo(step) | change.equalTo(0))) return step;
    return std::nullopt;
  }

  Value subscript(const Affine& written, const Access& access) const {
    const Affine value = written.linear() ? written : written.given(access.domain);
    const std::optional<Affine::Linear> sum = value.linear();
    std::vector<std::optional<std::int64_t>> steps;
    Affine offset = value;
    for (const int loop : nest_.statements[access.statement].loops) {
      const std::string& variable = nest_.loops[loop].variable;
      if (sum)
        steps.emplace_back(sum->factors.contains(variable) ? sum->factors.at(variable) : 0);
      else
        steps.push_back(stepOf(value, variable, access.domain));
      offset = offset.substituted(variable, 0);
    }
    const std::int64_t constant = sum ? sum->constant : 0;
    return {
        Value::Object{{"steps", c_.toValue(steps)},
                      {"constant", c_.toValue(constant)},
                      {"fixed", c_.toValue(sum ? textOf(formulaOf(offset - constant, {})) : std::nullopt)}}};
  }

  Value access(const Access& access) const {
    Value::List subscripts;
    std::uint64_t pitch = 0;
    for (const Step& step : access.path.steps) {
      if (!step.index || step.isAtZero()) continue;
      std::vector<Polynomial::Term> terms = step.index->terms();
      std::ranges::sort(terms, std::greater(), [](const auto& term) { return term.strides.size(); });
      for (const Polynomial::Term& term : terms) subscripts.push_back(subscript(term.factor, access));
      pitch = step.type->size;
    }
    const auto isUnknown = [](const Step& step) { return step.isIndexed() && !step.index; };
    const Type* type = access.path.type() ? access.path.type() : access.node->type;
    return {Value::Object{
        {"array", c_.toValue(access.path.arrayName())},
        {"isWrite", c_.toValue(access.isWrite)},
        {"bytes", c_.toValue(type ? type->size : 0)},
        {"pitch", c_.toValue(pitch)},
        {"isFloating", c_.toValue(type && type->canonical->kind == Type::Kind::Floating)},
        {"isIrregular", c_.toValue(access.isOpaque || std::ranges::any_of(access.path.steps, isUnknown))},
        {"isCertain", c_.toValue(access.isCertain)},
        {"privateTo", c_.toValue(access.privateIndex < 0 ? std::vector<int>()
                                                         : nest_.privates[access.privateIndex].loops)},
        {"reduction",
         c_.toValue(access.reduction ? std::optional(access.reduction->operation) : std::nullopt)},
        {"subscripts", {std::move(subscripts)}},
    }};
  }

  /// What a statement computes, apart from its subscripts.
  struct Work {
    int operations = 0, divisions = 0, calls = 0, loops = 0;

    void add(const Node& node) {
      if (node.kind == Kind::ArrayAccess || node.constant) return;
      const bool isOperator = node.kind == Kind::Binary && node.text != "=" && node.text != ",";
      const bool divides = isOperator && (node.text.starts_with('/') || node.text.starts_with('%'));
      divisions += divides;
      operations += (isOperator && !divides) || node.kind == Kind::Conditional || node.kind == Kind::If;
      calls += node.kind == Kind::Call;
      loops += node.isLoop();
      for (const Node& child : node.children()) add(child);
    }
  };

  Value statement(int index) const {
    const NestStatement& statement = nest_.statements[index];
    Work work;
    if (statement.form != NestStatement::Form::CopyOut)
      for (const Node* node : statement.nodes) work.add(*node);
    Value::List accesses;
    for (const Access& one : nest_.accesses) {
      const Type* type = one.path.type();
      const bool isPointer = type && type->canonical->kind == Type::Kind::Pointer;
      if (one.statement == index && (one.isWrite || !(one.isAssumedFixed || isPointer)))
        accesses.push_back(access(one));
    }
    return {Value::Object{
        {"code", c_.toValue(excerptOf(*statement.nodes.front()))},
        {"loops", c_.toValue(statement.loops)},
        {"operations", c_.toValue(work.operations)},
        {"divisions", c_.toValue(work.divisions)},
        {"calls", c_.toValue(work.calls)},
        {"holdsLoop", c_.toValue(work.loops > 0)},
        {"accesses", {std::move(accesses)}},
    }};
  }

  Value dependence(const Dependence& dependence, const DependenceSummary& summary) const {
    const Access& source = nest_.accesses[dependence.source];
    const bool isUpdate = isReduction(nest_, dependence);
    return {Value::Object{
        {"kind", c_.toValue(summary.kind)},
        {"array", c_.toValue(source.path.arrayName())},
        {"source", c_.toValue(source.statement)},
        {"sink", c_.toValue(nest_.accesses[dependence.sink].statement)},
        {"distance", c_.toValue(summary.distances)},
        {"isReduction", c_.toValue(isUpdate)},
        {"keepsOrder", c_.toValue(!isUpdate || source.reduction->isFloating)},
    }};
  }

  Call& c_;
  const Nest& nest_;
};

Value nestModelOf(Call& c) {
  const std::optional<PlannedLoop> planned = plannedLoop(c.program, c.handle());
  const Node& loop = planned ? *planned->source : c.freshNode();
  try {
    renewAnalysisBudget();
    return NestDescriber(c, *modelNest(c.program, {&loop})).all();
  } catch (const Obstacle& obstacle) {
    return {Value::Object{{"obstacle", c.toValue(obstacle.reason)}}};
  }
}

}  // namespace

void addLoopModel(Table& table) {
  table.add("loop",
            {attribute("model", "NestModel",
                       "Its loops, statements, accesses and dependences as they were written, as plain data.",
                       nestModelOf)});
  table.addFunctions({
      action("beginRehearsal", "void", "The loop recipes that follow are checked, and write nothing.", {},
             [](Call&) { beginRehearsal(); }),
      action("endRehearsal", "void",
             "Forgets the recipes since `beginRehearsal`, unless an outer rehearsal `keeps` them.",
             {{"keeps", "boolean"}}, [](Call& c) { endRehearsal(c.flag(0)); }),
  });
}

}  // namespace weft::model
