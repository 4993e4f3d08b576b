#include "transform/loops/Explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/CountedLoop.h"
#include "analysis/Dependences.h"
#include "transform/loops/Contraction.h"
#include "transform/loops/Legality.h"
#include "transform/loops/NestText.h"
#include "transform/loops/PlanRecipes.h"
#include "transform/loops/Speller.h"
#include "tree/Tree.h"

namespace weft {
namespace {

using PlanEdit = std::function<void(NestPlan&)>;

std::string listed(const std::vector<std::string>& items, std::string_view separator = ", ") {
  std::string text;
  for (const std::string& item : items) (text += text.empty() ? "" : separator) += item;
  return text;
}

void addNew(std::vector<std::string>& items, const std::string& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

class Explainer {
public:
  explicit Explainer(Program& program) : program_(program) {}

  /// Explains the outermost loops in `node`.
  void explainWithin(const Node& node) {
    for (const Node& child : node.children()) {
      if (child.isLoop())
        explainNest(child);
      else
        explainWithin(child);
    }
  }

  std::string text;

private:
  std::string because(const Obstacle& obstacle) const {
    std::string reason = obstacle.reason;
    for (const auto& [node, remark] : obstacle.places)
      if (node && !remark.ends_with(" here") && remark != "this is the loop")
        reason += fmt::format("\n        line {}: {}", program_.locationOf(*node).line, remark);
      else if (node && !node->isLoop())
        reason += fmt::format(" (line {}: {})", program_.locationOf(*node).line, excerptOf(*node));
    return reason;
  }

  void explainNest(const Node& root) {
    const Node* function = root.ancestor(Kind::Function);
    text += fmt::format("{}{}: in {}: ", text.empty() ? "" : "\n", toString(program_.locationOf(root)),
                        function ? function->text : "a lambda");
    const std::size_t heading = text.size();
    try {
      renewAnalysisBudget();
      const std::shared_ptr<const Nest> nest = modelNest(program_, {&root});
      requireRewritable(*nest);
      describeNest(*nest);
      for (const NestLoop& loop : nest->loops) explainLoop(nest, loop);
      for (const NestStatement& statement : nest->statements)
        for (const Node* code : statement.nodes) code->isLoop() ? explainNest(*code) : explainWithin(*code);
    } catch (const Obstacle& obstacle) {
      text.resize(heading);
      text += fmt::format("{} is not modelled: {}\n", describeLoop(root), because(obstacle));
      explainWithin(root);
    }
  }

  void describeNest(const Nest& nest) {
    std::vector<std::string> counters, dependences, privates;
    counters.reserve(nest.loops.size());
    for (const NestLoop& loop : nest.loops) counters.push_back(loop.counter->name);
    text += fmt::format("{} {}\n", counters.size() == 1 ? "loop" : "nest of loops", listed(counters));
    for (const Dependence& dependence : nest.dependences) {
      const Access &source = nest.accesses[dependence.source], &sink = nest.accesses[dependence.sink];
      for (const DependenceSummary& summary : summarize(nest, dependence, dependence.pairs)) {
        if (summary.carrier < 0 && (source.privateIndex >= 0 || summary.kind != "flow")) continue;
        const std::string carrier = summary.carrier < 0
                                        ? "in one iteration"
                                        : "carried by " + nest.loops[summary.carrier].counter->name;
        if (isReduction(nest, dependence))
          addNew(dependences, fmt::format("reduction ({}) of {}, {}", source.reduction->operation,
                                          nameOf(source), carrier));
        else if (source.isOpaque || sink.isOpaque)
          addNew(dependences, "unknown effects of " + nameOf(source.isOpaque ? source : sink));
        else
          addNew(dependences,
                 fmt::format("{}{} {} -> {}, distance ({}), {}", dependence.isPresumed ? "presumed " : "",
                             summary.kind, nameOf(source), nameOf(sink), listed(summary.distances), carrier));
      }
    }
    text += dependences.empty() ? "  no dependences\n"
                                : "  dependences:\n    " + listed(dependences, "\n    ") + "\n";
    for (const PrivateVariable& own : nest.privates)
      if (!own.loops.empty())
        addNew(privates, own.variable->name + " (to " + nest.loops[own.loops.back()].counter->name + ")");
    if (!privates.empty()) text += "  private: " + listed(privates) + "\n";
    describeGuard(nest);
  }

  static std::string conditionText(const Nest& nest, const Set& holds) {
    Speller speller(isJava(*nest.roots.front()));
    Set known;
    for (const NestParameter& parameter : nest.parameters) {
      speller.define(parameter.name, parameter.text, nullptr);
      known &= rangeOf(parameter);
    }
    for (const NestLoop& loop : nest.loops)
      if (const Set runs = known & loop.domain.without(names::varies); !(runs & holds).isEmpty())
        known = runs.simplified();
    return known.implies(holds) ? "" : speller.condition(holds, known).text;
  }

  void describeGuard(const Nest& nest) {
    std::vector<std::string> tests, arrays;
    for (const auto& [first, second] : nest.mustBeApart) {
      if (first == second)
        addNew(tests, "the rows of " + nest.areas[first].origin.arrayName() + " are apart");
      if (first != second)
        for (const int area : {first, second}) addNew(arrays, nest.areas[area].origin.arrayName());
    }
    if (!arrays.empty()) tests.push_back("no overlap with what is written, among " + listed(arrays));
    if (const std::string test = conditionText(nest, ~nest.leavesRow); !test.empty())
      tests.push_back("subscripts stay in their rows: " + test);
    if (const std::string test = conditionText(nest, ~nest.invalid); !test.empty())
      tests.push_back("nothing wraps around: " + test);
    if (!nest.reaches.empty()) tests.emplace_back("nothing is null, and no subscript leaves its array");
    if (!tests.empty()) text += "  tested at run time:\n    " + listed(tests, "\n    ") + "\n";
  }

  /// `roots` are the smallest nest that the recipe would take, which may be more regular than the whole.
  std::string verdict(const std::shared_ptr<const Nest>& nest, const std::vector<const Node*>& roots,
                      const PlanEdit& edit) {
    const bool holdsThem = nest->roots.front()->contains(*roots.back());
    try {
      renewAnalysisBudget();
      NestPlan plan(holdsThem ? nest : modelNest(program_, roots));
      edit(plan);
      checkLegality(plan);
      const std::string test = conditionText(*plan.nest, ~plan.illegal);
      return test.empty() ? "legal" : "legal where " + test;
    } catch (const Obstacle& obstacle) {
      if (!holdsThem || nest->roots == roots ||
          std::ranges::none_of(nest->dependences, &Dependence::isPresumed))
        return "no: " + because(obstacle);
    }
    try {
      return roots.size() == 1 ? verdict(modelNest(program_, roots), roots, edit)
                               : "no: results might change";
    } catch (const Obstacle& obstacle) {
      return "no: " + because(obstacle);
    }
  }

  void explainLoop(const std::shared_ptr<const Nest>& nest, const NestLoop& loop) {
    const LoopId id = idOf(*loop.node);
    const auto report = [&](const std::string& recipe, const std::vector<const Node*>& roots,
                            const PlanEdit& edit) {
      text += fmt::format("    {:<24} {}\n", recipe, verdict(nest, roots, edit));
    };
    text += fmt::format("  loop {} (line {}):\n", loop.counter->name, program_.locationOf(*loop.node).line);
    if (!isJava(*loop.node))
      report("parallelize", {loop.node}, [&](NestPlan& plan) { parallelize(plan, id, false); });
    for (const int index : loop.outerLoops) {
      const NestLoop& outer = nest->loops[index];
      const LoopId outerId = idOf(*outer.node);
      report("interchange with " + outer.counter->name, {outer.node},
             [&](NestPlan& plan) { interchange(plan, outerId, id); });
      report("tile outside " + outer.counter->name, {outer.node},
             [&](NestPlan& plan) { tile(plan, id, {2}, outerId); });
    }
    if (std::ranges::any_of(loop.body, [](const NestItem& item) { return item.loop >= 0; }))
      report("unrollAndJam", {loop.node}, [&](NestPlan& plan) { unrollAndJam(plan, id, 2); });
    report("vectorize", {loop.node}, [&](NestPlan& plan) { vectorize(plan, id, 1); });
    if (NestPlan whole(nest); loop.outerLoops.empty() && !contractionsIn(*nest, {&whole.loop(id), 1}).empty())
      report("registerTile", {loop.node}, [&](NestPlan& plan) { registerTile(plan, id, {}); });
    if (loop.body.size() > 1) report("fission", {loop.node}, [&](NestPlan& plan) { fission(plan, id); });
    const Node* next = loop.node + loop.node->descendantCount + 1;
    if (loop.node->parent->kind == Kind::Block && loop.node->parent->contains(*next) && next->isLoop())
      report("fuse with the next", {loop.node, next}, [&](NestPlan& plan) { fuse(plan, id, idOf(*next)); });
  }

  Program& program_;
};

}  // namespace

std::string explainNests(Program& program, SourceFile& file, const std::string& function) {
  Explainer explainer(program);
  const Node& root = program.tree(file).root();
  if (function.empty()) explainer.explainWithin(root);
  for (const Node& node : root.descendants())
    if (node.kind == Kind::Function && node.text == function) explainer.explainWithin(node);
  return std::move(explainer.text);
}

}  // namespace weft
