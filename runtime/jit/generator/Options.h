#pragma once

#include <map>
#include <string>

namespace weft::jit {

/// The generator's knobs. docs/specialization.md describes them.
struct Options {
  /// 0 leaves it to LLVM, as for the next.
  unsigned unroll = 0;
  unsigned vectorWidth = 0;
  /// Replaces LLVM's default pipeline for the optimization level.
  std::string passes;
  std::string level = "3";

  // From the compiler flags
  bool vectorizesLoops = true;
  bool vectorizesBlocks = true;
  bool unrollsLoops = true;
  bool fastMath = false;
  bool fuses = false;
  std::string preferredVectorBits;
  /// As ",-avx2".
  std::string removedFeatures;

  /// Fails for a flag that it doesn't know.
  static Options parse(const std::map<std::string, std::string>& named);
};

}  // namespace weft::jit
