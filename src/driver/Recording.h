#pragma once

#include <string>
#include <vector>

#include "base/Process.h"
#include "report/profile/Trace.h"

namespace weft {

struct RecordingOptions {
  /// The program reads no clock; a thread of weft's says about once a millisecond what time it is.
  bool samples = false;
  /// The concepts that start switched off.
  std::vector<std::string> off;
};

struct Recording {
  ProcessResult result;
  /// What the program's processes had traced when the first of them ended, however it ended.
  report::Trace trace;
};

/// Runs a program with its marks switched on. Throws Error if it can't be started.
Recording record(Process process, const RecordingOptions& options);

}  // namespace weft
