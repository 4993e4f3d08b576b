#pragma once

#include "trace/Buffer.h"

/// How a process finds the buffer and its threads their lanes, across `fork` and up to their ends.
namespace weft::trace {

struct ThreadState {
  Lane* lane;
  /// It has had a lane or asked for one, so its past is accounted for.
  bool isKnown;
  /// It is getting one, or there was none left.
  bool isRefused;
};

[[gnu::visibility("hidden")]] extern constinit thread_local ThreadState tracedThread;
/// Null unless `weft profile` runs the program.
[[gnu::visibility("hidden")]] extern Buffer* buffer;
/// False before the runtime's constructors have run.
[[gnu::visibility("hidden")]] extern bool hasLookedForBuffer;

/// Gives the calling thread its lane, if it can have one.
Lane* claimLane();
/// A lane for a process that doesn't write it: `weft profile` closes it when that ends.
void followProcess(int process, MarkId mark);

}  // namespace weft::trace
