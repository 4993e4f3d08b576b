#pragma once

#include "trace/Buffer.h"

/// How a process finds the buffer and its threads their lanes, across `fork` and up to their ends.
namespace weft::trace {

/// Null unless `weft profile` runs the program.
[[gnu::visibility("hidden")]] extern Buffer* buffer;
/// False before the runtime's constructors have run.
[[gnu::visibility("hidden")]] extern bool hasLookedForBuffer;

/// The first threads find their lanes by a search that the processor predicts, which is 2 ns quicker than a
/// shared library's thread-local variable. The initial-exec model would do too, but can make `dlopen` fail.
struct Shortcut {
  std::atomic<void*> thread;
  Lane* lane;
};

[[gnu::visibility("hidden")]] extern std::array<Shortcut, 8> shortcuts;
Lane* laneWithoutShortcut();

/// Null if the calling thread has none.
inline Lane* ownLane() {
  for (const Shortcut& shortcut : shortcuts)
    if (shortcut.thread.load(std::memory_order_relaxed) == __builtin_thread_pointer()) [[likely]]
      return shortcut.lane;
  return laneWithoutShortcut();
}

/// Gives the calling thread its lane, if it can have one.
Lane* claimLane();
/// A lane for a process that doesn't write it: `weft profile` closes it when that ends.
void followProcess(int process, MarkId mark);

}  // namespace weft::trace
