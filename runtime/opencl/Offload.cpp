// Runs a loop nest of the host on a device. The host's memory is written only once all else has succeeded.
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "opencl/Api.h"
#include "tune/Intrusion.h"
#include "tune/Settings.h"
#include "tune/Thread.h"
#include "weft/opencl.h"

namespace weft::runtime::cl {
namespace {

using Areas = std::span<const weft_cl_area>;

/// An implementation may set handlers as it starts, which are not the program's.
class SignalsKept {
public:
  SignalsKept() {
    for (size_t number = 1; number < actions_.size(); ++number)
      sigaction(int(number), nullptr, &actions_[number]);
  }
  SignalsKept(const SignalsKept&) = delete;
  SignalsKept& operator=(const SignalsKept&) = delete;
  ~SignalsKept() {
    for (size_t number = 1; number < actions_.size(); ++number) {
      struct sigaction now{};
      sigaction(int(number), nullptr, &now);
      if (now.sa_handler != actions_[number].sa_handler) sigaction(int(number), &actions_[number], nullptr);
    }
  }

private:
  std::array<struct sigaction, 32> actions_{};
};

bool roundsAsDevicesDo() {
#if defined(__x86_64__)
  // Apart from its flags: to nearest, with denormal numbers and no traps.
  return (__builtin_ia32_stmxcsr() & ~0x3fU) == 0x1f80;
#else
  return std::fegetround() == FE_TONEAREST;
#endif
}

bool givesSameBits(Handle device, const weft_cl_nest& nest) {
  const auto has = [&](Constant config, Bits wanted) {
    return (ask<Bits>(api().deviceInfo, device, config) & wanted) == wanted;
  };
  constexpr Bits exact = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  return ask<unsigned>(api().deviceInfo, device, CL_DEVICE_ENDIAN_LITTLE) &&
         (!nest.uses_double || has(CL_DEVICE_DOUBLE_FP_CONFIG, exact)) &&
         (!nest.uses_float || has(CL_DEVICE_SINGLE_FP_CONFIG, exact)) &&
         (!nest.divides_floats || has(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT));
}

bool areApart(Areas areas) {
  for (const weft_cl_area& one : areas)
    for (const weft_cl_area& other : areas)
      if (one.end <= one.begin ||
          (&one != &other && one.is_written && one.begin < other.end && other.begin < one.end))
        return false;
  return true;
}

/// An area may reach past its array where conditions guard the accesses, so the system reads it and can say
/// no.
std::vector<char> contentsOf(const weft_cl_area& area) {
  std::vector<char> bytes(area.end - area.begin);
  for (size_t done = 0; done < bytes.size();) {
    const iovec to{bytes.data() + done, bytes.size() - done};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const iovec from{reinterpret_cast<void*>(area.begin + done), to.iov_len};
    const ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    if (count <= 0) throw Failure("an area can't be read");
    done += count;
  }
  return bytes;
}

template <class Real>
bool makesNan(const std::vector<char>& after) {
  bool found = false;
  for (size_t at = 0; at + sizeof(Real) <= after.size(); at += sizeof(Real)) {
    Real value;
    std::memcpy(&value, &after[at], sizeof value);
    found |= std::isnan(value);
  }
  return found;
}

/// What lies between the elements that the nest writes may belong to another thread.
template <size_t size>
void storeChanged(const weft_cl_area& area, const std::vector<char>& before, const std::vector<char>& after) {
  auto* const host = reinterpret_cast<char*>(area.begin);  // NOLINT(performance-no-int-to-ptr)
  for (size_t at = 0; at + size <= before.size(); at += size)
    if (std::memcmp(&before[at], &after[at], size) != 0) std::memcpy(host + at, &after[at], size);
}

class Offloader {
public:
  struct Built {
    /// Null if there is no device for it.
    const Place* place = nullptr;
    Owned kernel;
    size_t largestGroup = 0;
    bool hasRun = false;
  };

  Built& builtFor(const weft_cl_nest& nest) {
    const auto [entry, isNew] = built_.try_emplace(nest.source);
    if (!isNew) return entry->second;
    const SignalsKept signals;
    std::vector<Handle> devices = allDevices();
    std::erase_if(devices, [&](Handle one) { return !givesSameBits(one, nest); });
    const auto device = std::ranges::min_element(devices, {}, [](Handle one) {
      return ask<Bits>(api().deviceInfo, one, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    });
    if (device == devices.end()) return entry->second;
    const Place& place = places_.try_emplace(*device, nullptr, *device).first->second;
    Owned kernel = place.buildKernel(
        nest.source, nest.divides_floats ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w", "weft_nest");
    const auto largest = ask<size_t>(api().groupInfo, kernel.get(), *device, CL_KERNEL_WORK_GROUP_SIZE);
    return entry->second = {&place, std::move(kernel), largest};
  }

  std::mutex mutex;
  /// A child of fork has none of the implementation's threads.
  const pid_t process = getpid();

private:
  std::map<Handle, Place> places_;
  std::map<std::string, Built, std::less<>> built_;
};

bool runNest(const Offloader::Built& built, std::span<const weft_integer> counts, Areas areas,
             std::span<const weft_word> values) {
  const Place& place = *built.place;
  unsigned next = 0;
  std::vector<Owned> buffers;
  const auto pass = [&](size_t size, const void* value) {
    require(api().setArgument(built.kernel.get(), next++, size, value), "it doesn't take its arguments");
  };
  const auto passBuffer = [&](size_t size, const void* contents) {
    auto* const buffer = buffers.emplace_back(place.buffer(size, contents)).get();
    pass(sizeof buffer, static_cast<const void*>(&buffer));
    return buffer;
  };
  struct Result {
    const weft_cl_area& area;
    Handle buffer;
    std::vector<char> before, after;
  };
  std::vector<Result> results;
  for (const weft_cl_area& area : areas) {
    if (area.origin == 0) continue;
    std::vector<char> bytes = contentsOf(area);
    auto* const buffer = passBuffer(bytes.size(), bytes.data());
    const weft_word offset = area.origin - area.begin;
    pass(sizeof offset, &offset);
    if (area.is_written) results.push_back({area, buffer, std::move(bytes)});
  }
  passBuffer(values.size_bytes(), values.data());

  std::array<size_t, 3> global{}, group{std::min<size_t>(64, built.largestGroup), 1, 1};
  for (size_t at = 0; at < counts.size(); ++at)
    global[at] = (counts[at] + group[at] - 1) / group[at] * group[at];
  require(api().launch(place.queue.get(), built.kernel.get(), counts.size(), nullptr, global.data(),
                       group.data(), 0, nullptr, nullptr),
          "it doesn't launch");
  require(api().finish(place.queue.get()), "it fails on its device");
  for (Result& result : results) {
    result.after.resize(result.before.size());
    require(api().read(place.queue.get(), result.buffer, 1, 0, result.after.size(), result.after.data(), 0,
                       nullptr, nullptr),
            "its results can't be read");
    // Processors differ in the bits of a NaN.
    if (result.area.is_real &&
        (result.area.element_size == 4 ? makesNan<float> : makesNan<double>)(result.after))
      return false;
  }
  for (const Result& result : results) {
    const int size = result.area.element_size;
    (size == 8   ? storeChanged<8>
     : size == 4 ? storeChanged<4>
     : size == 2 ? storeChanged<2>
                 : storeChanged<1>)(result.area, result.before, result.after);
  }
  return true;
}

}  // namespace
}  // namespace weft::runtime::cl

int weft_cl_offload(const weft_cl_nest* nest, const weft_integer* counts, int dimensions,
                    const weft_cl_area* areas, int area_count, const weft_word* values, int value_count) {
  using namespace weft::runtime;
  const cl::Areas all(areas, area_count);
  if (settings().mode == Mode::Off || !cl::roundsAsDevicesDo() || !cl::areApart(all)) return 0;
  const Intrusion intrusion;
  static auto* const offloader = new cl::Offloader;
  if (offloader->process != getpid()) return 0;
  const std::lock_guard lock(offloader->mutex);
  try {
    const double began = cl::secondsNow();
    cl::Offloader::Built& built = offloader->builtFor(*nest);
    if (!built.place) return 0;
    // A device may compile at the first launch too.
    std::optional<cl::SignalsKept> isFirst;
    if (!std::exchange(built.hasRun, true)) isFirst.emplace();
    const bool ran = cl::runNest(built, {counts, size_t(dimensions)}, all, {values, size_t(value_count)});
    if (Thread* thread = Thread::existing(); thread && isFirst) thread->excuse(cl::secondsNow() - began);
    return ran;
  } catch (const std::exception&) {
    return 0;
  }
}
