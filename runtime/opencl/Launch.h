#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "opencl/Api.h"
#include "weft/opencl.h"

namespace weft::runtime::cl {

/// A missing dimension has the size 1. A work-group size that is left to OpenCL is all zeros.
using Sizes = std::array<size_t, 3>;

struct Argument {
  /// 0 if it was never set, or is shared virtual memory.
  size_t size = 0;
  /// Empty for local memory and for a null buffer.
  std::vector<char> bytes;

  Handle asHandle() const {
    Handle handle = nullptr;
    if (bytes.size() == sizeof handle) std::memcpy(static_cast<void*>(&handle), bytes.data(), sizeof handle);
    return handle;
  }
};

/// One call of clEnqueueNDRangeKernel.
struct Launch {
  Handle queue, kernel;
  unsigned dimensions;
  const size_t* offset;
  Sizes global, group;
  unsigned waitCount;
  const Handle* waits;
  Handle* event;
  std::vector<Argument> arguments;
  /// Waiting for it could hang: the program has a user event that it has yet to set.
  bool mayBeHeld = false;

  int asWritten() const {
    return api().launch(queue, kernel, dimensions, offset, global.data(), group[0] ? group.data() : nullptr,
                        waitCount, waits, event);
  }
};

/// Launches what the tuner chooses or, where that fails, the kernel as written. Returns OpenCL's status.
int launchTuned(weft_cl_tuner& tuner, const Launch& launch);

}  // namespace weft::runtime::cl
