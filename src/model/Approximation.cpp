// Memoization and approximation. The actions are in library/weft/actions, and rest on the functions here.
#include <algorithm>

#include "model/Entry.h"
#include "model/Families.h"
#include "transform/functions/Purity.h"

namespace weft::model {
namespace {

Value readValue(const Call& c, const Node& code, const Purity::Read& read) {
  const auto& [kind, root, field, isPart, isBeyond] = read.object;
  const bool isGlobal = kind == ReachedObject::Kind::Global;
  const bool isHidden =
      isGlobal && (root->isLocal || (!root->isExternal && read.at->tree->universe != code.tree->universe));
  return {Value::Object{{"at", c.toValue(read.at)},
                        {"kind", Call::toValue(isGlobal                               ? "global"
                                               : kind == ReachedObject::Kind::Unknown ? "unknown"
                                                                                      : "argument")},
                        {"name", Call::toValue(root ? root->name : "this")},
                        {"qualifiedName", Call::toValue(root ? root->qualifiedName : "this")},
                        {"field", Call::toValue(field)},
                        {"isBeyond", Call::toValue(isBeyond)},
                        {"isSteady", Call::toValue(read.isSteady)},
                        {"isHidden", Call::toValue(isHidden)}}};
}

Value purityValue(Call& c) {
  for (SourceFile* file : std::vector(c.program.files())) c.program.freshTree(*file);
  const Node& code = c.program.freshNode(c.handleAt(0));
  const Purity purity = purityOf(c.program, code);
  Value::List effects, reads;
  for (const auto& [at, reason, written, field] : purity.effects)
    effects.push_back({Value::Object{{"at", c.toValue(at)},
                                     {"reason", Call::toValue(reason)},
                                     {"written", Call::toValue(written)},
                                     {"field", Call::toValue(field)}}});
  for (const Purity::Read& read : purity.reads) reads.push_back(readValue(c, code, read));
  // The attribute `pure` is no such promise: it lets a function read memory that no key would hold.
  const bool isDeclared = code.symbol && code.symbol->readsNoMemory;
  return {Value::Object{{"effects", {std::move(effects)}},
                        {"reads", {std::move(reads)}},
                        {"usesAddresses", Call::toValue(purity.usesAddresses)},
                        {"isDeclared", Call::toValue(isDeclared)}}};
}

void wrapCode(Call& c) {
  const Node& node = c.program.nodeToEdit(c.handleAt(0));
  c.program.apply(*node.tree, EditPlan().wrap(node.range, c.text(1), c.text(2)));
}

}  // namespace

void addApproximation(Table& table) {
  const Parameter options{"options", "object", true}, at{"at", "Joinpoint"};
  for (const std::string_view type : {"function", "call"})
    table.add(type, {action("memoize", "void", "Looks its results up in a table, while that pays.", {options},
                            nullptr)});
  table.add("loop", {action("perforate", "void", "Runs one iteration in `stride`. Changes results.",
                            {{"stride", "number | object"}, options}, nullptr)});
  for (const std::string_view type : {"function", "statement", "vardecl"})
    table.add(type, {action("setPrecision", "void",
                            "Computes in `long double`, `double`, `float` or `fixed` point. Changes results.",
                            {{"precision", "string | object"}, options}, nullptr)});
  table.addFunctions({
      query("purityOf", "object", "The effects of code, and what it reads besides its arguments.", {at},
            purityValue),
      query("isAddressTaken", "boolean",
            "Whether a pointer or reference is made to what an expression names.", {at},
            [](Call& c) { return c.program.node(c.handleAt(0)).is(Flag::AddressTaken); }),
      action("wrapCode", "void", "Adds text on both sides.", {at, {"before", "string"}, {"after", "string"}},
             wrapCode),
  });
}

}  // namespace weft::model
