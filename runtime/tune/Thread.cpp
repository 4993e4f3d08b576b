#include "tune/Thread.h"

#include <pthread.h>
#include <algorithm>
#include <utility>

#include "trace/TuningConcepts.h"

namespace weft::runtime {

constinit thread_local bool insideRuntime = false;

namespace {

constinit thread_local Thread* thisThread = nullptr;

/// Two sites in one function can see the stack this far apart, where arguments were pushed between them.
constexpr std::uintptr_t stackSlack = 256;

struct Pool {
  std::mutex mutex;
  std::vector<Thread*> spare;
  weft_word made = 0;
  pthread_key_t key{};
};

Pool& pool() {
  static Pool* only = [] {
    auto* made = new Pool;
    // A later destructor of the ended thread may still pass through one of its lanes. That is safe: a lane
    // keeps its scenario, so at worst a call goes uncounted.
    pthread_key_create(&made->key, [](void* ended) {
      std::lock_guard lock(pool().mutex);
      pool().spare.push_back(static_cast<Thread*>(ended));
      thisThread = nullptr;
    });
    return made;
  }();
  return *only;
}

std::uint64_t laneHash(const Tuner& tuner, Inputs inputs) {
  return hashOf(inputs.first(tuner.description().keyCount)) ^ reinterpret_cast<std::uintptr_t>(&tuner);
}

const weft_choice* matching(const weft_choice* choice, const Lane& lane, Inputs inputs) {
  return weft_match_(choice, inputs.data(), lane.tuner.description().keyCount, inputs.size());
}

}  // namespace

Thread* Thread::existing() { return thisThread; }

std::mutex& Thread::poolMutex() { return pool().mutex; }

Thread& Thread::current() {
  if (thisThread) return *thisThread;
  {
    std::lock_guard lock(pool().mutex);
    if (pool().spare.empty()) {
      thisThread = new Thread;
      // Tickets differ between threads, so a coroutine that ends on another finds no frame there.
      thisThread->nextTicket_ = ++pool().made << 44;
      pool().spare.reserve(pool().made);
    } else {
      thisThread = pool().spare.back();
      pool().spare.pop_back();
    }
  }
  pthread_setspecific(pool().key, thisThread);
  thisThread->abandonFrom(0);
  return *thisThread;
}

Lane* Thread::laneOf(Tuner& tuner, Inputs inputs, std::uint64_t hash) const {
  auto found = lanes_.find(hash);
  if (found == lanes_.end()) return nullptr;
  Lane* lane = found->second;
  return &lane->tuner == &tuner && sameInputs(inputs.first(tuner.description().keyCount), lane->key_)
             ? lane
             : nullptr;
}

bool Thread::seenOftenEnough(const Tuner& tuner, std::uint64_t hash) {
  std::uint32_t wanted = tuner.admissionCount();
  if (wanted == 1 || sightings_.empty()) return true;
  Sighting& sighting = sightings_[hash % sightings_.size()];
  auto tag = static_cast<std::uint32_t>(hash >> 32);
  if (sighting.tag != tag && sighting.count > 1) {
    sighting.count /= 2;
    return false;
  }
  sighting = {tag, sighting.tag == tag ? sighting.count + 1 : 1};
  // A full tuner is still asked now and then, since another thread may have given this key a scenario.
  if (sighting.count < std::min(wanted, 1U << 16)) return false;
  sighting = {};
  return true;
}

void Thread::settleIn(weft_slot& slot, Inputs keys, Lane& lane) {
  latest_ = &lane;
  weft_lane** home = weft_home_(&slot, keys.data(), keys.size());
  if (*home == &lane) return;
  // Scenarios that keep taking each other's place get a new hash, until there is one that parts them.
  if (slot.mix_ == 0 || (*home && ++conflicts_ % 32 == 0)) {
    slot = {.mix_ = slot.mix_ == 0 ? 0x9e3779b97f4a7c15 : random_.next() | 1};
    home = weft_home_(&slot, keys.data(), keys.size());
  }
  *home = &lane;
}

bool Thread::pass(Tuner& tuner, weft_slot& slot, Inputs inputs, weft_call& call) {
  int keys = tuner.description().keyCount;
  bool huge = hasHugeArray(inputs.first(keys));
  std::uint64_t hash = huge ? 0 : laneHash(tuner, inputs);
  if (Lane* lane = huge ? nullptr : laneOf(tuner, inputs, hash)) {
    settleIn(slot, inputs.first(keys), *lane);
    return weft_pass_(lane, inputs.data(), keys, inputs.size(), &call);
  }
  admitted_ = !huge && seenOftenEnough(tuner, hash);
  if (admitted_ || tuner.choosesByInputs()) return false;
  tuner.untunedCalls.fetch_add(1, std::memory_order_relaxed);
  call = {tuner.asWritten()};
  return true;
}

weft_call Thread::enter(Tuner& tuner, weft_slot& slot, Inputs inputs, std::uintptr_t stack) {
  stack = abandonDeeperThan(tuner, stack);
  Inputs keys = inputs.first(tuner.description().keyCount);
  std::uint64_t hash = hasHugeArray(keys) ? 0 : laneHash(tuner, inputs);
  Lane* lane = laneOf(tuner, inputs, hash);
  if (!lane) {
    if (tuner.admissionCount() > 1) sightings_.resize(4096);
    std::lock_guard lock(tuner.mutex());
    tuner.tick(tuner.readClock());
    Scenario* scenario = admitted_ && !lanes_.contains(hash) ? tuner.scenarioFor(inputs) : nullptr;
    if (!scenario) {
      tuner.untunedCalls.fetch_add(1, std::memory_order_relaxed);
      return {tuner.untunedChoice(inputs)};
    }
    lane = lanes_[hash] = &scenario->addLane(tuner);
    settleIn(slot, keys, *lane);
  }
  if (std::optional<weft_call> nested = enterAgain(*lane, inputs, stack)) return *nested;
  if (weft_word credit = lane->credit.load(std::memory_order_relaxed);
      credit > 0 && frames_.size() < deepest) {
    if (const weft_choice* choice = matching(lane->choice(), *lane, inputs)) {
      lane->credit.compare_exchange_strong(credit, credit - 1, std::memory_order_relaxed);
      lane->countCall();
      return {choice, lane, push(tuner, lane, {.choice = choice}, stack).ticket};
    }
  }
  return decide(*lane, inputs, stack);
}

/// A call from inside an open call of the same scenario is part of that one, and runs what it runs.
std::optional<weft_call> Thread::enterAgain(Lane& lane, Inputs inputs, std::uintptr_t stack) {
  auto frame = std::ranges::find(frames_, &lane, &Frame::lane);
  if (frame == frames_.end()) return std::nullopt;
  // After a longjmp the site may be called from no deeper than before, or from deeper for ever after.
  bool gone = stack >= frame->stack && !lane.patient;
  if (!gone && !lane.patient && frame->nestedLease >= 4) {
    double now = lane.tuner.readClock();
    if (std::isnan(frame->nestedSince)) frame->nestedSince = now;
    gone = now - frame->nestedSince > 1 + 100 * frame->expected;
  }
  if (gone) {
    abandonFrom(frame - frames_.begin());
    return std::nullopt;
  }
  lane.recursive = true;
  const weft_choice* choice = frame->plan.check ? nullptr : matching(frame->plan.choice, lane, inputs);
  if (!choice) choice = lane.original;
  lane.countCall();
  frame->nestedLease = std::min<weft_word>(4 * frame->nestedLease + 1, 4096);
  if (!frame->timed || choice == frame->plan.choice || frame->plan.check) {
    if (frame->timed) lane.setChoice(choice);
    lane.setLease(frame->nestedLease);
  }
  return weft_call{choice, &lane};
}

weft_call Thread::decide(Lane& lane, Inputs inputs, std::uintptr_t stack) {
  Tuner& tuner = lane.tuner;
  // A call doesn't wait for another thread's search or save, unless all threads must agree on the choice.
  std::unique_lock lock(tuner.mutex(), std::defer_lock);
  bool mustAgree =
      tuner.description().options.holdsChoices() || tuner.description().options.keepsInStep || !lane.choice();
  if (mustAgree && frames_.size() < deepest) lock.lock();
  if (!lock && (frames_.size() >= deepest || !lock.try_lock())) {
    const weft_choice* choice = lane.safe ? matching(lane.safe, lane, inputs) : nullptr;
    lane.countCall();
    ++lane.accounted;
    return {choice ? choice : lane.original, &lane};
  }
  double began = tuner.readClock();
  tuner.tick(began);
  Plan plan = tuner.plan(lane, inputs);
  if (!plan.measures() && !plan.check && !lane.recursive) return {plan.choice, &lane};
  Frame& frame = push(tuner, &lane, plan, stack);
  frame.expected = plan.candidate->time();
  frame.cold = plan.explores() && !plan.candidate->sampledInThisRun && !plan.candidate->warmth.isBrief();
  lock.unlock();
  if (plan.explores()) frame.trialScope = trace::beginTrial();
  if (plan.measures()) frame.start();
  if (plan.measures() && frames_.size() > 1) frames_.end()[-2].stolen += frame.startedAt - began;
  return {plan.choice, &lane, frame.ticket};
}

weft_call Thread::startRegion(Tuner& tuner, std::uintptr_t stack) {
  stack = abandonDeeperThan(tuner, stack);
  auto open =
      std::ranges::find_if(frames_, [&](const Frame& frame) { return frame.tuner == &tuner && !frame.lane; });
  if (open != frames_.end() && (stack >= open->stack || tuner.readClock() - open->startedAt > 60))
    abandonFrom(open - frames_.begin());
  else if (open != frames_.end() || frames_.size() >= deepest)
    return {tuner.asWritten()};
  std::unique_lock lock(tuner.mutex());
  tuner.tick(tuner.readClock());
  std::uint64_t mark = tuner.beginRegion();
  // As the update point, it gives the knobs' values to the code that runs before the site does.
  const Description& description = tuner.description();
  bool setsKnobs = !description.options.updateApart && !description.knobs.empty();
  const weft_choice* choice = setsKnobs ? tuner.heldChoice(nullptr) : tuner.asWritten();
  lock.unlock();
  Frame& frame = push(tuner, nullptr, {}, stack);
  frame.mark = mark;
  frame.start();
  return {choice, nullptr, frame.ticket};
}

Frame& Thread::push(Tuner& tuner, Lane* lane, const Plan& plan, std::uintptr_t stack) {
  return frames_.emplace_back(Frame{++nextTicket_, &tuner, lane, plan, stack, lane ? lane->calls() : 0});
}

Frame* Thread::frameOf(weft_word ticket) {
  for (size_t at = frames_.size(); at-- > 0;)
    if (frames_[at].ticket == ticket) return &frames_[at];
  return nullptr;
}

std::uintptr_t Thread::abandonDeeperThan(const Tuner& tuner, std::uintptr_t stack) {
  size_t depth = frames_.size();
  // A virtual machine's frames change their size as it compiles them, so its stack tells nothing. A call that
  // meets an open one is inside it if every call is ended, and else is taken to follow it.
  if (tuner.description().compilerActivity) return tuner.description().endsEveryCall ? deepest - depth : 0;
  while (depth > 0 && frames_[depth - 1].stack + stackSlack < stack) --depth;
  abandonFrom(depth);
  return stack;
}

void Thread::abandon(weft_word ticket) {
  if (const Frame* frame = frameOf(ticket)) abandonFrom(frame - frames_.data());
}

void Thread::abandonFrom(size_t depth) {
  for (; frames_.size() > depth; frames_.pop_back()) {
    Frame& frame = frames_.back();
    abandoned_ = {frame.ticket, frame.lane};
    bool unchecked = frame.plan.check && !std::exchange(frame.secondRun, false);
    conclude(frame, {.failure = "its calls don't return"});
    if (!unchecked) continue;
    if (parked_.size() == mostParked) parked_.erase(parked_.begin());
    parked_.push_back(std::move(frame));
  }
}

void Thread::conclude(Frame& frame, const Outcome& outcome) {
  trace::endTrial(frame.trialScope);
  Lane* lane = frame.lane;
  if (lane && lane->calls() != frame.mark) {
    lane->accounted += lane->calls() - frame.mark;
    lane->setLease(0);
  }
  if (lane && !frame.plan.measures() && !frame.plan.check) return;
  Tuner& tuner = *frame.tuner;
  std::lock_guard lock(tuner.mutex());
  if (frame.stopped) tuner.tick(frame.stoppedAt);
  if (!lane) {
    Scenario* measured = tuner.endRegion(frame.mark, outcome);
    if (measured && frame.outdated) measured->restart();
    return;
  }

  Scenario& scenario = lane->scenario;
  const Candidate& before = scenario.best();
  // A failed guard ran the original, so it shows nothing of the candidate's result.
  if (const Options& options = tuner.description().options; options.errorMetric >= 0) {
    if (frame.secondRun) scenario.audited(*frame.plan.candidate, frame.check.error(options.errorNorm));
    if (frame.timed) frame.sample[options.errorMetric] = frame.plan.candidate->accuracy.latest;
  } else if (frame.secondRun && !(frame.guardFailed && frame.check.same())) {
    scenario.checked(*frame.plan.candidate, frame.check.same());
  }
  scenario.finish(lane, frame.plan, outcome);
  if (frame.outdated && !scenario.settled()) scenario.restart();
  if (frames_.size() < 2 || !frame.stopped) return;
  // The calls around this one are to be judged as if it had run its best.
  Frame& outer = frames_.end()[-2];
  const Candidate& best = scenario.best();
  outer.stolen += frame.stolen + tuner.readClock() - frame.stoppedAt;
  if (frame.plan.explores() && !outcome.sample.empty() && best.sampleCount() > 0 &&
      &best != frame.plan.candidate)
    outer.stolen += outcome.sample[0] - best.time();
  outer.outdated |=
      frame.outdated || (&best != &before && std::abs(before.time() - best.time()) > 0.1 * before.time());
}

const weft_choice* Thread::leave(weft_word ticket, bool mayRepeat) {
  Frame* frame = frameOf(ticket);
  if (!frame) {
    if (ticket == abandoned_.ticket && abandoned_.lane)
      abandoned_.lane->patient = abandoned_.lane->recursive = true;
    auto parked = std::ranges::find(parked_, ticket, &Frame::ticket);
    if (parked == parked_.end() || !mayRepeat) return nullptr;
    const weft_choice* original = parked->lane->original;
    parked->check.rewind();
    parked_.erase(parked);
    return original;
  }
  frame->stop();
  abandonFrom(frame - frames_.data() + 1);
  if (frame->plan.check && !frame->secondRun && mayRepeat) {
    frame->secondRun = true;
    frame->check.rewind();
    return frame->lane->original;
  }
  if (frame->plan.check && !frame->secondRun) {
    std::lock_guard lock(frame->tuner->mutex());
    frame->tuner->giveUp("it checks results, but its calls end with weft_leave, not weft_again");
  }
  conclude(*frame, frame->outcome());
  frames_.pop_back();
  return nullptr;
}

void Thread::spoilRegion(const Tuner& tuner) {
  for (Frame& frame : frames_) frame.guardFailed |= frame.tuner == &tuner && !frame.lane;
}

void Thread::guardFailed(Tuner* tuner) {
  for (size_t at = frames_.size(); at-- > 0;) {
    Frame& frame = frames_[at];
    if (tuner && frame.tuner != tuner) continue;
    frame.guardFailed = true;
    if (!frame.lane) break;
    frame.lane->guardFailures.fetch_add(1, std::memory_order_relaxed);
    return;
  }
  if (latest_ && (!tuner || &latest_->tuner == tuner))
    latest_->guardFailures.fetch_add(1, std::memory_order_relaxed);
  else if (tuner)
    tuner->strayGuardFailures.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace weft::runtime
