#pragma once

#include <functional>

#include "program/Handle.h"
#include "transform/loops/NestPlan.h"

/// Applies recipes to the program. A nest's plan is held back as a deferred edit, so that the next recipe can
/// go on editing it; its text is needed only when someone reads or edits the nest.
namespace weft {

struct Recipe {
  /// What follows "can't" in a refusal; {0} and {1} are the loops' counters, quoted.
  std::string action;
  std::vector<Handle> loops;
  /// Gets the ids of `loops`, and returns those that the recipe does. It is run again whenever a later recipe
  /// needs a larger nest, so it must hold nothing that can die.
  std::function<std::vector<LoopId>(NestPlan&, const std::vector<LoopId>&)> edit;
  /// The nest must take in the loop around the first of `loops`.
  bool needsEnclosingLoop = false;
  /// A statement to run when the nest's guard fails.
  std::string onFailedGuard;
};

/// Models the smallest nest that holds the loops, edits its plan and checks it. If that needs a guard, the
/// loops that hold nothing else are taken in too, so that it is tested less often. Throws Refusal and changes
/// nothing if the recipe can't be applied.
std::vector<Handle> applyRecipe(Program& program, const Recipe& recipe);

/// Until its end, recipes edit copies of the plans and pass the legality check, but print nothing
/// unless they are being tried out. Rehearsals nest, and an inner one may leave its plans to the one around
/// it.
void beginRehearsal();
void endRehearsal(bool keeps);

/// What a pending plan says of one of its loops.
struct PlannedLoop {
  /// The loop of the source that it comes from.
  const Node* source = nullptr;
  bool isTiles = false;
  /// How many loops of the plan lie around it, and the nest's first loop in the source.
  int depth = 0;
  const Node* nestBegin = nullptr;
  bool isInnermost = false;
};
/// Nothing if no plan is pending for that loop. Asking prints no text.
std::optional<PlannedLoop> plannedLoop(Program& program, const Handle& loop);

}  // namespace weft
