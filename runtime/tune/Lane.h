#pragma once

#include <atomic>

#include "tune/Candidate.h"

namespace weft::runtime {

class Scenario;

/// One thread's way into one scenario. The inline path of tune.h runs its choice while the lease lasts.
/// Other threads may end the lease and read the counts; the rest belongs to its thread. It is never freed.
struct alignas(64) Lane : weft_lane {
  Lane(Tuner& owner, Scenario& entered, const weft_input* key, const weft_choice* asWritten)
      : weft_lane{.key_ = key}, tuner(owner), scenario(entered), original(asWritten) {}

  weft_word calls() const { return __atomic_load_n(&calls_, __ATOMIC_RELAXED); }
  void countCall() { __atomic_store_n(&calls_, calls() + 1, __ATOMIC_RELAXED); }
  const weft_choice* choice() const { return __atomic_load_n(&choice_, __ATOMIC_ACQUIRE); }
  void setChoice(const weft_choice* choice) { __atomic_store_n(&choice_, choice, __ATOMIC_RELEASE); }
  void setLease(weft_word count) { __atomic_store_n(&limit_, calls() + count, __ATOMIC_RELAXED); }

  /// In a recursive scenario a lease could end at any depth, so outermost calls get credit instead.
  void grant(const weft_choice* choice, weft_word count) {
    setChoice(choice);
    setLease(recursive ? 0 : count);
    credit.store(recursive ? count : 0, std::memory_order_relaxed);
  }

  void revoke() {
    __atomic_store_n(&limit_, 0, __ATOMIC_RELAXED);
    credit.store(0, std::memory_order_relaxed);
  }

  Tuner& tuner;
  Scenario& scenario;
  const weft_choice* original;
  /// The best that the thread knows of, for a call that can't ask.
  const weft_choice* safe = nullptr;
  /// What the lease runs.
  Candidate* running = nullptr;
  /// How many of the calls have been paid for, or were made from inside another.
  weft_word accounted = 0;
  double visitedAt = 0;
  /// Its count of calls at its latest audit.
  weft_word auditedAt = 0;
  weft_word lastLease = 0;
  std::atomic<weft_word> credit = 0, guardFailures = 0;
  bool recursive = false;
  /// One of its calls was once taken for abandoned and then returned.
  bool patient = false;
};

}  // namespace weft::runtime
