#pragma once

#include "transform/loops/LoopPrinter.h"

namespace weft {

struct PrintedNest {
  EditPlan edits;
  /// The nest's own text stays as a fallback.
  bool isGuarded = false;
};

/// The edits that put a legal plan in the place of its nest:
///
///   if (guard) { the plan } else the nest as it was
///
/// Each statement's first copy keeps its handles, and selects don't see the guard or the fallback. Throws
/// Obstacle or Refusal if the plan can't be written.
PrintedNest printNest(Program& program, const NestPlan& plan, const LoopMarker& mark);

}  // namespace weft
