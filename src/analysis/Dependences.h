#pragma once

#include "analysis/Nest.h"

namespace weft {

/// Fills in the dependences, and the areas that must be apart for there to be no others.
void findDependences(Nest& nest);

/// The counters of `a`, and the later ones of `b`, for which the two may touch one object.
Set sameObject(const Nest& nest, const Access& a, const Access& b);

/// The same where `a` runs first. It is empty for two accesses that the guard keeps apart.
Set sameObjectInTurn(const Nest& nest, const Access& a, const Access& b);

/// Whether both ends are updates of one kind, whose order doesn't matter but for the last bits.
bool isReduction(const Nest& nest, const Dependence& dependence);

/// A dependence as people speak of it.
struct DependenceSummary {
  /// flow, anti or output.
  std::string kind;
  /// The outermost loop whose counter differs between its ends; -1 if they are in one iteration.
  int carrier = -1;
  /// For each loop around both ends: a number of iterations, or one of + - 0+ 0- *.
  std::vector<std::string> distances;
};
/// One summary for each loop that carries some of `pairs`.
std::vector<DependenceSummary> summarize(const Nest& nest, const Dependence& dependence, const Set& pairs);

/// Notes that name both accesses and say how they depend: "a[i][j] is written here and read as ...".
std::vector<Obstacle::Place> describe(const Nest& nest, const Dependence& dependence, const Set& pairs);
/// How an access reads in a message.
std::string nameOf(const Access& access);

}  // namespace weft
