#include "transform/loops/PendingNest.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "analysis/CountedLoop.h"
#include "analysis/Liveness.h"
#include "program/Program.h"
#include "transform/loops/Legality.h"
#include "transform/loops/NestPrinter.h"
#include "transform/sites/NoFusing.h"

namespace weft {
namespace {

using Loops = std::vector<const Node*>;

/// A recipe as it was applied, to be replayed on a larger nest.
struct AppliedRecipe {
  unsigned serial;
  std::vector<LoopId> ids;
  /// The loops of the source that any nest for it must hold.
  Loops anchors;
  decltype(Recipe::edit) edit;
};

struct PendingNest : DeferredEdit {
  explicit PendingNest(NestPlan plan) : plan(std::move(plan)) {}
  EditPlan print() override { return isSuperseded ? EditPlan() : printed.edits; }

  NestPlan plan;
  std::vector<AppliedRecipe> recipes;
  /// The handles of the loops that recipes have made.
  std::map<LoopId, Handle> made;
  /// What the latest recipe returned.
  std::vector<LoopId> results;
  PrintedNest printed;
  bool isSuperseded = false;
};
using Pending = std::shared_ptr<PendingNest>;

/// The plans of each open rehearsal, which the program never sees.
using Rehearsal = std::vector<std::pair<const SourceFile*, Pending>>;
std::vector<Rehearsal> rehearsals;

Pending rehearsedAt(const Handle& loop) {
  const Handle::State& state = loop.state();
  const auto hasMark = [&](const auto& made) { return made.second.state().mark == state.mark; };
  for (const auto& [file, pending] : rehearsals.back() | std::views::reverse)
    if (file == state.file && (state.mark ? std::ranges::any_of(pending->made, hasMark)
                                          : pending->plan.nest->range().contains(state.range)))
      return pending;
  return nullptr;
}

Pending pendingAt(Program& program, const Handle& loop) {
  if (Pending rehearsed = rehearsals.empty() ? nullptr : rehearsedAt(loop)) return rehearsed;
  return std::dynamic_pointer_cast<PendingNest>(program.deferredAt(loop));
}

LoopId idAt(Program& program, const Handle& loop) {
  if (const Pending pending = pendingAt(program, loop))
    for (const auto& [id, handle] : pending->made)
      if (loop.state().mark != 0 && handle.state().mark == loop.state().mark) return id;
  return idOf(program.node(loop));
}

/// The loop of the source that a handle names, or that the loop it names was made from.
const Node& sourceOf(Program& program, const Handle& loop) {
  const Pending pending = loop.state().mark != 0 ? pendingAt(program, loop) : nullptr;
  return pending ? *pending->plan.loop(idAt(program, loop)).header.origin->node : program.node(loop);
}

const Node* enclosingLoop(const Node& node) {
  const Node* around = node.parent;
  while (around != node.enclosingCallable() && !around->isLoop()) around = around->parent;
  return around && around->isLoop() ? around : nullptr;
}

/// Parses again if edits lie inside a loop, or if text inserted near it may use a variable that it sets.
void refresh(Program& program, const Recipe& recipe) {
  for (const Handle& handle : recipe.loops) sourceOf(program, handle);
  for (const Handle& handle : recipe.loops) {
    const Node& loop = sourceOf(program, handle);
    const Node* around = recipe.needsEnclosingLoop ? enclosingLoop(loop) : nullptr;
    const Node* outermost = &loop;
    while (enclosingLoop(*outermost)) outermost = enclosingLoop(*outermost);
    const auto mayUseVariable = [&](std::string_view text) {
      return std::ranges::any_of(outermost->descendants(), [&](const Node& node) {
        return node.kind == Kind::Name && node.is(Flag::Written) && hasWord(text, node.text) &&
               !declares(*outermost, *node.symbol);
      });
    };
    bool isStale = false;
    program.withoutDeferred(handle.file(), [&] {
      isStale = program.isEdited(*loop.tree, (around ? around : &loop)->range) ||
                program.isEdited(*loop.tree, loop.enclosingCallable()->range, mayUseVariable);
    });
    if (isStale) program.freshTree(handle.file());
  }
}

/// The loops among `anchors` that no other holds, and whatever stands between them.
Loops outermostOf(Loops anchors) {
  std::ranges::sort(anchors);
  Loops roots;
  for (const Node* anchor : anchors)
    if (roots.empty() || !roots.back()->contains(*anchor)) roots.push_back(anchor);
  if (roots.size() == 1) return roots;
  if (std::ranges::any_of(roots, [&](const Node* root) { return root->parent != roots.front()->parent; })) {
    // Loops that earlier recipes have brought side by side lie in one loop of the source.
    const Node* common = enclosingLoop(*roots.front());
    while (common && !common->contains(*roots.back())) common = enclosingLoop(*common);
    if (common) return {common};
    throw Obstacle("they are not in one nest, and don't follow each other");
  }
  Loops run;
  for (const Node& sibling : roots.front()->parent->children()) {
    if (&sibling < roots.front() || &sibling > roots.back()) continue;
    if (!sibling.isLoop() || sibling.parent->kind != Kind::Block)
      throw Obstacle("they are not in one nest, and don't follow each other",
                     {{&sibling, "this stands between them"}});
    run.push_back(&sibling);
  }
  return run;
}

/// The outermost loop that holds nothing but `roots`, or null.
const Node* perfectlyAround(const Loops& roots) {
  const Node* found = nullptr;
  Range held{roots.front()->range.begin, roots.back()->range.end};
  for (const Node* around = roots.front()->parent; around->kind == Kind::Block || around->kind == Kind::For;
       around = around->parent) {
    const auto isHeld = [&](const Node& child) { return held.contains(child.range); };
    if (around->kind == Kind::Block && !std::ranges::all_of(around->children(), isHeld)) break;
    if (around->kind == Kind::For) found = around;
    held = around->range;
  }
  return found;
}

class RecipeApplier {
public:
  RecipeApplier(Program& program, const Recipe& recipe)
      : program_(program), file_(recipe.loops.front().file()), onFailedGuard_(recipe.onFailedGuard) {
    static unsigned serial = 0;
    next_ = {++serial, {}, {}, recipe.edit};
    for (const Handle& loop : recipe.loops) {
      if (&loop.file() != &file_) throw Obstacle("they are in different files");
      next_.ids.push_back(idAt(program, loop));
      next_.anchors.push_back(&sourceOf(program, loop));
    }
    if (const Node* around = recipe.needsEnclosingLoop ? enclosingLoop(*next_.anchors.front()) : nullptr)
      next_.anchors.push_back(around);
  }

  Pending plan() {
    Loops anchors = next_.anchors;
    for (const Pending& pending : pendingIn(next_.anchors))
      for (const AppliedRecipe& recipe : pending->recipes)
        anchors.insert(anchors.end(), recipe.anchors.begin(), recipe.anchors.end());
    const Loops smallest = outermostOf(anchors);
    const Node* around = perfectlyAround(smallest);
    // A plan that has already grown is likely to stay so.
    const std::vector<Pending> earlier = pendingIn(smallest);
    const bool hasGrown = around && earlier.size() == 1 && earlier.front()->plan.nest->roots == Loops{around};
    if (Pending larger = hasGrown ? tryAround(*around) : nullptr) return larger;
    Pending made = attempt(smallest);
    Pending larger = around && !hasGrown && made->printed.isGuarded ? tryAround(*around) : nullptr;
    return larger ? larger : made;
  }

  void commit(const Pending& pending) {
    if (!rehearsals.empty()) {
      rehearsals.back().emplace_back(&file_, pending);
      return;
    }
    const Nest& nest = *pending->plan.nest;
    for (const Pending& earlier : pendingIn(nest.roots)) earlier->isSuperseded = true;
    program_.defer(*nest.roots.front()->tree, nest.range(), pending);
    for (const auto& [id, handle] : pending->made) program_.promise(handle, *pending);
    forbidFusing(program_, *nest.roots.front()->enclosingCallable());
  }

private:
  std::vector<Pending> pendingIn(const Loops& roots) const {
    std::vector<Pending> found;
    for (const Node* root : roots)
      for (const Node& node : root->subtree())
        if (Pending pending = node.isLoop() ? pendingAt(program_, program_.handleOf(node)) : nullptr)
          if (std::ranges::count(found, pending) == 0) found.push_back(std::move(pending));
    return found;
  }

  Pending tryAround(const Node& around) {
    try {
      return attempt({&around});
    } catch (const Obstacle&) {
      return nullptr;
    } catch (const Refusal&) {
      return nullptr;
    }
  }

  Pending attempt(const Loops& roots) {
    const std::vector<Pending> earlier = pendingIn(roots);
    Pending made;
    program_.withoutDeferred(file_, [&] {
      renewAnalysisBudget();
      if (program_.isEdited(*roots.front()->tree, {roots.front()->range.begin, roots.back()->range.end}))
        throw Obstacle("code has been inserted between the loops");
      const bool continues = earlier.size() == 1 && earlier.front()->plan.nest->roots == roots;
      made = std::make_shared<PendingNest>(continues ? earlier.front()->plan
                                                     : NestPlan(modelNest(program_, roots)));
      for (const Pending& pending : earlier) {
        made->recipes.insert(made->recipes.end(), pending->recipes.begin(), pending->recipes.end());
        made->made.insert(pending->made.begin(), pending->made.end());
      }
      std::ranges::sort(made->recipes, {}, &AppliedRecipe::serial);
      made->recipes.push_back(next_);
      for (auto recipe = continues ? made->recipes.end() - 1 : made->recipes.begin();
           recipe != made->recipes.end(); ++recipe) {
        made->plan.beginRecipe(recipe->serial);
        made->results = recipe->edit(made->plan, recipe->ids);
        made->plan.returned.insert(made->results.begin(), made->results.end());
      }
      made->plan.onFailedGuard = onFailedGuard_;
      checkLegality(made->plan);
      print(*made);
    });
    return made;
  }

  void print(PendingNest& pending) {
    std::map<LoopId, const Node*> sources;
    for (const NestLoop& loop : pending.plan.nest->loops) sources[idOf(*loop.node)] = loop.node;
    for (const LoopId& id : pending.results)
      if (!pending.made.contains(id))
        pending.made[id] =
            sources.contains(id) ? program_.handleOf(*sources[id]) : program_.reserveHandle(file_);
    if (!rehearsals.empty() && !program_.isTryingOut()) return;
    pending.printed = printNest(program_, pending.plan, [&](const LoopId& id, const Snippet& text) {
      if (sources.contains(id)) return Snippet::standingFor(sources[id]->range, text);
      return pending.made.contains(id) ? Snippet::marked(pending.made[id].state().mark, text) : text;
    });
  }

  Program& program_;
  SourceFile& file_;
  std::string onFailedGuard_;
  AppliedRecipe next_;
};

std::string quotedCounter(Program& program, const Handle& loop) {
  const std::optional<PlannedLoop> planned = plannedLoop(program, loop);
  const Symbol* counter = controlVariableOf(sourceOf(program, loop));
  if (!counter) return fmt::format("at line {}", program.locationOf(sourceOf(program, loop)).line);
  return fmt::format("'{}{}'", counter->name, planned && planned->isTiles ? "_tile" : "");
}

}  // namespace

std::vector<Handle> applyRecipe(Program& program, const Recipe& recipe) {
  refresh(program, recipe);
  try {
    RecipeApplier applier(program, recipe);
    const Pending pending = applier.plan();
    if (!program.isTryingOut()) applier.commit(pending);
    std::vector<Handle> results;
    results.reserve(pending->results.size());
    for (const LoopId& id : pending->results) results.push_back(pending->made.at(id));
    return results;
  } catch (const Obstacle& obstacle) {
    const Handle& loop = recipe.loops.front();
    const std::string action = fmt::format(fmt::runtime(recipe.action), quotedCounter(program, loop),
                                           quotedCounter(program, recipe.loops.back()));
    refuse(program, action, obstacle,
           fmt::format("'weft explain {}' lists what is legal for this nest", loop.file().name()));
  }
}

void beginRehearsal() { rehearsals.push_back(rehearsals.empty() ? Rehearsal() : rehearsals.back()); }

void endRehearsal(bool keeps) {
  if (rehearsals.empty()) throw Error("no rehearsal has begun");
  rehearsals.erase(rehearsals.end() - (keeps && rehearsals.size() > 1 ? 2 : 1));
}

std::optional<PlannedLoop> plannedLoop(Program& program, const Handle& loop) {
  const Pending pending = pendingAt(program, loop);
  if (!pending) return std::nullopt;
  try {
    const std::vector<PlanNode*> path = pending->plan.pathTo(idAt(program, loop));
    const Nest& nest = *pending->plan.nest;
    const auto holdsLoop = [&](const PlanNode& child) {
      return child.isLoop() ||
             std::ranges::any_of(nest.statements[child.statement].nodes, [](const Node* code) {
               return std::ranges::any_of(code->subtree(), &Node::isLoop);
             });
    };
    return PlannedLoop{path.back()->header.origin->node,
                       path.back()->header.strip || path.back()->header.block,
                       static_cast<int>(std::ranges::count_if(
                           path, [](const PlanNode* node) { return node->header.origin; })) -
                           1,
                       nest.roots.front(), std::ranges::none_of(path.back()->body, holdsLoop)};
  } catch (const Obstacle&) {
    return std::nullopt;
  }
}

}  // namespace weft
