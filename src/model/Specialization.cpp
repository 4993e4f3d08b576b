// What library/weft/Specialization.js is built from.
#include "model/Entry.h"
#include "model/Families.h"
#include "transform/specialize/Specialize.h"

namespace weft::model {
namespace {

std::vector<BoundValue> boundValuesOf(Call& c) {
  std::vector<std::string> names;
  for (const Value& name : std::get<Value::List>(c.value(1).held))
    names.push_back(std::get<std::string>(name.held));
  return resolveBoundValues(c.program, c.handleAt(0), names);
}

Value siteInputsAsValue(const std::vector<SiteInput>& inputs) {
  Value::List list;
  for (const SiteInput& input : inputs)
    list.push_back({Value::Object{{"name", {input.name}}, {"type", {input.type}}, {"value", {input.value}}}});
  return {list};
}

Value specializedInputs(Call& c) {
  std::vector<SiteInput> inputs;
  for (const BoundValue& value : boundValuesOf(c))
    inputs.push_back(inputOf(value, c.handleAt(0).file().command().language == Language::Cpp));
  return siteInputsAsValue(inputs);
}

Value markForGenerator(Call& c) {
  const std::vector<BoundValue> values = boundValuesOf(c);
  const Node& function = c.program.node(c.handleAt(0));
  const std::string mark(function.text);
  Value::Object facts{{"mark", {mark}},
                      {"isTemplate", {function.is(Flag::Templated)}},
                      {"isMethod", {function.symbol->isMember && !function.is(Flag::Static)}}};
  facts.emplace_back(
      "inputs", siteInputsAsValue(markSpecialized(c.program, c.handleAt(0), mark, values, c.integer(2))));
  return {facts};
}

/// Each argument is [mark, function, file, line, column, length].
void embedMarkedFunctions(Call& c) {
  std::vector<MarkedFunction> functions;
  for (const Value& entry : c.arguments) {
    const auto& parts = std::get<Value::List>(entry.held);
    const auto number = [&](size_t index) {
      return static_cast<unsigned>(std::get<double>(parts.at(index).held));
    };
    functions.push_back({std::get<std::string>(parts.at(0).held),
                         &held<NodeRef>(std::get<JoinPoint>(parts.at(1).held))->handle.file(),
                         {std::get<std::string>(parts.at(2).held), number(3), number(4), number(5)}});
  }
  embedBitcodeAtFinish(c.program, std::move(functions));
}

std::string freezeBoundValues(Call& c) {
  std::vector<std::vector<double>> numbers;
  for (const Value& list : std::get<Value::List>(c.value(2).held)) {
    numbers.emplace_back();
    for (const Value& number : std::get<Value::List>(list.held))
      numbers.back().push_back(std::get<double>(number.held));
  }
  return freezeSpecialized(c.program, c.handleAt(0), boundValuesOf(c), numbers);
}

}  // namespace

void addSpecialization(Table& table) {
  const Parameter function{"fn", "Joinpoint"}, values{"values", "string[]"};
  table.addFunctions({
      query("specializedInputs", "object[]", "What a site hands the tuner for the values.",
            {function, values}, specializedInputs),
      action("markSpecialized", "object", "Marks the values that the generator binds in a function.",
             {function, values, {"knobs", "number"}}, markForGenerator),
      action("embedBitcode", "void", "Appends the marked functions' bitcode when the weave ends.",
             {{"...functions", "unknown[][]"}}, embedMarkedFunctions),
      action("freezeSpecialized", "string",
             "Makes the values constants of a function, and returns its guard.",
             {function, values, {"numbers", "number[][]"}}, freezeBoundValues),
  });
}

}  // namespace weft::model
