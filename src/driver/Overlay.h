#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "base/Interrupts.h"
#include "base/Process.h"
#include "program/Program.h"

namespace weft {

/// Runs compilers so that they find the woven text where the user's files are.
///
/// Compiling copies from another folder would change what `#include "../x.h"` finds, what `__FILE__`,
/// coverage data and dependency files say, and would miss headers that are reached by a link or an absolute
/// path. GCC has no flag that maps files. So the compiler gets the user's own command line, with a small
/// library preloaded (src/overlay) that opens the woven copy whenever a woven file is asked for, by whatever
/// name.
class Overlay {
public:
  /// `sourceEnding` is added to each source, but not to headers.
  explicit Overlay(const Program& program, const std::string& sourceEnding = {});

  /// For files that go when the overlay does.
  const TemporaryPath& scratch() const { return folder_; }

  /// Runs a compiler on one or more of the program's sources. If it succeeds without reading woven text,
  /// removes its `outputs` and throws Error. Several threads may call it at once.
  ProcessResult compile(Process compiler, const std::vector<std::string>& outputs);

private:
  TemporaryPath folder_ = TemporaryPath::folder();
  bool isEmpty_ = true;
  std::atomic<unsigned> compiles_ = 0;
};

}  // namespace weft
