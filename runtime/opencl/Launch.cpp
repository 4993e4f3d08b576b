// One tuned launch. Whatever goes wrong before a kernel has run on the host's buffers, the original runs
// instead.
#include "opencl/Launch.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <unordered_map>
#include <utility>

#include "opencl/Variant.h"
#include "tune/Intrusion.h"
#include "tune/Process.h"

namespace weft::runtime::cl {
namespace {

/// What this process has seen of one choice in one scenario.
struct Experience {
  std::uint64_t launches = 0;
  bool hasPassed = false, hasFailed = false;
  double usualSeconds = 0;
  /// How many more of the tuner's samples may be answered with that, without waiting for the device.
  unsigned unwaited = 0;
};

class Experiences {
public:
  template <class Work>
  auto with(const weft_choice* choice, const Work& work) {
    const std::lock_guard lock(mutex_);
    return work(all_[choice]);
  }

private:
  std::mutex mutex_;
  std::unordered_map<const weft_choice*, Experience> all_;
};

Experiences& experiences() {
  static auto* const all = new Experiences;
  return *all;
}

std::atomic<std::uint64_t> launchesSoFar = 0;

void addNote(weft_cl_tuner& kernel, const std::string& note) {
  Tuner& tuner = tunerOf(kernel.site);
  const std::lock_guard lock(tuner.mutex());
  if (std::ranges::count(tuner.notes(), note) == 0) tuner.notes().push_back(note);
}

void noteKnobs(weft_cl_tuner& tuner, const KernelText& text) {
  for (int at = 0; at < tuner.knob_count; ++at) {
    const int role = tuner.knobs[at].role;
    if (role == WEFT_CL_GROUP && !text.tieToGroups().empty())
      addNote(tuner, "the work-group size stays the host's, since the kernel's results may depend on it: " +
                         text.tieToGroups());
    if ((role == WEFT_CL_ITEMS || role == WEFT_CL_WIDTH || role == WEFT_CL_LOCAL) &&
        !text.tieToItems().empty())
      addNote(tuner, "work per item, vector width and local memory stay as written: " + text.tieToItems());
    for (size_t device = 0; role == WEFT_CL_DEVICE && device < allDevices().size(); ++device)
      addNote(tuner, "device " + std::to_string(device) + " is " +
                         ask<std::string>(api().deviceInfo, allDevices()[device], CL_DEVICE_NAME));
    if ((role == WEFT_CL_UNROLL || role == WEFT_CL_DEVICE) && !text.tieToBuild().empty())
      addNote(tuner, "the kernel is not built again, nor moved: " + text.tieToBuild());
  }
}

std::vector<weft_integer> keysOf(weft_cl_tuner& tuner, const KernelText& text, const Launch& launch) {
  std::vector<weft_integer> keys(tuner.key_count);
  for (int key = 0; key < tuner.key_count; ++key) {
    const size_t at = text.parameter(tuner.keys[key]).value_or(launch.arguments.size());
    const size_t size = at < launch.arguments.size() ? launch.arguments[at].bytes.size() : 0;
    if (size == 0 || size > sizeof(weft_integer)) {
      addNote(tuner,
              std::string("the kernel has no integer parameter '") + tuner.keys[key] + "' for its scenario");
      continue;
    }
    std::memcpy(&keys[key], launch.arguments[at].bytes.data(), size);
    const size_t unused = 64 - 8 * size;
    keys[key] = keys[key] << unused >> unused;
  }
  return keys;
}

class TunedLaunch {
public:
  TunedLaunch(weft_cl_tuner& tuner, const Launch& launch, HostKernel& host, const Limits& limits,
              weft_call call)
      : tuner_(tuner), launch_(launch), host_(host), limits_(limits), call_(call) {}

  int run() {
    ++launchesSoFar;
    const Experience known = experiences().with(call_.choice, [](Experience& one) {
      ++one.launches;
      return one;
    });
    if (known.launches == 1) noteKnobs(tuner_, host_.text);
    isSettled_ = (weft_measured(call_) || known.launches == 1) && weft_settled(&tuner_.site);
    // Waiting for each sample would keep the host from working beside the device for ever.
    isTimed_ = weft_measured(call_) && (!isSettled_ || known.unwaited == 0);
    try {
      if (isTimed_) catchUp();
      if (status_ || (known.hasFailed && !weft_measured(call_)))
        weft_guard_failed(call_);
      else if (call_.choice->version == 0)
        runOwnKernel(launch_.group);
      else
        runChoice(Choice(limits_, launch_.global, call_.choice->version, call_.choice->reals), known);
      record(known);
    } catch (const std::exception& failure) {
      experiences().with(call_.choice, [](Experience& one) { one.hasFailed = true; });
      if (weft_measured(call_) && call_.choice->version != 0)
        weft_drop(call_, failure.what());
      else
        weft_guard_failed(call_);
    }
    if (!status_) status_ = launch_.asWritten();
    if (started_ > 0) weft_charge(call_, std::max(secondsNow() - started_ - seconds_, 0.0));
    return *status_;
  }

private:
  void record(const Experience& known) {
    if (!weft_measured(call_)) return;
    if (isPoorSample_ || (isTimed_ && seconds_ == 0)) return weft_discard(call_);
    weft_record(call_, 0, rebuildSeconds_ + (seconds_ > 0 ? seconds_ : known.usualSeconds));
    experiences().with(call_.choice, [&](Experience& one) {
      if (seconds_ == 0) return void(one.unwaited -= one.unwaited > 0);
      const bool isUsual = std::abs(seconds_ - one.usualSeconds) < 0.2 * one.usualSeconds;
      one.usualSeconds = isUsual ? (seconds_ + one.usualSeconds) / 2 : seconds_;
      one.unwaited = isUsual && isSettled_ ? 31 : 0;
    });
  }

  /// Waits for all that the launch must follow, so that weft's own queue can take over.
  void catchUp() {
    if (started_ > 0) return;
    if (api().finish(launch_.queue) != 0 ||
        (launch_.waitCount > 0 && api().wait(launch_.waitCount, launch_.waits) != 0))
      status_ = launch_.asWritten();
    started_ = secondsNow();
  }

  /// The host's queue is used wherever it will do, since the host may time its own events.
  void submit(const std::function<Owned(Handle queue, bool waits)>& enqueue) {
    const bool isOwnQueue = isTimed_ && !(ask<Bits>(api().queueInfo, launch_.queue, CL_QUEUE_PROPERTIES) &
                                          CL_QUEUE_PROFILING_ENABLE);
    const Owned event = enqueue(isOwnQueue ? host_.home.queue.get() : launch_.queue, !isOwnQueue);
    status_ = 0;
    if (launch_.event) api().retainEvent(*launch_.event = event.get());
    if (isTimed_) seconds_ = secondsOf(event.get());
  }

  void runOwnKernel(const Sizes& group) {
    submit([&](Handle queue, bool waits) {
      Launch changed = launch_;
      Handle event = nullptr;
      changed.queue = queue, changed.group = group, changed.event = &event;
      if (!waits) changed.waitCount = 0, changed.waits = nullptr;
      require(changed.asWritten(), "it doesn't launch");
      return Owned(event, {&api().releaseEvent});
    });
  }

  void runChoice(const Choice& choice, const Experience& known) {
    if (choice.group != launch_.group && !limits_.mayRegroup && !tuner_.geometry)
      throw Failure("the kernel's results may depend on its work-group size: " + host_.text.tieToGroups());
    if (!choice.isUnproved && !choice.isWrapped() && choice.unroll == 1) return runOwnKernel(choice.group);
    const double began = secondsNow();
    const std::shared_ptr<Variant> variant = host_.variantFor(choice, launch_);
    // A host that keeps making its program anew pays for a build each time.
    const double building = secondsNow() - began;
    if (known.hasPassed && building > 1e-3) rebuildSeconds_ = building;
    // What an earlier run settled on was checked then. What rests on data is checked again, ever more seldom.
    const bool isDue = std::has_single_bit(known.launches) && std::countr_zero(known.launches) % 4 == 0;
    const bool isUnproved = choice.isUnproved || host_.text.includesFiles();
    const bool wasSettled = known.launches == 1 && isSettled_ && !isUnproved;
    if (wasSettled) experiences().with(call_.choice, [](Experience& one) { one.hasPassed = true; });
    if (known.hasFailed || !(known.hasPassed || wasSettled) || (isUnproved && isDue))
      check(*variant, choice);
    else if (choice.device != limits_.device)
      runElsewhere(*variant, choice);
    else
      submit([&](Handle queue, bool waits) {
        return variant->enqueue(queue, launch_, choice, launch_.arguments, waits);
      });
  }

  /// The variant runs on copies and the original on the host's buffers, so the host gets the right result
  /// either way.
  void check(Variant& variant, const Choice& choice) {
    catchUp();
    if (status_) return;
    Contents results = readBuffers(host_.home, variant, launch_);
    const double began = secondsNow();
    const double onDevice = runOnCopies(variant, launch_, choice, results);
    const double seconds = choice.device == limits_.device ? onDevice : secondsNow() - began;
    isTimed_ = true;
    runOwnKernel(launch_.group);
    if (results != readBuffers(host_.home, variant, launch_))
      throw Failure("its result differs from the original's");
    experiences().with(call_.choice, [](Experience& one) { one.hasPassed = true, one.hasFailed = false; });
    // A first launch, on fresh copies, is a poor sample. But a program that launches seldom may give no
    // other.
    isPoorSample_ = launchesSoFar > 4;
    if (!isPoorSample_) seconds_ = seconds;
  }

  /// The buffers go to the other device and back, and all of that is its time.
  void runElsewhere(Variant& variant, const Choice& choice) {
    if (ask<Bits>(api().queueInfo, launch_.queue, CL_QUEUE_PROPERTIES) &
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      throw Failure("other kernels of an out-of-order queue may be using its buffers");
    catchUp();
    if (status_) return;
    const double began = secondsNow();
    const Contents before = readBuffers(host_.home, variant, launch_);
    Contents after = before;
    runOnCopies(variant, launch_, choice, after);
    std::map<Handle, Owned> changed;
    for (const auto& [buffer, bytes] : after)
      if (bytes != before.at(buffer)) changed[buffer] = host_.home.buffer(bytes.size(), bytes.data());
    status_ = 0;
    for (const auto& [buffer, copy] : changed)
      if (status_ == 0)
        status_ =
            api().copy(launch_.queue, copy.get(), buffer, 0, 0, after.at(buffer).size(), 0, nullptr, nullptr);
    if (status_ == 0 && launch_.event) status_ = api().mark(launch_.queue, 0, nullptr, launch_.event);
    api().finish(launch_.queue);
    seconds_ = secondsNow() - began;
  }

  weft_cl_tuner& tuner_;
  const Launch& launch_;
  HostKernel& host_;
  const Limits& limits_;
  weft_call call_;
  bool isSettled_ = false, isTimed_ = false, isPoorSample_ = false;
  /// Set once something has been enqueued on the host's buffers.
  std::optional<int> status_;
  double started_ = 0, seconds_ = 0, rebuildSeconds_ = 0;
};

}  // namespace

int launchTuned(weft_cl_tuner& tuner, const Launch& launch) {
  const Intrusion intrusion;
  std::shared_ptr<HostKernel> host;
  Limits limits;
  std::vector<weft_input> inputs;
  try {
    if (launch.mayBeHeld) throw Failure("the program had a user event that was not yet set");
    host = HostKernel::of(launch, tuner.site.name);
    if (host->source.empty()) throw Failure("the program was not made from source");
    limits = host->limitsFor(tuner, launch);
    std::uint32_t build = host->hash + launch.dimensions;
    for (const size_t size : launch.group) build = build * 31 + size;
    inputs = inputsOf(launch.global, build % 1'000'000, keysOf(tuner, host->text, launch), limits);
  } catch (const std::exception& failure) {
    addNote(tuner, std::string("a launch ran as written: ") + failure.what());
    return launch.asWritten();
  }
  const auto count = static_cast<int>(inputs.size());
  const weft_call call = weft_enter(&tuner.site, tuner.slot(), inputs.data(), count, count);
  const int status = TunedLaunch(tuner, launch, *host, limits, call).run();
  weft_leave(call);
  return status;
}

}  // namespace weft::runtime::cl
