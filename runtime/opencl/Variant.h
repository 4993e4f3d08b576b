#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "opencl/Choices.h"
#include "opencl/KernelText.h"

namespace weft::runtime::cl {

/// The kernel, built as a Choice asks.
struct Variant {
  Variant(const Place& place, const std::string& source, const std::string& options, const std::string& name,
          size_t parameterCount);

  /// Sets the arguments and enqueues. `arguments` are the launch's, or the same with other buffers.
  /// Throws Failure, having enqueued nothing.
  Owned enqueue(Handle queue, const Launch& launch, const Choice& choice,
                const std::vector<Argument>& arguments, bool waits);

  const Place& place;
  Owned kernel;
  /// For each of the host's parameters.
  std::vector<unsigned> addressSpaces;
  std::vector<size_t> staged;
  std::mutex mutex;

  bool isMemory(size_t at) const {
    return addressSpaces[at] != CL_KERNEL_ARG_ADDRESS_LOCAL &&
           addressSpaces[at] != CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
};

/// A kernel of one of the host's programs, on one device, with the variants that have been built of it.
class HostKernel {
public:
  /// Shared by launches of the same kernel. Throws Failure.
  static std::shared_ptr<HostKernel> of(const Launch& launch, const std::string& name);

  HostKernel(Handle program, Handle context, Handle device, std::string options, std::string name);

  Limits limitsFor(const weft_cl_tuner& tuner, const Launch& launch) const;
  /// Builds it if this is its first use. Throws Failure.
  std::shared_ptr<Variant> variantFor(const Choice& choice, const Launch& launch);

  const Owned program;
  const std::string source, options, name;
  const KernelText text;
  const Place home;
  /// Of the source, the options and the device.
  const std::uint32_t hash;
  /// In allDevices(); past their end if it is a part of one.
  const size_t deviceIndex;

private:
  std::string sourceFor(const Choice& choice, const std::vector<size_t>& staged) const;

  std::mutex mutex_;
  std::map<size_t, Place> elsewhere_;
  std::map<std::string, std::shared_ptr<Variant>> variants_;
};

/// The contents of a launch's buffers, each once.
using Contents = std::map<Handle, std::vector<char>>;

/// Reads them through weft's own queue, so the host's must be finished. Throws Failure.
Contents readBuffers(const Place& home, const Variant& variant, const Launch& launch);

/// Runs the variant on copies of the buffers and leaves the results in `contents`. Gives the kernel's
/// seconds.
double runOnCopies(Variant& variant, const Launch& launch, const Choice& choice, Contents& contents);

}  // namespace weft::runtime::cl
