#pragma once

#include "transform/loops/Printing.h"

namespace weft {

/// Whether computing it might.
bool mayThrowInJava(const NestParameter& parameter);

/// Those of the nest's reaches that this printing relies on. Throws Obstacle if one can't be guarded.
std::vector<const Reach*> reachesToGuard(const Printing& printing);

/// What a guard still has to show of Java's objects, once `test` has passed and so `context` holds.
struct ObjectTests {
  std::string test;
  Set context;
  std::vector<const Reach*> reaches;
  /// These pairs of areas must lie in different objects.
  std::vector<std::pair<int, int>> pairs;
};

/// Statements that declare `passed` and set it to whether all of that holds, and that allocate the plan's
/// arrays. They throw nothing: a null or a short table only fails the guard, and the fallback then throws as
/// the source did.
Statements testObjects(Printing& printing, const ObjectTests& wanted, const std::string& passed,
                       const std::string& indentation);

}  // namespace weft
