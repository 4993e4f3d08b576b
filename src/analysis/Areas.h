#pragma once

#include "analysis/Nest.h"

namespace weft {

/// Groups the accesses into areas, and works out how a guard can find each area's addresses without reading
/// anything that the original wouldn't.
void findAreas(Nest& nest);

/// Groups a Java nest's hazards in the same way.
void findReaches(Nest& nest);
/// Throws Obstacle if no guard can show that it throws nothing.
void requireGuardable(const Reach& reach);

/// The parameters for which the nest surely uses the struct that `pointer` leads to. It mentions only those
/// that `isKnown`.
Set surelyFollowed(const Nest& nest, const Path& pointer, const NameTest& isKnown);

/// How two accesses relate.
enum class Overlap {
  Never,
  /// Not if their areas pass the guard.
  NotIfApart,
  /// They are of one array, whose rows the guard shows to be apart if it has any.
  WhereSubscriptsAgree,
  /// Nothing is known, and no guard can tell.
  Presumed,
};
Overlap overlapOf(const Nest& nest, const Access& a, const Access& b);

}  // namespace weft
