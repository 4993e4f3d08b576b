#pragma once

#include <optional>

#include "report/profile/Trace.h"

namespace weft::report {

/// A trace, summed over its threads. Concepts are named by their places in `concepts`.
struct Profile {
  struct Concept {
    std::string name;
    /// In seconds. `self` leaves out the concepts inside it.
    double self = 0, total = 0;
    std::uint64_t count = 0;
    /// The one with the most time first.
    std::vector<size_t> marks;
  };

  struct MarkTimes {
    double self = 0, total = 0;
    std::uint64_t count = 0;
  };

  struct Pair {
    size_t first = 0, second = 0;
    std::uint64_t count = 0;
    double seconds = 0;
  };

  /// Without the marks that are too small to time: their time is that of the concept around them.
  Trace trace;
  std::vector<std::string> tooSmall;
  /// By `self`, the most first.
  std::vector<Concept> concepts;
  /// For each of the trace's marks; the concept only of those that were timed.
  std::vector<size_t> conceptOf;
  std::vector<MarkTimes> markTimes;
  /// The second began directly inside the first. The most frequent first, here and below.
  std::vector<Pair> nestings;
  /// The second was the next to begin after the first had ended, inside the same stretch.
  std::vector<Pair> successions;
  /// Of all threads together, which is the sum of every `self`.
  double threadSeconds = 0;

  double seconds(std::uint64_t ticks) const { return ticks * trace.secondsPerTick; }
  double share(double seconds) const { return threadSeconds > 0 ? seconds / threadSeconds : 0; }
  size_t unmarked() const { return conceptOf[0]; }
};

Profile sumUp(Trace trace);

}  // namespace weft::report
