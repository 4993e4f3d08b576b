#pragma once

#include <string>
#include <vector>

#include "opencl/Launch.h"

/// A kernel's knobs, as the tuner sees them and as a launch does.
namespace weft::runtime::cl {

/// What decides the ranges of a scenario's knobs.
struct Limits {
  const weft_cl_tuner* tuner = nullptr;
  unsigned dimensions = 1;
  Sizes hostGroup{}, largestSizes{};
  size_t largestGroup = 0;
  /// The host's, in allDevices().
  size_t device = 0;
  bool mayRegroup = false, mayWrap = false, mayRebuild = false;

  bool operator==(const Limits&) const = default;
};

/// The keys of a call. `build` is a hash of the source, the options, the device and the host's work-group
/// size.
std::vector<weft_input> inputsOf(const Sizes& global, std::uint32_t build,
                                 const std::vector<weft_integer>& keys, const Limits& limits);

/// What one setting of the knobs asks for.
struct Choice {
  Choice(const Limits& limits, const Sizes& hostGlobal, int version, const double* knobs);

  /// `covered` is the range that the kernel's own code sees; `global` is the one that is launched.
  Sizes covered, global, group;
  bool isPadded = false;
  long items = 1, width = 1, unroll = 1;
  std::vector<std::string> staged;
  std::string options;
  size_t device;
  const weft_cl_version* version = nullptr;
  size_t edit = 0;
  /// Only a comparison can show that it gives the host's results.
  bool isUnproved = false;

  bool isWrapped() const { return items * width > 1 || isPadded || !staged.empty(); }
};

}  // namespace weft::runtime::cl
