#include <fmt/core.h>

#include "analysis/Effects.h"

#include "model/Families.h"
#include "model/Recipe.h"
#include "transform/functions/Bind.h"
#include "transform/functions/Inline.h"
#include "transform/functions/Outline.h"

namespace weft::model {
namespace {

constexpr size_t mostVersions = 256;

/// Every combination of the values in `{k: [3, 5], n: 8}`.
std::vector<Bindings> combinationsIn(Call& call, const Value& value) {
  const auto* variables = std::get_if<Value::Object>(&value.held);
  if (!variables) call.reject(0, "an object such as {k: 3}");
  std::vector<Bindings> combinations(1);
  for (const auto& [name, given] : *variables) {
    const auto* list = std::get_if<Value::List>(&given.held);
    std::vector<Bindings> extended;
    for (const Value& one : list ? *list : Value::List{given}) {
      const auto* number = std::get_if<double>(&one.held);
      const auto* truth = std::get_if<bool>(&one.held);
      if (!number && !truth) call.reject(0, "an object whose values are numbers or booleans");
      for (Bindings combination : combinations) {
        combination.push_back({name, number ? *number : *truth});
        extended.push_back(std::move(combination));
      }
    }
    if (extended.size() > mostVersions)
      throw Error(fmt::format("that makes more than {} versions", mostVersions));
    combinations = std::move(extended);
  }
  return combinations;
}

std::vector<Handle> versions(Call& call) {
  std::vector<Bindings> all;
  for (const Value& value : call.rest(0))
    for (Bindings& bindings : combinationsIn(call, value)) all.push_back(std::move(bindings));
  return versionFunction(call.program, call.freshNode(), all);
}

Handle bind(Call& call) {
  const std::vector<Bindings> all = combinationsIn(call, call.value(0));
  if (all.size() != 1) throw Error("'bind' takes one value for each variable", "'versions' takes several");
  return bindConstants(call.program, call.freshNode(), all.front());
}

/// The receiver, with every edit of its function parsed: these recipes ask what its names mean there.
const Node& inFreshFunction(Call& call) {
  if (const Node* function = call.node().ancestor(Kind::Function))
    call.program.freshNode(call.program.handleOf(*function));
  return call.node();
}

void inlineAt(Call& call) {
  if (const Node* callee = calleeOf(call.program, call.node()))
    call.program.freshNode(call.program.handleOf(*callee));
  inlineCall(call.program, inFreshFunction(call));
}

JoinPoint outlineAt(Call& call) {
  if (call.has(1)) call.program.node(call.handleAt(1, "statement"));
  const Node& first = inFreshFunction(call);
  const Node& last = call.has(1) ? call.program.node(call.handleAt(1, "statement")) : first;
  return pointOf(outline(call.program, first, last, call.text(0)), "function");
}

}  // namespace

void addFunctionRecipes(Table& table) {
  table.add("call", {recipe("inline", "void", "Puts the body of the called function in the call's place.", {},
                            inlineAt)});
  table.add("statement",
            {recipe("outline", "FunctionJp",
                    "Moves the statement, or all from it to `last`, into a new function, which it returns.",
                    {{"name", "string"}, {"last", "Statement", true}}, outlineAt)});
  table.add(
      "function",
      {
          recipe("versions", "Scope[]",
                 "Adds a simplified copy of the body for each combination of values, as in `{k: [3, 5]}`, "
                 "and a test that picks it. Returns the copies.",
                 {{"...values", "Record<string, number | boolean | (number | boolean)[]>[]"}}, versions),
          recipe("bind", "Scope",
                 "Makes parameters or globals constants, as in `{k: 3}`, and simplifies the body. Other "
                 "values keep the code as written.",
                 {{"values", "Record<string, number | boolean>"}}, bind),
      });
}

}  // namespace weft::model
