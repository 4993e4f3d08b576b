#pragma once

#include <cstdint>
#include <string>

namespace weft {

/// How a parallel loop uses OpenMP's threads. Texts are expressions that its nest doesn't change.
struct Threading {
  /// Waking a team costs microseconds, and this many operations take several times as long.
  static constexpr std::int64_t usualLeastWork = 100'000;

  /// Empty for as many as OpenMP would take.
  std::string threads;
  /// Empty to choose by the shape of the nest.
  std::string schedule;
  std::string chunk;
  /// The loop runs on the calling thread where it is estimated to do fewer operations.
  std::int64_t leastWork = usualLeastWork;
  /// The program may fork, and GCC's runtime hangs in the child of a process that has used threads.
  bool mayFork = false;
};

}  // namespace weft
