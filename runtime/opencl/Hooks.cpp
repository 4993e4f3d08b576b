// Stands between a program and OpenCL, which can't be asked for a kernel's arguments.
#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "opencl/Launch.h"
#include "tune/Settings.h"

namespace weft::runtime::cl {
namespace {

struct KernelRecord {
  unsigned references = 1;
  std::vector<Argument> arguments;
};

struct Records {
  std::mutex mutex;
  std::unordered_map<Handle, KernelRecord> kernels;
  std::vector<weft_cl_tuner*> tuners;
  std::vector<std::pair<std::string, std::string>> sources;
  std::atomic<long> unsetEvents = 0;
};

/// Never destroyed, since a program may release its kernels as it exits.
Records& records() {
  static auto* const all = new Records;
  return *all;
}

int recordArgument(int status, Handle kernel, unsigned at, size_t size, const void* value) {
  if (status != 0) return status;
  const std::lock_guard lock(records().mutex);
  std::vector<Argument>& arguments = records().kernels[kernel].arguments;
  arguments.resize(std::max<size_t>(arguments.size(), at + 1));
  arguments[at].size = size;
  const auto* bytes = static_cast<const char*>(value);
  arguments[at].bytes.assign(bytes, bytes + (value ? size : 0));
  return status;
}

}  // namespace

extern "C" {

void weft_cl_add_tuner(weft_cl_tuner* kernel) {
  const std::lock_guard lock(records().mutex);
  records().tuners.push_back(kernel);
}

void weft_cl_remove_tuner(weft_cl_tuner* kernel) {
  const std::lock_guard lock(records().mutex);
  std::erase(records().tuners, kernel);
}

void weft_cl_add_source(const char* original, const char* woven) {
  const std::lock_guard lock(records().mutex);
  records().sources.emplace_back(original, woven);
}

int weft_clSetKernelArg(void* k, unsigned at, weft_size size, const void* value) {
  return recordArgument(api().setArgument(k, at, size, value), k, at, size, value);
}

int weft_clSetKernelArgSVMPointer(void* k, unsigned at, const void* value) {
  return recordArgument(api().setSharedArgument(k, at, value), k, at, 0, nullptr);
}

int weft_clRetainKernel(void* k) {
  const int status = api().retainKernel(k);
  const std::lock_guard lock(records().mutex);
  if (status == 0) ++records().kernels[k].references;
  return status;
}

int weft_clReleaseKernel(void* k) {
  {
    const std::lock_guard lock(records().mutex);
    if (--records().kernels[k].references == 0) records().kernels.erase(k);
  }
  return api().releaseKernel(k);
}

void* weft_clCreateUserEvent(void* context, int* status) {
  Handle event = api().createUserEvent(context, status);
  records().unsetEvents += event != nullptr;
  return event;
}

int weft_clSetUserEventStatus(void* event, int status) {
  const int result = api().setUserEvent(event, status);
  records().unsetEvents -= result == 0;
  return result;
}

void* weft_clCreateProgramWithSource(void* context, unsigned count, const char** texts,
                                     const weft_size* lengths, int* status) {
  if (!texts || std::count(texts, texts + count, nullptr) > 0)
    return api().createProgram(context, count, texts, lengths, status);
  std::string source;
  for (unsigned at = 0; at < count; ++at)
    source.append(texts[at], lengths && lengths[at] ? lengths[at] : std::strlen(texts[at]));
  std::unique_lock lock(records().mutex);
  bool isWoven = false;
  for (const auto& [original, woven] : records().sources) {
    const size_t at = source.find(original);
    if (at == std::string::npos || source.find(woven) != std::string::npos) continue;
    source.replace(at, original.size(), woven);
    isWoven = true;
  }
  lock.unlock();
  const char* text = source.c_str();
  return isWoven ? api().createProgram(context, 1, &text, nullptr, status)
                 : api().createProgram(context, count, texts, lengths, status);
}

int weft_clEnqueueNDRangeKernel(void* queue, void* k, unsigned dimensions, const weft_size* offset,
                                const weft_size* global, const weft_size* group, unsigned count,
                                void* const* waits, void** event) {
  const auto hasSizes = [&](const size_t* sizes) { return std::count(sizes, sizes + dimensions, 0) == 0; };
  const bool isPlain =
      dimensions >= 1 && dimensions <= 3 && global && hasSizes(global) && (!group || hasSizes(group));
  if (isPlain && settings().mode != Mode::Off) {
    const auto name = ask<std::string>(api().kernelInfo, k, CL_KERNEL_FUNCTION_NAME);
    std::unique_lock lock(records().mutex);
    const auto found =
        std::ranges::find(records().tuners, name, [](const weft_cl_tuner* one) { return one->site.name; });
    if (found != records().tuners.end()) {
      weft_cl_tuner& tuner = **found;
      Launch launch{queue,
                    k,
                    dimensions,
                    offset,
                    {1, 1, 1},
                    {},
                    count,
                    waits,
                    event,
                    records().kernels[k].arguments,
                    records().unsetEvents > 0};
      lock.unlock();
      std::copy_n(global, dimensions, launch.global.begin());
      if (group) std::copy_n(group, dimensions, (launch.group = {1, 1, 1}).begin());
      return launchTuned(tuner, launch);
    }
  }
  return api().launch(queue, k, dimensions, offset, global, group, count, waits, event);
}

}  // extern "C"
}  // namespace weft::runtime::cl
