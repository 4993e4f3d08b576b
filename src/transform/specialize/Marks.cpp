#include <fmt/core.h>

#include "transform/code/Insert.h"
#include "transform/specialize/Specialize.h"

namespace weft {
namespace {

std::string tunerTypeOf(BoundValue::Form form) {
  switch (form) {
    case BoundValue::Form::Signed:
    case BoundValue::Form::Dependent: return "WEFT_INT";
    case BoundValue::Form::Boolean: return "WEFT_BOOL";
    case BoundValue::Form::Float: return "WEFT_FLOAT";
    case BoundValue::Form::Double: return "WEFT_DOUBLE";
    default: return "WEFT_UNSIGNED";
  }
}

std::string scalarAsInput(const BoundValue& value, bool isCpp) {
  switch (value.form) {
    case BoundValue::Form::Float: return fmt::format("weft_float({})", value.name);
    case BoundValue::Form::Double: return fmt::format("weft_double({})", value.name);
    case BoundValue::Form::Address: return fmt::format("weft_unsigned(WEFT_ADDRESS_({}))", value.name);
    default: break;
  }
  // C++ doesn't convert a scoped enum by itself.
  if (isCpp) return fmt::format("weft_scalar({})", value.name);
  return fmt::format("weft_{}({})", value.form == BoundValue::Form::Unsigned ? "unsigned" : "int",
                     value.name);
}

std::string allNotNull(const std::vector<std::string>& pointers) {
  std::vector<std::string> tests;
  tests.reserve(pointers.size());
  for (const std::string& pointer : pointers) tests.push_back(fmt::format("weft_not_null({})", pointer));
  return joinedWith(tests, " && ");
}

/// A macro would split an argument at a comma between angle brackets.
std::string macroArgument(const std::string& text) {
  return text.find('<') == std::string::npos ? text : "(" + text + ")";
}

}  // namespace

SiteInput inputOf(const BoundValue& value, bool isCpp) {
  SiteInput input{value.name, tunerTypeOf(value.form)};
  if (value.isArray()) {
    input.type = fmt::format("WEFT_ARRAY({}, {})", input.type, value.numberSize);
    input.value =
        fmt::format("WEFT_ELEMENTS({}, {})", macroArgument(value.elements), macroArgument(value.count));
  } else {
    input.value = scalarAsInput(value, isCpp);
  }
  if (!value.pointers.empty())
    input.value = fmt::format("({} ? {} : weft_int(0))", allNotNull(value.pointers), input.value);
  return input;
}

std::vector<SiteInput> markSpecialized(Program& program, const Handle& function, const std::string& mark,
                                       const std::vector<BoundValue>& values, unsigned knobs) {
  const Node& node = program.nodeToEdit(function);
  const bool isCpp = node.tree->universe->language == Language::Cpp;
  std::vector<SiteInput> inputs;
  std::vector<std::string> lines{fmt::format("WEFT_SPECIALIZED(\"{}\")", mark)}, pointers;
  for (const BoundValue& value : values) {
    std::string line = value.pointers.empty() ? "" : fmt::format("WEFT_IF_READABLE({}) ", values.size());
    if (value.isArray())
      line += fmt::format("WEFT_CONTENTS({}, {}, {})", inputs.size(), macroArgument(value.elements),
                          macroArgument(value.count));
    else
      line += fmt::format("WEFT_CONSTANT({}, {})", inputs.size(), scalarAsInput(value, isCpp));
    lines.push_back(std::move(line));
    inputs.push_back(inputOf(value, isCpp));
    for (const std::string& pointer : value.pointers)
      if (!std::ranges::count(pointers, pointer)) pointers.push_back(pointer);
  }
  if (!pointers.empty())
    inputs.push_back(
        {joinedWith(pointers, " && "), "WEFT_BOOL", fmt::format("weft_int({})", allNotNull(pointers))});
  const std::vector<const Node*> parameters = node.children(Role::Parameter);
  for (unsigned knob = 0; knob < knobs; ++knob)
    lines.push_back(
        fmt::format("WEFT_CONSTANT_KNOB({}, {})", inputs.size() + knob, parameters.at(knob)->text));

  const Node* body = node.child(Role::Body);
  insertAtStart(program, body->kind == Kind::Try ? *body->child(Role::Body) : *body, joinedWith(lines, "\n"));
  return inputs;
}

}  // namespace weft
