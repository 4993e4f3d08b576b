#pragma once

#include <ctime>

namespace weft::runtime::trial {

/// Keeps a fork of the user's program from being noticed: it can compute, allocate and start threads, and
/// every other system call fails. It dies with its parent, dumps no core and runs none of the program's
/// signal handlers.
class Confinement {
public:
  /// Confines the calling process, for good.
  void begin();
  /// False where the kernel can't filter system calls. The descriptors are closed all the same, but the
  /// program must not be let run on beyond the site.
  bool isComplete() const { return isComplete_; }
  /// Kills the process once this thread has worked that much longer, or waited for far longer.
  void killAfter(double seconds) const;

private:
  timer_t workTimer_{}, waitTimer_{};
  bool isComplete_ = false;
};

}  // namespace weft::runtime::trial
