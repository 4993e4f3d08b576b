#include "opencl/Choices.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <span>
#include <utility>

namespace weft::runtime::cl {
namespace {

/// The inputs: three global sizes, the build and the strategy's keys.
constexpr int buildInput = 3;
/// The versions: the original, the same source with knobs, and the strategy's.
constexpr int tunedVersion = 1;

std::span<const weft_cl_knob> knobsOf(const weft_cl_tuner& tuner) {
  return {tuner.knobs, size_t(tuner.knob_count)};
}

Sizes sizesIn(const weft_input* inputs) { return {inputs[0].bits, inputs[1].bits, inputs[2].bits}; }

/// By the key `build`, since the tuner's callbacks get nothing but the inputs. An entry is never removed.
struct KnownLimits {
  std::mutex mutex;
  std::map<weft_word, Limits> byBuild;
};

KnownLimits& knownLimits() {
  static auto* const known = new KnownLimits;
  return *known;
}

const Limits& limitsIn(const weft_input* inputs) {
  const std::lock_guard lock(knownLimits().mutex);
  return knownLimits().byBuild.at(inputs[buildInput].bits);
}

std::vector<double> numbersOf(const weft_cl_knob& knob) {
  std::vector<double> numbers;
  numbers.reserve(knob.count);
  for (int at = 0; at < knob.count; ++at)
    numbers.push_back(knob.is_named ? at : std::strtod(knob.values[at], nullptr));
  return numbers;
}

size_t indexOf(const weft_cl_knob& knob, double value) {
  const std::vector<double> numbers = numbersOf(knob);
  return std::min<size_t>(std::ranges::find(numbers, value) - numbers.begin(), numbers.size() - 1);
}

void shapeKnobs(weft_space* space, const weft_input* inputs) {
  const Limits& limits = limitsIn(inputs);
  for (int at = 0; at < limits.tuner->knob_count; ++at) {
    const weft_cl_knob& knob = limits.tuner->knobs[at];
    std::vector<double> values = numbersOf(knob);
    const auto set = [&](double initial) {
      weft_set_range(space, at, weft_list(values.data(), int(values.size())), initial);
    };
    const auto fix = [&](double value) { values = {value}, set(value); };
    if (knob.role == WEFT_CL_GROUP) {
      const auto own = double(limits.hostGroup[knob.index]);
      const auto most = double(std::min(limits.largestGroup, limits.largestSizes[knob.index]));
      for (size_t size = 1; knob.count == 0 && double(size) <= most; size *= 2)
        values.push_back(double(size));
      std::erase_if(
          values, [&](double size) { return size > most || size >= 2.0 * double(inputs[knob.index].bits); });
      if (!limits.mayRegroup || values.empty())
        fix(own);
      else
        set(own > 0 ? own : knob.index > 0 ? 1 : 64);
    } else if (knob.role == WEFT_CL_ITEMS || knob.role == WEFT_CL_WIDTH || knob.role == WEFT_CL_LOCAL) {
      if (!limits.mayWrap) fix(knob.role == WEFT_CL_LOCAL ? 0 : 1);
    } else if (knob.role == WEFT_CL_DEVICE) {
      values.clear();
      for (size_t device = 0; device < allDevices().size(); ++device) values.push_back(double(device));
      if (!limits.mayRebuild || limits.device >= values.size()) values = {double(limits.device)};
      set(double(limits.device));
    } else if (knob.role == WEFT_CL_UNROLL && !limits.mayRebuild) {
      fix(1);
    }
  }
}

int allowsSetting(int version, const double* knobs, const weft_input* inputs) {
  const Limits& limits = limitsIn(inputs);
  const Sizes size = sizesIn(inputs);
  if (version == 0) return 1;
  if (limits.tuner->allows && !limits.tuner->allows(knobs, size.data())) return 0;
  const Choice choice(limits, size, version, knobs);
  if (choice.version && !choice.version->edits[choice.edit].text) return 0;
  if (std::ranges::count(choice.global, 0) > 0 || (choice.isPadded && !limits.mayWrap)) return 0;
  // Another device's limits show when it launches.
  return choice.group[0] * choice.group[1] * choice.group[2] <= limits.largestGroup &&
         std::ranges::equal(choice.group, limits.largestSizes, std::less_equal()) &&
         choice.global[0] * choice.items * choice.width < 2 * choice.covered[0];
}

void addKernelKnob(weft_tuner* tuner, const weft_cl_knob& knob) {
  std::vector<double> numbers = numbersOf(knob);
  if (numbers.empty()) numbers = {0};
  if (knob.is_named)
    weft_add_named_knob(tuner, knob.name, knob.values, knob.count, knob.initial);
  else
    weft_add_knob(tuner, knob.name, WEFT_INT, weft_list(numbers.data(), int(numbers.size())),
                  numbers[knob.initial]);
}

}  // namespace

std::vector<weft_input> inputsOf(const Sizes& global, std::uint32_t build,
                                 const std::vector<weft_integer>& keys, const Limits& limits) {
  std::vector<weft_input> inputs;
  for (const size_t size : global) inputs.push_back(weft_unsigned(size));
  const std::lock_guard lock(knownLimits().mutex);
  while (knownLimits().byBuild.try_emplace(build, limits).first->second != limits) ++build;
  inputs.push_back(weft_unsigned(build));
  for (const weft_integer key : keys) inputs.push_back(weft_int(key));
  return inputs;
}

Choice::Choice(const Limits& limits, const Sizes& hostGlobal, int number, const double* knobs)
    : covered(hostGlobal), global(hostGlobal), group(limits.hostGroup), device(limits.device) {
  const weft_cl_tuner& tuner = *limits.tuner;
  if (number > tunedVersion) version = &tuner.versions[number - tunedVersion - 1];
  for (const weft_cl_knob& knob : knobsOf(tuner)) {
    const double value = knobs[&knob - tuner.knobs];
    const bool isFirst = knob.count > 0 && std::cmp_equal(indexOf(knob, value), knob.initial);
    switch (knob.role) {
      case WEFT_CL_GROUP: group[knob.index] = size_t(value); break;
      case WEFT_CL_ITEMS: items = long(value); break;
      case WEFT_CL_WIDTH: width = long(value); break;
      case WEFT_CL_UNROLL: unroll = long(value); break;
      case WEFT_CL_DEVICE: device = size_t(value); break;
      case WEFT_CL_LOCAL:
        if (value != 0) staged.emplace_back(knob.subject);
        break;
      case WEFT_CL_DEFINE:
        if (!version) options += std::string(" -D") + knob.subject + "=" + knob.values[indexOf(knob, value)];
        break;
      case WEFT_CL_OPTIONS:
        if (!isFirst) options += std::string(" ") + knob.values[indexOf(knob, value)];
        break;
      case WEFT_CL_SOURCE:
        if (version == tuner.versions + knob.index) edit = edit * knob.count + indexOf(knob, value);
        break;
      default: break;
    }
  }
  if (tuner.geometry) tuner.geometry(knobs, hostGlobal.data(), covered.data(), group.data());
  const bool hasGroup = std::ranges::count(group, 0) < 3;
  for (size_t at = 0; at < 3; ++at) {
    if (at >= limits.dimensions) covered[at] = 1;
    if (hasGroup && (group[at] == 0 || at >= limits.dimensions)) group[at] = 1;
    const size_t each = at == 0 ? items * width : 1, step = each * std::max<size_t>(group[at], 1);
    const size_t padded = (covered[at] + step - 1) / step * step;
    isPadded |= padded != covered[at];
    global[at] = padded / each;
  }
  isUnproved = tuner.geometry || version || !options.empty() || device != limits.device;
}

}  // namespace weft::runtime::cl

void weft_cl_describe(weft_tuner* tuner, const weft_cl_tuner* kernel) {
  using namespace weft::runtime::cl;
  for (const char* name : {"x", "y", "z", "build"}) weft_add_key(tuner, name, WEFT_UNSIGNED);
  for (int at = 0; at < kernel->key_count; ++at) weft_add_key(tuner, kernel->keys[at], WEFT_INT);
  weft_add_version(tuner, "tuned");
  for (int at = 0; at < kernel->version_count; ++at) weft_add_version(tuner, kernel->versions[at].name);
  for (int at = 0; at < kernel->knob_count; ++at) {
    const weft_cl_knob& knob = kernel->knobs[at];
    addKernelKnob(tuner, knob);
    // A version's text was made for the macros as they were.
    const int first = knob.role == WEFT_CL_SOURCE ? tunedVersion + 1 + knob.index : tunedVersion;
    const bool isShared = knob.role != WEFT_CL_SOURCE && knob.role != WEFT_CL_DEFINE;
    for (int version = first; version <= first + (isShared ? kernel->version_count : 0); ++version)
      weft_scope_knob(tuner, at, version);
  }
  weft_set_ranges(tuner, shapeKnobs);
  weft_set_filter(tuner, allowsSetting);
  // With a clock of its own, the tuner makes no allowance for the time that this thread is off the processor.
  weft_set_clock(tuner, secondsNow);
}
