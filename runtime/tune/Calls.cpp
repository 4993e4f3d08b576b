// The half of the C API that runs a site.
#include <weft/approx.h>

#include "trial/Run.h"
#include "trial/Trials.h"
#include "tune/Intrusion.h"
#include "tune/Process.h"
#include "tune/Thread.h"
#include "tune/Unseen.h"

namespace weft::runtime {
namespace {

/// For a site that is reached before it can be described. Its knobs read as zero.
const weft_choice* undescribed() {
  static constexpr std::array<weft_integer, 256> integers{};
  static constexpr std::array<double, 256> reals{};
  static constexpr weft_choice choice{.as_written = 1, .integers = integers.data(), .reals = reals.data()};
  return &choice;
}

const weft_choice* asWrittenAt(weft_site& site) {
  const Tuner* tuner = existingTuner(site);
  return tuner ? tuner->asWritten() : undescribed();
}

/// Works unseen, with the site's tuner locked and its clock read. An idle tuner is left alone.
template <class Work>
void withTuner(weft_site* site, const Work& work) {
  unseen([&] {
    Tuner& tuner = tunerOf(*site);
    if (tuner.idle()) return;
    std::lock_guard lock(tuner.mutex());
    tuner.tick(tuner.readClock());
    work(tuner);
  });
}

template <class Work>
void withFrame(weft_word ticket, const Work& work) {
  unseen([&] {
    if (Frame* frame = Thread::current().frameOf(ticket)) work(*frame);
  });
}

bool fits(const Tuner& tuner, int keys, int count) {
  return keys == tuner.description().keyCount && count == std::ssize(tuner.description().inputs);
}

weft_call enterOnTrial(weft_site& site, Inputs inputs, const void* returnAddress) {
  weft_call call{};
  const Tuner* known = existingTuner(site);
  if (trial::isRun())
    call = trial::enterRun(known ? &known->description() : nullptr, inputs);
  else
    unseen([&] { call = trial::enter(tunerOf(site).description(), inputs, returnAddress); });
  return call.choice ? call : weft_call{asWrittenAt(site)};
}

}  // namespace
}  // namespace weft::runtime

using namespace weft::runtime;

weft_call weft_enter_slowly(weft_site* site, weft_slot* slot, const weft_input* given, int keys, int count) {
  if (trial::areOrdered) return enterOnTrial(*site, Inputs(given, count), __builtin_return_address(0));
  Tuner* known = existingTuner(*site);
  if (known && known->idle()) return {known->asWritten()};
  if (insideRuntime) return {asWrittenAt(*site)};
  Inputs inputs(given, count);
  weft_call call{};
  Thread* thread = Thread::existing();
  bool looked = known && thread && fits(*known, keys, count);
  if (looked) {
    Reentry reentry;
    if (thread->pass(*known, *slot, inputs, call)) return call;
  }
  auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  int error = errno;
  unseen([&] {
    Tuner& tuner = tunerOf(*site);
    if (!fits(tuner, keys, count)) {
      std::lock_guard lock(tuner.mutex());
      tuner.giveUp("weft_enter was given other numbers of keys and inputs than were described");
    }
    thread = &Thread::current();
    if (tuner.idle() || (!looked && thread->pass(tuner, *slot, inputs, call))) return;
    call = thread->enter(tuner, *slot, inputs, stack);
    if (call.ticket_) thread->frameOf(call.ticket_)->errorBefore = error;
  });
  return call.choice ? call : weft_call{asWrittenAt(*site)};
}

void weft_leave_(weft_word ticket) {
  if (trial::areOrdered) return trial::leaveRun();
  unseen([&] { Thread::current().leave(ticket, false); });
}

void weft_abandon(weft_call call) {
  if (weft_measured(call)) unseen([&] { Thread::current().abandon(call.ticket_); });
}

const weft_choice* weft_again_(weft_word ticket) {
  const weft_choice* original = nullptr;
  int error = errno;
  unseen([&] {
    original = Thread::current().leave(ticket, true);
    if (const Frame* frame = Thread::current().frameOf(ticket)) error = frame->errorBefore;
  });
  errno = error;
  return original;
}

int weft_checked_(weft_word ticket) {
  Thread* thread = Thread::existing();
  const Frame* frame = thread ? thread->frameOf(ticket) : nullptr;
  return frame && frame->plan.check;
}

void weft_check_(weft_word ticket, void* region, weft_size bytes) {
  withFrame(ticket, [&](Frame& frame) {
    if (!frame.plan.check || frame.secondRun) return;
    frame.check.add(region, bytes);
    if (frame.timed) frame.start();
  });
}

void weft_compare_as_(weft_word ticket, int type) {
  withFrame(ticket, [&](Frame& frame) {
    if (frame.plan.check && !frame.secondRun) frame.check.beginResult(type);
  });
}

void weft_compare_results_(weft_word ticket, long double given, long double exact) {
  withFrame(ticket, [&](Frame& frame) { frame.check.returned.add(given, exact); });
}

void weft_record_(weft_word ticket, int metric, double value) {
  if (trial::areOrdered) return trial::recordInRun(metric, value);
  withFrame(ticket, [&](Frame& frame) {
    // In a checked call the metrics are the candidate's, which ran first.
    if (frame.secondRun) return;
    if (metric < 0)
      frame.stop();
    else if (metric < std::ssize(frame.sample))
      frame.sample[metric] = value;
  });
}

void weft_guard_failed_(weft_lane* lane, weft_word ticket) {
  Thread* thread = Thread::existing();
  if (lane) static_cast<weft::runtime::Lane*>(lane)->guardFailures.fetch_add(1, std::memory_order_relaxed);
  if (!thread || insideRuntime) return;
  if (Frame* frame = ticket ? thread->frameOf(ticket) : nullptr)
    frame->guardFailed = true;
  else if (lane)
    thread->spoilRegion(static_cast<weft::runtime::Lane*>(lane)->tuner);
}

void weft_guard_failed_at(weft_site* site) {
  if (trial::isRun()) return trial::failGuardInRun();
  Tuner* tuner = site ? existingTuner(*site) : nullptr;
  if (Thread* thread = Thread::existing(); thread && !insideRuntime && (tuner || !site))
    thread->guardFailed(tuner);
  else if (tuner)
    tuner->strayGuardFailures.fetch_add(1, std::memory_order_relaxed);
}

void weft_discard(weft_call call) {
  withFrame(call.ticket_, [](Frame& frame) { frame.timed = false; });
}

void weft_drop(weft_call call, const char* reason) {
  withFrame(call.ticket_, [&](Frame& frame) {
    if (!frame.lane || !frame.plan.measures()) return;
    frame.timed = false;
    std::lock_guard lock(frame.tuner->mutex());
    frame.lane->scenario.drop(*frame.plan.candidate, reason);
  });
}

void weft_charge(weft_call call, double seconds) {
  withFrame(call.ticket_, [&](Frame& frame) {
    if (!frame.lane || !frame.plan.explores()) return;
    std::lock_guard lock(frame.tuner->mutex());
    frame.lane->scenario.charge(seconds);
  });
}

void weft_trigger(weft_site* site) {
  withTuner(site, [](Tuner& tuner) { tuner.trigger(); });
}

const weft_choice* weft_update(weft_site* site, const weft_input* inputs) {
  const weft_choice* choice = nullptr;
  withTuner(site, [&](Tuner& tuner) { choice = tuner.update(inputs); });
  return choice ? choice : asWrittenAt(*site);
}

weft_call weft_start(weft_site* site) {
  auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  weft_call call{};
  unseen([&] {
    Tuner& tuner = tunerOf(*site);
    if (!tuner.idle() && tuner.description().options.measureApart)
      call = Thread::current().startRegion(tuner, stack);
  });
  return call.choice ? call : weft_call{asWrittenAt(*site)};
}

int weft_set_state(weft_site* site, const char* state) {
  bool found = true;
  withTuner(site, [&](Tuner& tuner) { found = state && tuner.setState(state); });
  return found;
}

int weft_set_goal(weft_site* site, const char* goal, double value) {
  bool found = true;
  withTuner(site, [&](Tuner& tuner) { found = goal && tuner.setGoal(goal, value); });
  return found;
}

void weft_prepare(weft_site* site) {
  unseen([&] {
    tunerOf(*site);
    Thread::current();
    Usage::now();
  });
}

int weft_settled(weft_site* site) {
  bool settled = true;
  withTuner(site, [&](const Tuner& tuner) { settled = tuner.settled(); });
  return settled;
}

void weft_flush() { unseen(flushAll); }
