#pragma once

#include <exception>

#include "tune/Intrusion.h"
#include "tune/Thread.h"

namespace weft::runtime {

class Reentry {
public:
  Reentry() { insideRuntime = true; }
  Reentry(const Reentry&) = delete;
  Reentry& operator=(const Reentry&) = delete;
  ~Reentry() { insideRuntime = false; }
};

/// Does the work unseen by the program. Returns false if it can't, such as for lack of memory.
template <class Work>
bool unseen(const Work& work) {
  if (insideRuntime) return false;
  Reentry reentry;
  Intrusion intrusion;
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace weft::runtime
