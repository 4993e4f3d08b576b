#include "opencl/Variant.h"

#include <xxhash.h>

#include <algorithm>
#include <list>

namespace weft::runtime::cl {
namespace {

/// Each keeps its program and context alive, which a host that makes them again and again must not pay for.
constexpr size_t mostHostKernels = 32, mostVariants = 256;

/// Where a buffer lies in the one that it is a part of.
struct Stretch {
  explicit Stretch(Handle buffer)
      : whole(ask<Handle>(api().memoryInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT)),
        begin(ask<size_t>(api().memoryInfo, buffer, CL_MEM_OFFSET)),
        end(begin + ask<size_t>(api().memoryInfo, buffer, CL_MEM_SIZE)) {
    if (!whole) whole = buffer;
  }
  bool overlaps(const Stretch& other) const {
    return whole == other.whole && begin < other.end && other.begin < end;
  }

  Handle whole;
  size_t begin, end;
};

std::uint32_t hashOfBuild(const std::string& source, const std::string& options, Handle device) {
  const std::string all = source + '\0' + options + '\0' +
                          ask<std::string>(api().deviceInfo, device, CL_DEVICE_NAME) +
                          ask<std::string>(api().deviceInfo, device, CL_DRIVER_VERSION);
  return XXH32(all.data(), all.size(), 0);
}

/// Local memory that the host sized for its own work-group grows with the group.
size_t grownSize(size_t bytes, const Sizes& host, const Sizes& group) {
  for (size_t at = 0; at < 3; ++at)
    if (host[at] > 0 && group[at] > host[at]) bytes = (bytes * group[at] + host[at] - 1) / host[at];
  return bytes;
}

}  // namespace

Variant::Variant(const Place& place, const std::string& source, const std::string& options,
                 const std::string& name, size_t parameterCount)
    : place(place), kernel(place.buildKernel(source, options + " -w -cl-kernel-arg-info", name)) {
  for (unsigned at = 0; at < parameterCount; ++at)
    addressSpaces.push_back(
        ask<unsigned>(api().argumentInfo, kernel.get(), at, CL_KERNEL_ARG_ADDRESS_QUALIFIER));
  if (std::ranges::count(addressSpaces, 0) > 0) throw Failure("its parameters are not the original's");
}

Owned Variant::enqueue(Handle queue, const Launch& launch, const Choice& choice,
                       const std::vector<Argument>& arguments, bool waits) {
  const std::lock_guard lock(mutex);
  unsigned next = 0;
  const auto pass = [&](size_t size, const void* value) {
    require(api().setArgument(kernel.get(), next++, size, value), "it doesn't take the original's arguments");
  };
  size_t localBytes = 0;
  for (const Argument& argument : arguments) {
    if (addressSpaces[next] == CL_KERNEL_ARG_ADDRESS_LOCAL) {
      const size_t size = grownSize(argument.size, launch.group, choice.group);
      localBytes += size;
      pass(size, nullptr);
    } else {
      pass(argument.size, argument.bytes.empty() ? nullptr : argument.bytes.data());
    }
  }
  if (choice.isWrapped())
    for (const Bits size : choice.covered) pass(sizeof size, &size);
  for (const size_t at : staged) {
    if (!arguments[at].asHandle()) throw Failure("a buffer for local memory is null");
    const Stretch own(arguments[at].asHandle());
    for (size_t other = 0; other < arguments.size(); ++other)
      if (other != at && isMemory(other) && arguments[other].asHandle() &&
          own.overlaps(Stretch(arguments[other].asHandle())))
        throw Failure("a buffer for local memory is passed twice");
    const Bits size = own.end - own.begin;
    localBytes += size;
    pass(size, nullptr);
    pass(sizeof size, &size);
  }
  // PoCL ends the process for this, where it should refuse to launch.
  if (std::max<Bits>(localBytes,
                     ask<Bits>(api().groupInfo, kernel.get(), place.device, CL_KERNEL_LOCAL_MEM_SIZE)) >
      ask<Bits>(api().deviceInfo, place.device, CL_DEVICE_LOCAL_MEM_SIZE))
    throw Failure("it needs more local memory than its device has");
  Handle event = nullptr;
  require(api().launch(queue, kernel.get(), launch.dimensions, launch.offset, choice.global.data(),
                       choice.group[0] ? choice.group.data() : nullptr, waits ? launch.waitCount : 0,
                       waits ? launch.waits : nullptr, &event),
          "it doesn't launch");
  return {event, {&api().releaseEvent}};
}

std::shared_ptr<HostKernel> HostKernel::of(const Launch& launch, const std::string& name) {
  auto* const program = ask<Handle>(api().kernelInfo, launch.kernel, CL_KERNEL_PROGRAM);
  auto* const device = ask<Handle>(api().queueInfo, launch.queue, CL_QUEUE_DEVICE);
  if (!program || !device) throw Failure("the launch is wrong as it is written");
  const auto options = ask<std::string>(api().buildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
  static std::mutex mutex;
  static auto* const recent = new std::list<std::shared_ptr<HostKernel>>;
  const std::lock_guard lock(mutex);
  const auto found = std::ranges::find_if(*recent, [&](const std::shared_ptr<HostKernel>& one) {
    return one->program.get() == program && one->home.device == device && one->name == name &&
           one->options == options;
  });
  if (found != recent->end()) {
    recent->splice(recent->begin(), *recent, found);
  } else {
    auto* const context = ask<Handle>(api().queueInfo, launch.queue, CL_QUEUE_CONTEXT);
    recent->push_front(std::make_shared<HostKernel>(program, context, device, options, name));
    if (recent->size() > mostHostKernels) recent->pop_back();
  }
  return recent->front();
}

HostKernel::HostKernel(Handle given, Handle context, Handle device, std::string givenOptions,
                       std::string givenName)
    : program((api().retainProgram(given), given), {&api().releaseProgram}),
      source(ask<std::string>(api().programInfo, given, CL_PROGRAM_SOURCE)),
      options(std::move(givenOptions)),
      name(std::move(givenName)),
      text(source, options, name),
      home(context, device),
      hash(hashOfBuild(source, options, device)),
      deviceIndex(std::ranges::find(allDevices(), device) - allDevices().begin()) {}

Limits HostKernel::limitsFor(const weft_cl_tuner& tuner, const Launch& launch) const {
  const auto largest =
      ask<std::array<size_t, 8>>(api().deviceInfo, home.device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  return {.tuner = &tuner,
          .dimensions = launch.dimensions,
          .hostGroup = launch.group,
          .largestSizes = {largest[0], largest[1], largest[2]},
          .largestGroup = ask<size_t>(api().groupInfo, launch.kernel, home.device, CL_KERNEL_WORK_GROUP_SIZE),
          .device = deviceIndex,
          .mayRegroup = text.tieToGroups().empty(),
          .mayWrap = text.tieToItems().empty(),
          .mayRebuild = text.tieToBuild().empty()};
}

std::string HostKernel::sourceFor(const Choice& choice, const std::vector<size_t>& staged) const {
  std::string made = source;
  if (choice.version) {
    const size_t at = made.find(choice.version->source);
    const weft_cl_edit& edit = choice.version->edits[choice.edit];
    if (at == std::string::npos) throw Failure("the program's source is not the one that was woven");
    if (!edit.text) throw Failure("its transform was refused");
    made.replace(at + edit.offset, edit.length, edit.text);
  }
  const std::string all = options + choice.options;
  if (choice.unroll > 1) made = KernelText(made, all, name).unrolled(choice.unroll);
  if (!choice.isWrapped()) return made;
  return KernelText(made, all, name).wrapped({choice.items, choice.width, choice.isPadded, staged});
}

std::shared_ptr<Variant> HostKernel::variantFor(const Choice& choice, const Launch& launch) {
  if (!text.tieToBuild().empty()) throw Failure("the kernel can't be built again: " + text.tieToBuild());
  if (launch.arguments.size() != ask<unsigned>(api().kernelInfo, launch.kernel, CL_KERNEL_NUM_ARGS) ||
      std::ranges::count(launch.arguments, 0, &Argument::size) > 0)
    throw Failure("an argument is shared virtual memory, or weft didn't see it being set");
  std::string key = choice.options;
  for (const long number : {choice.items, choice.width, choice.unroll, long{choice.isPadded},
                            long(choice.device), long(choice.edit)})
    key += ' ' + std::to_string(number);
  if (choice.version) key += choice.version->name;
  for (const std::string& parameter : choice.staged) key += ' ' + parameter;

  const std::lock_guard lock(mutex_);
  if (const auto found = variants_.find(key); found != variants_.end()) return found->second;
  std::vector<size_t> staged;
  for (const std::string& parameter : choice.staged) {
    const std::optional<size_t> at = text.parameter(parameter);
    if (!at || *at >= launch.arguments.size())
      throw Failure("the kernel has no parameter '" + parameter + "'");
    staged.push_back(*at);
  }
  std::ranges::sort(staged);
  if (choice.device != deviceIndex && choice.device >= allDevices().size())
    throw Failure("there is no such device");
  const Place& place =
      choice.device == deviceIndex
          ? home
          : elsewhere_.try_emplace(choice.device, nullptr, allDevices()[choice.device]).first->second;
  auto variant =
      std::make_shared<Variant>(place, sourceFor(choice, staged), options + choice.options,
                                choice.isWrapped() ? KernelText::wrapperName : name, launch.arguments.size());
  variant->staged = staged;
  if (variants_.size() == mostVariants) variants_.clear();
  return variants_[key] = variant;
}

Contents readBuffers(const Place& home, const Variant& variant, const Launch& launch) {
  Contents contents;
  for (size_t at = 0; at < launch.arguments.size(); ++at) {
    auto* const buffer = variant.isMemory(at) ? launch.arguments[at].asHandle() : nullptr;
    if (!buffer || contents.contains(buffer)) continue;
    if (ask<unsigned>(api().memoryInfo, buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
      throw Failure("its result can't be checked: it takes an image or a pipe");
    const Stretch own(buffer);
    if (std::ranges::any_of(contents, [&](const auto& other) { return own.overlaps(Stretch(other.first)); }))
      throw Failure("its result can't be checked: two of its buffers overlap");
    std::vector<char>& bytes = contents[buffer];
    bytes.resize(own.end - own.begin);
    const auto read = [&](Handle from) {
      return api().read(home.queue.get(), from, 1, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
    };
    if (read(buffer) == 0) continue;
    // The host may have promised never to read it.
    const Owned copy = home.buffer(bytes.size(), nullptr);
    require(api().copy(home.queue.get(), buffer, copy.get(), 0, 0, bytes.size(), 0, nullptr, nullptr),
            "its buffers can't be read");
    require(read(copy.get()), "its buffers can't be read");
  }
  return contents;
}

double runOnCopies(Variant& variant, const Launch& launch, const Choice& choice, Contents& contents) {
  std::map<Handle, Owned> copies;
  for (const auto& [buffer, bytes] : contents)
    copies[buffer] = variant.place.buffer(bytes.size(), bytes.data());
  std::vector<Argument> arguments = launch.arguments;
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (!variant.isMemory(at) || !arguments[at].asHandle()) continue;
    auto* const copy = copies.at(arguments[at].asHandle()).get();
    std::memcpy(arguments[at].bytes.data(), static_cast<const void*>(&copy), sizeof copy);
  }
  auto* const queue = variant.place.queue.get();
  const double seconds = secondsOf(variant.enqueue(queue, launch, choice, arguments, false).get());
  for (auto& [buffer, bytes] : contents)
    require(api().read(queue, copies.at(buffer).get(), 1, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
            "its results can't be read");
  return seconds;
}

}  // namespace weft::runtime::cl
