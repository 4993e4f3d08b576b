// The loop recipes that edit a nest's plan, and the questions that the analysis answers.
#include "model/LoopRecipes.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "analysis/Dependences.h"
#include "model/Entry.h"
#include "model/Families.h"
#include "transform/loops/PendingNest.h"
#include "transform/loops/PlanRecipes.h"
#include "transform/loops/SplitPoints.h"
#include "transform/offload/Offload.h"

namespace weft::model {
namespace {

using LoopIds = std::vector<LoopId>;

/// Set while a tuner transforms one of its versions.
bool reportsFailedGuards = false;

std::vector<JoinPoint> applied(Call& c, Recipe recipe) {
  if (reportsFailedGuards && c.file().command().language == Language::Java) {
    recipe.onFailedGuard = "weft.Tuner.guardFailed();";
  } else if (reportsFailedGuards) {
    c.program.declareOnUse("weft_guard_failed_at", "#include <weft/tune.h>");
    recipe.onFailedGuard = "weft_guard_failed_at(WEFT_NULL);";
  }
  std::vector<JoinPoint> loops;
  for (const Handle& loop : applyRecipe(c.program, recipe)) loops.push_back(pointOf(loop, "loop"));
  return loops;
}

/// For a recipe that returns no loops.
template <class Edit>
void applyEdit(Call& c, std::string action, std::vector<Handle> loops, Edit edit) {
  applied(c,
          {std::move(action), std::move(loops), [edit = std::move(edit)](NestPlan& plan, const LoopIds& ids) {
             return edit(plan, ids), LoopIds();
           }});
}

std::int64_t integerUpTo(Call& c, std::size_t index, std::int64_t least, std::int64_t most) {
  const std::int64_t value = c.integer(index);
  if (value < least) c.reject(index, fmt::format("at least {}", least));
  if (value > most) c.reject(index, fmt::format("at most {}", most));
  return value;
}

constexpr std::int64_t largestShift = 1 << 20;

/// The switch `name` of an object of options, which may have no other.
bool optionIn(const Value& options, std::string_view name, std::string_view member) {
  const auto* object = std::get_if<Value::Object>(&options.held);
  const auto isIt = [&](const auto& entry) {
    return entry.first == name && std::holds_alternative<bool>(entry.second.held);
  };
  if (!object || !std::ranges::all_of(*object, isIt))
    throw Error(fmt::format("the only option of '{}' is {{{}: true}}", member, name));
  return !object->empty() && std::get<bool>(object->front().second.held);
}

TileSize tileSizeOf(Call& c) {
  if (!std::holds_alternative<std::string>(c.value(0).held)) return {integerUpTo(c, 0, 1, largestParameter)};
  const std::string text = c.text(0);
  std::int64_t constant = 0;
  const bool isNumber =
      std::from_chars(text.data(), text.data() + text.size(), constant).ptr == text.data() + text.size();
  if (isNumber && constant < 1) c.reject(0, "at least 1");
  return isNumber ? TileSize{std::min(constant, largestParameter)} : TileSize{0, text};
}

JoinPoint tileLoop(Call& c) {
  const auto edit = [size = tileSizeOf(c)](NestPlan& plan, const LoopIds& ids) {
    requireFixedInNest(*plan.nest, size.text);
    return LoopIds{tile(plan, ids[0], size, ids[1])};
  };
  const Handle& outside = c.has(1) ? c.handleAt(1, "loop") : c.handle();
  return applied(c,
                 {c.has(1) ? "tile loop {0} outside loop {1}" : "tile loop {0}", {c.handle(), outside}, edit})
      .front();
}

std::vector<JoinPoint> enclosingLoopsOf(Call& c) {
  const auto edit = [](NestPlan& plan, const LoopIds& ids) {
    LoopIds around;
    for (const PlanNode* loop : plan.pathTo(ids[0]))
      if (!loop->header.ids.empty() && !loop->is(ids[0])) around.push_back(loop->header.ids.front());
    return around;
  };
  const bool isPlanned = plannedLoop(c.program, c.handle()).has_value();
  std::vector<JoinPoint> loops;
  if (isPlanned) loops = applied(c, {"look around loop {0}", {c.handle()}, edit});
  const Node* inner = isPlanned ? plannedLoop(c.program, c.handle())->nestBegin : &c.node();
  for (const Node* outer = inner->parent; outer != inner->enclosingCallable(); outer = outer->parent)
    if (outer->isLoop()) loops.insert(loops.begin(), pointOf(c.program, *outer));
  return loops;
}

std::vector<JoinPoint> innerLoopsOf(Call& c) {
  const auto edit = [](NestPlan& plan, const LoopIds& ids) {
    LoopIds inside;
    const auto collect = [&](const auto& self, const PlanNode& loop) -> void {
      for (const PlanNode& child : loop.body) {
        if (!child.header.ids.empty()) inside.push_back(child.header.ids.front());
        self(self, child);
      }
    };
    collect(collect, plan.loop(ids[0]));
    return inside;
  };
  if (plannedLoop(c.program, c.handle())) return applied(c, {"look into loop {0}", {c.handle()}, edit});
  std::vector<JoinPoint> loops;
  for (const Node& node : c.freshNode().descendants())
    if (node.isLoop() && !c.program.originOf(node).hidden) loops.push_back(pointOf(c.program, node));
  return loops;
}

void permuteLoops(Call& c) {
  const Value::List given = c.rest(0);
  const Call spread{c.program, c.self, given, c.member, c.parameters};
  std::vector<Handle> loops;
  loops.reserve(given.size());
  for (std::size_t at = 0; at < given.size(); ++at) loops.push_back(spread.handleAt(at, "loop"));
  if (loops.size() < 2)
    throw Error("'permute' needs two loops or more, in the order wanted from the outside in");
  applyEdit(c, "put loop {0} outermost and loop {1} innermost", loops, permute);
}

std::vector<JoinPoint> splitLoop(Call& c) {
  Value::List given = c.rest(0);
  SplitOptions options;
  if (!given.empty() && std::holds_alternative<Value::Object>(given.back().held)) {
    options.distributes = optionIn(given.back(), "distribute", c.member);
    given.pop_back();
  }
  std::vector<std::string> points = Call{c.program, c.self, given, c.member, c.parameters}.codes(0);
  if (std::ranges::any_of(points, &std::string::empty)) throw Error("a point to split at can't be empty");
  options.dropsEmpty = points.empty();
  if (points.empty()) {
    const std::optional<PlannedLoop> planned = plannedLoop(c.program, c.handle());
    points = pragmaSplitPoints(c.program, planned ? *planned->source : c.node());
  }
  const auto edit = [&program = c.program, points, options](NestPlan& plan, const LoopIds& ids) {
    return split(program, plan, ids[0], points, options);
  };
  return applied(c, {"split loop {0}", {c.handle()}, edit, options.distributes});
}

std::optional<std::string> refusalOfAction(Call& c) {
  const std::string name = c.text(0);
  const std::vector<Member>& members = typeNamed("loop").members;
  const auto member = std::ranges::find(members, name, &Member::name);
  if (member == members.end() || member->kind != Member::Kind::Action || !member->run)
    c.reject(0, "the name of a loop's recipe, such as \"tile\"");
  return refusalOf(c.program, [&] { member->run(c.program, c.self, c.arguments.subspan(1)); });
}

Value dependencesOf(Call& c) {
  return askAboutNest(c, [&](const Nest& nest) {
    Value::List all;
    for (const Dependence& dependence : nest.dependences)
      for (const DependenceSummary& summary : summarize(nest, dependence, dependence.pairs))
        all.push_back({Value::Object{
            {"kind", c.toValue(summary.kind)},
            {"source", c.toValue(nest.accesses[dependence.source].node)},
            {"sink", c.toValue(nest.accesses[dependence.sink].node)},
            {"carrier", c.toValue(summary.carrier < 0 ? nullptr : nest.loops[summary.carrier].node)},
            {"distance", c.toValue(summary.distances)},
            {"isReduction", c.toValue(isReduction(nest, dependence))},
            {"isPresumed", c.toValue(dependence.isPresumed)},
        }});
    return Value{std::move(all)};
  });
}

void addLoopQuestions(Table& table) {
  table.add(
      "loop",
      {
          attribute("dependences",
                    "{kind: string, source: Joinpoint, sink: Joinpoint, carrier: Loop | undefined, distance: "
                    "string[], "
                    "isReduction: boolean, isPresumed: boolean}[] | undefined",
                    "The dependences inside it that no guard rules out; undefined if it can't be modelled.",
                    dependencesOf),
          attribute("enclosingLoops", "Loop[]",
                    "The loops around it, outermost first, as recipes have left them.", enclosingLoopsOf),
          attribute("innerLoops", "Loop[]", "The loops inside it, in order, as recipes have left them.",
                    innerLoopsOf),
          query("refusal", "string | undefined",
                "Why the recipe would be refused with these arguments, if it would.",
                {{"recipe", "string"}, {"...args", "any[]"}}, refusalOfAction),
          query("canApply", "boolean", "Whether the recipe would be applied with these arguments.",
                {{"recipe", "string"}, {"...args", "any[]"}}, [](Call& c) { return !refusalOfAction(c); }),
      });
}

void addReorderingRecipes(Table& table) {
  table.add(
      "loop",
      {
          action("interchange", "void", "Swaps it with a loop inside or around it.", {{"other", "Loop"}},
                 [](Call& c) {
                   applyEdit(c, "interchange loops {0} and {1}", {c.handle(), c.handleAt(0, "loop")},
                             [](NestPlan& plan, const LoopIds& ids) { interchange(plan, ids[0], ids[1]); });
                 }),
          action("offload", "void",
                 "Runs it on an OpenCL device, where there is one that gives the same bits.", {},
                 [](Call& c) {
                   offloadLoop(c.program, c.handle(),
                               reportsFailedGuards ? "weft_guard_failed_at(WEFT_NULL);" : "");
                 }),
          action("permute", "void", "Puts loops of its nest in the given order, from the outside in.",
                 {{"...loops", "(Loop | Loop[])[]"}}, permuteLoops),
          action("tile", "Loop",
                 "Runs it in strips. Returns the loop over them, which goes just outside `outside`.",
                 {{"size", "number | string"}, {"outside", "Loop", true}}, tileLoop),
          action("unrollAndJam", "void",
                 "Runs `factor` of its iterations side by side in its innermost bodies.",
                 {{"factor", "number"}},
                 [](Call& c) {
                   applyEdit(c, "unroll and jam loop {0}", {c.handle()},
                             [factor = integerUpTo(c, 0, 1, largestShift)](
                                 NestPlan& plan, const LoopIds& ids) { unrollAndJam(plan, ids[0], factor); });
                 }),
          action("fission", "Loop[]", "Gives each part of its body that can have one a loop of its own.", {},
                 [](Call& c) {
                   return applied(
                       c, {"distribute loop {0}", {c.handle()}, [](NestPlan& plan, const LoopIds& ids) {
                             return fission(plan, ids[0]);
                           }});
                 }),
          action("fuse", "void", "Makes one loop of it and the one that follows.", {{"next", "Loop"}},
                 [](Call& c) {
                   applyEdit(c, "fuse loops {0} and {1}", {c.handle(), c.handleAt(0, "loop")},
                             [](NestPlan& plan, const LoopIds& ids) { fuse(plan, ids[0], ids[1]); });
                 }),
          action("shift", "void", "Delays each iteration by `amount`, so that it can be fused.",
                 {{"amount", "number"}},
                 [](Call& c) {
                   applyEdit(c, "shift loop {0}", {c.handle()},
                             [amount = integerUpTo(c, 0, -largestShift, largestShift)](
                                 NestPlan& plan, const LoopIds& ids) { shift(plan, ids[0], amount); });
                 }),
          action("skew", "void", "Delays its iterations by `factor` (1) for each iteration of `outer`.",
                 {{"outer", "Loop"}, {"factor", "number", true}},
                 [](Call& c) {
                   const std::int64_t factor = c.has(1) ? integerUpTo(c, 1, -largestShift, largestShift) : 1;
                   if (factor == 0) c.reject(1, "positive or negative");
                   applyEdit(c, "skew loop {0} by loop {1}", {c.handle(), c.handleAt(0, "loop")},
                             [=](NestPlan& plan, const LoopIds& ids) { skew(plan, ids[0], ids[1], factor); });
                 }),
      });
}

}  // namespace

std::vector<JoinPoint> applyLoopRecipe(Call& c, Recipe recipe) { return applied(c, std::move(recipe)); }

std::optional<std::string> refusalOf(Program& program, const std::function<void()>& action) {
  try {
    program.tryOut(action);
    return std::nullopt;
  } catch (const Refusal& refusal) {
    std::string reason = refusal.what();
    for (const Note& note : refusal.diagnostic().notes)
      reason += fmt::format("\n{}: {}", toString(note.location), note.message);
    return reason;
  }
}

Value askAboutNest(Call& c, const std::function<Value(const Nest&)>& ask) {
  const std::optional<PlannedLoop> planned = plannedLoop(c.program, c.handle());
  const Node& loop = planned ? *planned->source : c.freshNode();
  try {
    renewAnalysisBudget();
    return ask(*modelNest(c.program, {&loop}));
  } catch (const Obstacle&) {
    return {};
  }
}

void addLoopRecipes(Table& table) {
  addLoopQuestions(table);
  addReorderingRecipes(table);
  table.addFunctions(
      {query("reportFailedGuards", "void",
             "Makes the loop recipes that follow tell the tuner when their guards fail, or stop doing so.",
             {{"on", "boolean"}}, [](Call& c) { reportsFailedGuards = c.flag(0); })});
  table.add(
      "loop",
      {
          action("split", "Loop[]",
                 "Cuts it at these values of its counter, or at those of the pragma above it, and returns "
                 "the pieces.",
                 {{"...points", "(number | string | (number | string)[] | {distribute?: boolean})[]"}},
                 splitLoop),
          action("replaceScalars", "void",
                 "Keeps in variables the elements that its innermost loops use again and again.", {},
                 [](Call& c) {
                   applyEdit(c, "replace elements by scalars in loop {0}", {c.handle()},
                             [](NestPlan& plan, const LoopIds& ids) { replaceScalars(plan, ids[0]); });
                 }),
          action("reuse", "void", "Carries the elements of a sliding window from one iteration to the next.",
                 {},
                 [](Call& c) {
                   applyEdit(c, "reuse values in loop {0}", {c.handle()},
                             [](NestPlan& plan, const LoopIds& ids) { reuse(plan, ids[0]); });
                 }),
          action("expandScalar", "void",
                 "Gives each iteration an element of an array in place of that scalar.", {{"name", "string"}},
                 [](Call& c) {
                   applyEdit(c, "expand a scalar in loop {0}", {c.handle()},
                             [name = c.text(0)](NestPlan& plan, const LoopIds& ids) {
                               expandScalar(plan, ids[0], name);
                             });
                 }),
      });
}

}  // namespace weft::model
