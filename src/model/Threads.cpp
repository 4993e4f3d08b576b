// Running a loop on OpenMP's threads, and what its variables would be to them.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/Dependences.h"
#include "analysis/Liveness.h"
#include "model/Entry.h"
#include "model/Families.h"
#include "model/LoopRecipes.h"
#include "transform/loops/PlanRecipes.h"
#include "transform/loops/SplitPoints.h"
#include "transform/sites/Reach.h"

namespace weft::model {
namespace {

/// A whole number from one up, or an expression.
std::string countOption(const std::string& name, const Value& value) {
  constexpr double most = 1 << 30;
  const auto* text = std::get_if<std::string>(&value.held);
  double number = 0;
  if (const auto* given = std::get_if<double>(&value.held)) number = *given;
  if (text && !text->empty() &&
      std::from_chars(text->data(), text->data() + text->size(), number).ptr != text->data() + text->size())
    return *text;
  if (number < 1 || number > most || number != std::floor(number))
    throw Error(
        fmt::format("the option '{}' must be a whole number from 1 up, a knob or an expression", name));
  return fmt::format("{:.0f}", number);
}

std::string scheduleOption(const Value& value) {
  const auto* text = std::get_if<std::string>(&value.held);
  for (const char* kind : {"static", "dynamic", "guided", "auto", "runtime"})
    if (text && *text == kind) return kind;
  throw Error(
      "the option 'schedule' must be static, dynamic, guided, auto or runtime",
      "a knob of those names needs a copy for each: use it in a version's transform, or use OpenMp.tune");
}

void readThreadOption(const std::string& name, const Value& value, Threading& threading,
                      bool& mayReassociate) {
  if (name == "threads") {
    threading.threads = countOption(name, value);
  } else if (name == "chunk") {
    threading.chunk = countOption(name, value);
  } else if (name == "schedule") {
    threading.schedule = scheduleOption(value);
  } else if (name == "minWork") {
    const auto* least = std::get_if<double>(&value.held);
    if (!least || std::isnan(*least) || *least < 0 || *least > static_cast<double>(largestParameter))
      throw Error("the option 'minWork' must be a number of operations, from 0 to 2^40");
    threading.leastWork = static_cast<std::int64_t>(*least);
  } else if (name == "reassociate") {
    if (!std::holds_alternative<bool>(value.held))
      throw Error("the option 'reassociate' must be true or false");
    mayReassociate = std::get<bool>(value.held);
  } else {
    throw Error(fmt::format("'parallelize' has no option '{}'", name),
                "its options are threads, schedule, chunk, minWork and reassociate");
  }
}

bool mentionsForking(const Program& program) {
  return std::ranges::any_of(program.files(), [](SourceFile* file) {
    return hasWord(file->text().str(), "fork") || hasWord(file->text().str(), "daemon");
  });
}

void parallelizeLoop(Call& c) {
  Threading threading{.mayFork = mentionsForking(c.program)};
  bool mayReassociate = false;
  if (c.has(0)) {
    const auto* options = std::get_if<Value::Object>(&c.value(0).held);
    if (!options) c.reject(0, "an object of options, such as {threads: 4}");
    for (const auto& [name, value] : *options)
      if (!std::holds_alternative<std::monostate>(value.held))
        readThreadOption(name, value, threading, mayReassociate);
  }
  if (!threading.chunk.empty() && (threading.schedule == "auto" || threading.schedule == "runtime"))
    throw Error(fmt::format("the schedule '{}' takes no chunk", threading.schedule));
  applyLoopRecipe(c,
                  {"parallelize loop {0}", {c.handle()}, [=](NestPlan& plan, const std::vector<LoopId>& ids) {
                     for (const std::string& text : {threading.threads, threading.chunk})
                       if (!text.empty()) requireFixedInNest(*plan.nest, text);
                     parallelize(plan, ids[0], mayReassociate, threading);
                     return std::vector<LoopId>();
                   }});
  if (c.program.isTryingOut()) return;
  c.program.requireCompileFlag("-fopenmp");
  c.program.requireLinkFlag("-fopenmp");
}

/// The variables from outside the loop that each iteration sets before it reads them.
Value ownVariables(Call& c, bool areReadAfter) {
  return askAboutNest(c, [&](const Nest& nest) {
    std::set<std::string> own, last;
    for (const Symbol* variable : nest.derived) own.insert(variable->name);
    for (const DerivedValue& result : nest.results) last.insert(result.variable->name);
    for (const PrivateVariable& each : nest.privates)
      if (!declares(*nest.roots.front(), *each.variable))
        (each.isCopiedOut ? last : own).insert(each.variable->name);
    for (const std::string& name : last) own.erase(name);
    const std::set<std::string>& names = areReadAfter ? last : own;
    return c.toValue(std::vector(names.begin(), names.end()));
  });
}

Value reducedVariables(Call& c) {
  return askAboutNest(c, [&](const Nest& nest) {
    std::map<std::string, const Reduction*> found;
    std::set<std::string> others;
    for (const Dependence& dependence : nest.dependences) {
      const Access& access = nest.accesses[dependence.source];
      if (!access.path.variable || !access.path.steps.empty() ||
          std::ranges::count(summarize(nest, dependence, dependence.pairs), 0, &DependenceSummary::carrier) ==
              0)
        continue;
      if (isReduction(nest, dependence))
        found[access.path.variable->name] = &*access.reduction;
      else
        others.insert(access.path.variable->name);
    }
    Value::List all;
    for (const auto& [name, reduction] : found)
      if (!others.contains(name))
        all.push_back({Value::Object{{"name", c.toValue(name)},
                                     {"operator", c.toValue(reduction->operation)},
                                     {"isFloating", c.toValue(reduction->isFloating)}}});
    return Value{std::move(all)};
  });
}

bool mayChangeVariable(Call& c) {
  const Node* use = &nodeOf(c.program, c.point(0));
  const auto isInPart = [](const Node& whole) {
    const Node& part = *whole.parent;
    return part.kind == Kind::Paren ||
           (whole.role == Role::Base && whole.type && whole.type->kind != Type::Kind::Pointer);
  };
  while (isInPart(*use)) use = use->parent;
  const bool isConst = use->type && use->type->isConst;
  return use->is(Flag::Written) || (!isConst && !use->is(Flag::Read));
}

}  // namespace

void addThreads(Table& table) {
  table.add(
      "loop",
      {
          action("parallelize", "void", "Shares its iterations among OpenMP's threads.",
                 {{"options",
                   "{threads?: unknown, schedule?: unknown, chunk?: unknown, minWork?: number, reassociate?: "
                   "boolean}",
                   true}},
                 parallelizeLoop),
          attribute("isParallel", "boolean",
                    "Whether `parallelize` would be applied, with a guard if need be.",
                    [](Call& c) { return !refusalOf(c.program, [&] { parallelizeLoop(c); }); }),
          attribute("privateVariables", "string[] | undefined",
                    "The outer variables of which each thread needs its own, and that are not read after it.",
                    [](Call& c) { return ownVariables(c, false); }),
          attribute("lastPrivateVariables", "string[] | undefined",
                    "Those whose last value is read after it.",
                    [](Call& c) { return ownVariables(c, true); }),
          attribute("reductionVariables",
                    "{name: string, operator: string, isFloating: boolean}[] | undefined",
                    "The variables that its iterations only add to, multiply or the like.", reducedVariables),
      });
  table.addFunctions(
      {query("functionsReachedFrom", "FunctionJp[]",
             "The program's functions that this code may run, directly or not.", {{"code", "Joinpoint"}},
             [](Call& c) { return functionsReachedFrom(c.program, nodeOf(c.program, c.point(0))); }),
       query("mayChange", "boolean", "Whether this use of a variable may change it, or a part of it.",
             {{"name", "Joinpoint"}}, mayChangeVariable)});
}

}  // namespace weft::model
