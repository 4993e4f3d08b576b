#include "transform/loops/NestPrinter.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/Liveness.h"
#include "program/Program.h"
#include "transform/code/Reindent.h"
#include "transform/loops/Guard.h"
#include "transform/loops/Packs.h"
#include "transform/loops/Storage.h"

namespace weft {
namespace {

class NestWriter {
public:
  NestWriter(Program& program, const NestPlan& plan, bool areAreasApart)
      : printing(program, plan),
        nest_(*plan.nest),
        root_(plan.root),
        indentation_(program.indentationAt(printing.tree, nest_.range().begin)) {
    printing.areAreasApart = areAreasApart;
    for (const Node* root : nest_.roots)
      for (const Node& node : root->descendants())
        if (node.kind == Kind::Variable && node.symbol) changedNames_.insert(node.symbol->name);
    for (const Symbol* variable : nest_.derived) changedNames_.insert(variable->name);
  }

  PrintedNest print(const LoopMarker& mark) {
    Statements prelude;
    const Set known = defineParameters(prelude);
    defineTileSizes(root_, prelude);
    findRoots();
    placeStorage(printing, root_);
    placePacks(printing, root_);
    const std::string inside = printing.deeper(indentation_);
    const Guard guard = buildGuard(printing, known, inside);
    const bool isGuarded = !guard.test.empty();
    nameCopies();
    const bool isBare = isGuarded && prelude.empty() && guard.before.empty() &&
                        nest_.roots.front()->parent->kind == Kind::Block;
    const std::string& outer = isBare || !isGuarded ? indentation_ : inside;

    Statements loops;
    for (const Storage& storage : printing.storage)
      if (storage.length && !storage.isAllocated())
        loops.add(printing.speller.unset(storage.variable->variable->type, storage.name,
                                         storage.length->constant()));
    const Printing unprinted = printing;
    Statements planned = withResults(loops, guard, printing.deeper(outer), mark);
    // One loop needs no braces around it, and so less indentation.
    const bool isOneLoop =
        !isGuarded && prelude.empty() &&
        (planned.standsAlone() || (planned.size() == 1 && nest_.roots.front()->parent->kind == Kind::Block));
    if (isOneLoop) {
      printing.restart(unprinted);
      planned = withResults(loops, guard, outer, mark);
    }

    Statements all = prelude;
    all += guard.before.hidden();
    if (isGuarded)
      all.add(Snippet::hidden("if (" + guard.test + ") ") + planned.block(outer, printing.step) +
              Snippet::hidden(" else {\n" + printing.deeper(outer) + fallback(guard, printing.deeper(outer)) +
                              "\n" + outer + "}"));
    else
      all += planned;
    all += guard.after.hidden();
    PrintedNest printed{.isGuarded = isGuarded};
    printed.edits.replace(nest_.range(),
                          isBare || isOneLoop ? all.only() : all.block(indentation_, printing.step));
    printed.edits += printing.changes;
    return printed;
  }

  Printing printing;

private:
  Statements withResults(Statements code, const Guard& guard, const std::string& indentation,
                         const LoopMarker& mark) {
    code += printBody(printing, root_, {guard.context, indentation}, mark);
    code += results(guard.context, !guard.test.empty());
    Statements all;
    const auto isUsedInside = [](const std::string& name, const Edit& edit) {
      return edit.replacement && hasWord(edit.replacement->flatText(), name);
    };
    for (const auto& [name, declaration] : copies_)
      if (code.uses(name) ||
          std::ranges::any_of(printing.changes.edits(), std::bind_front(isUsedInside, name)))
        all.add(declaration);
    return all += code;
  }

  Snippet fallback(const Guard& guard, const std::string& indentation) const {
    EditPlan shifted;
    planReindent(shifted, printing.tree, nest_.range(), indentation_, indentation);
    const std::string& report = printing.plan.onFailedGuard;
    const std::string test = guard.hasWork.empty() ? "" : "if (" + guard.hasWork + ") ";
    return (report.empty() ? "" : test + report + "\n" + indentation) +
           printing.program.copyOf(printing.tree, nest_.range(), shifted);
  }

  /// Computes a value that a recipe was given, within the limits that the bounds are computed for.
  void declareClamped(const std::string& name, const std::string& value, std::int64_t least,
                      Statements& code) const {
    const Speller& speller = printing.speller;
    code.add(fmt::format("{} = {};", speller.local(nullptr, name), value));
    code.add(fmt::format("if ({0} < {1}) {0} = {1};", name,
                         least < 0 ? speller.wide(least) : std::to_string(least)));
    code.add(fmt::format("if ({0} > {1}) {0} = {1};", name, speller.wide(largestParameter)));
  }

  Set defineParameters(Statements& prelude) {
    Set known;
    for (const std::vector<NestParameter>* list : {&nest_.parameters, &printing.plan.arguments})
      for (const NestParameter& parameter : *list) {
        std::string text = parameter.text;
        if (list != &nest_.parameters && !parameter.variable) {
          text = printing.freshName("split_at");
          declareClamped(text, parameter.text, -largestParameter, prelude);
        }
        printing.speller.define(parameter.name, text, parameter.type);
        if (parameter.variable && !changedNames_.contains(text)) printing.reserved.insert(text);
        known &= rangeOf(parameter);
      }
    return known;
  }

  void defineTileSizes(PlanNode& node, Statements& prelude) {
    if (node.header.strip && !node.header.strip->constant) {
      const auto [size, isNew] = tileSizes_.try_emplace(node.header.strip->text);
      if (isNew) declareClamped(size->second = printing.freshName("tile_size"), size->first, 1, prelude);
      node.header.strip->text = size->second;
    }
    for (PlanNode& child : node.body) defineTileSizes(child, prelude);
  }

  /// Finds the pointers that paths start at, and that the nest moves or whose names it declares again.
  void findRoots() {
    std::vector<const Path*> paths;
    for (const Access& access : nest_.accesses)
      if (access.privateIndex < 0) paths.push_back(&access.path);
    for (const NestStatement& statement : nest_.statements)
      for (const DerivedValue& binding : statement.bindings)
        if (binding.address) paths.push_back(&*binding.address);
    for (const DerivedValue& result : nest_.results)
      if (result.address) paths.push_back(&*result.address);
    for (const Path* path : paths) {
      const Symbol* root = path->variable;
      const bool isDerivedNumber = root && path->steps.empty() && std::ranges::count(nest_.derived, root) > 0;
      if (!root || isDerivedNumber || std::ranges::count(copiedRoots_, root, &CopiedRoot::first) > 0)
        continue;
      if (!changedNames_.contains(root->name)) {
        printing.reserved.insert(root->name);
      } else if (root->type->kind == Type::Kind::Pointer && !path->steps.empty()) {
        const std::string name =
            copiedRoots_.emplace_back(root, printing.freshName(root->name + "_start")).second;
        copies_.emplace_back(name, Speller::declaration(root->type, name) + " = " + root->name + ";");
      } else if (!path->steps.empty() || escapes(*root, *nest_.roots.front())) {
        throw Obstacle("its nest declares a second '" + root->name + "', which would hide the first");
      }
    }
  }

  /// From here on, bounds use copies of what lies in memory or changes as the nest runs.
  void nameCopies() {
    for (const auto& [root, name] : copiedRoots_) printing.speller.defineRoot(*root, name);
    for (const NestParameter& parameter : nest_.parameters) {
      if (parameter.variable && !changedNames_.contains(parameter.text)) continue;
      const std::string name = printing.nameFor(parameter.text, parameter.variable ? "_start" : "");
      copies_.emplace_back(
          name, fmt::format("{} = {};", printing.speller.constant(parameter.type, name), parameter.text));
      printing.speller.define(parameter.name, name, parameter.type);
    }
  }

  Statements results(const Set& context, bool isGuarded) const {
    Statements code;
    for (const DerivedValue& result : nest_.results) {
      const Set isSet = result.number ? result.number->domain() : Set();
      if ((context & isSet).isEmpty()) continue;
      const std::string assignment =
          result.variable->name + " = " + valueText(printing, result, context & isSet) + ";";
      code.add(context.implies(isSet)
                   ? assignment
                   : "if (" + printing.speller.condition(isSet, context).text + ") " + assignment);
    }
    // Without a fallback, nothing may be left that uses a variable which the plan has a copy of.
    std::vector<const Symbol*> outer = nest_.derived;
    for (const PrivateVariable& own : nest_.privates)
      if (std::ranges::count(outer, own.variable) == 0) outer.push_back(own.variable);
    for (const Symbol* variable : outer) {
      const auto isDeclaredIn = [&](const Node* root) { return declares(*root, *variable); };
      if (!isGuarded && !printing.speller.isJava() && !printing.stillUsed.contains(variable) &&
          std::ranges::none_of(nest_.roots, isDeclaredIn) &&
          std::ranges::count(nest_.results, variable, &DerivedValue::variable) == 0)
        code.add("(void)" + variable->name + ";");
    }
    return code;
  }

  using CopiedRoot = std::pair<const Symbol*, std::string>;

  const Nest& nest_;
  PlanNode root_;
  std::string indentation_;
  /// The names that mean something else inside the nest than where it begins.
  std::set<std::string> changedNames_;
  std::map<std::string, std::string> tileSizes_;
  std::vector<CopiedRoot> copiedRoots_;
  /// Names, with the declarations that are printed if the names are used.
  std::vector<std::pair<std::string, std::string>> copies_;
};

}  // namespace

PrintedNest printNest(Program& program, const NestPlan& plan, const LoopMarker& mark) {
  requireRewritable(*plan.nest);
  const bool needsApart = plan.reorders || plan.wantsRegisters;
  try {
    // A plan that keeps the order needs no more of a guard, but is often much faster for one.
    NestWriter writer(program, plan, true);
    PrintedNest printed = writer.print(mark);
    if (plan.mustUseRegisters && !writer.printing.usingRegisters.contains(plan.mustUseRegisters->first))
      throw Obstacle(plan.mustUseRegisters->second);
    const bool costsNothing =
        plan.nest->mustBeApart.empty() && plan.nest->leavesRow.isEmpty() && plan.nest->reaches.empty();
    if (needsApart || costsNothing || !writer.printing.usingRegisters.empty()) return printed;
  } catch (const Obstacle&) {
    if (needsApart) throw;
  }
  return NestWriter(program, plan, false).print(mark);
}

}  // namespace weft
