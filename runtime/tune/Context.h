#pragma once

#include <functional>
#include <vector>

#include "tune/Budget.h"
#include "tune/Explorer.h"

namespace weft::runtime {

class Race;
class Ranks;
struct Candidate;

/// What the scenarios of one tuner share. The tuner's lock guards it.
struct Context {
  explicit Context(const Description& given)
      : description(given),
        goal(given.states.front()),
        budget(given.options.budgetSeconds),
        forgiven(given.versions.size(), 0.0),
        firstToWarm(given.versions.size()) {}

  /// Reads the tuner's clock, in seconds.
  double readClock() const;

  const Description& description;
  /// The active state, with its goal values as they are now.
  Goal goal;
  Budget budget;
  /// For each version, what its first trials have lost without being charged.
  std::vector<double> forgiven;
  /// For each version, the candidate that a virtual machine compiled it for.
  std::vector<const Candidate*> firstToWarm;
  /// The clock's latest reading, and its first.
  double now = 0, began = 0;
  /// Counts the updates and triggers that have taken effect.
  std::uint64_t epoch = 0;
  /// Whether there is anything that the cache doesn't have yet.
  bool learned = false;
  /// How many more calls the timelines may hold.
  size_t timelineRoom = 0;
  /// Null where the tuner works alone.
  Ranks* ranks = nullptr;
  /// Has the search answered on another thread, and the answer given to Race::accept.
  std::function<void(Race&, int version, Explorer, std::uint64_t seed)> searchLater;
};

}  // namespace weft::runtime
