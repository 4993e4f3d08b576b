#pragma once

#include "trace/Buffer.h"

/// How a process finds the buffer and its threads their lanes, across `fork` and up to their ends.
namespace weft::trace {

/// Null unless `weft profile` runs the program.
[[gnu::visibility("hidden")]] extern Buffer* buffer;
/// `weft profile` runs on another machine, and this rank of its job has a buffer of its own.
[[gnu::visibility("hidden")]] extern bool isBufferPrivate;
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

/// Says that this process's lanes are those of a rank.
void nameRank(int rank);
/// Closes the calling thread's lane, which traces nothing more.
void endOwnLane();
/// An ended lane to be filled with what a rank on another machine has traced; null if there is none.
Lane* laneForRank(int rank);

}  // namespace weft::trace
