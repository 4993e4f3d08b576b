// The C API of memoization. A hit leaves errno and the floating-point flags as the computation did.
#include <pthread.h>
#include <algorithm>
#include <cerrno>
#include <cfenv>
#include <exception>
#include <utility>

#include "memo/Memo.h"
#include "tune/Intrusion.h"
#include "tune/Thread.h"

namespace weft::runtime {
namespace {

/// All but FE_INEXACT, which is nearly always set and would have to be cleared for every miss.
constexpr int keptFlags = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW;

/// The rounding, flushing and trapping that a result may depend on.
std::uint64_t floatingModes() {
#if defined(__x86_64__)
  return __builtin_ia32_stmxcsr() & ~0x3fU;
#else
  return std::fegetround();
#endif
}

/// Only the lane's own thread adds to it.
std::uint64_t countOne(std::atomic<std::uint64_t>& count) {
  std::uint64_t before = count.load(std::memory_order_relaxed);
  count.store(before + 1, std::memory_order_relaxed);
  return before;
}

void openMiss(weft_memo_call& call, MemoLane& lane) {
  lane.memo.noteMiss(lane, call.hash_);
  call.open_ = &lane;
  call.began_ = 0;
  std::uint64_t misses =
      lane.lookups.load(std::memory_order_relaxed) - lane.hits.load(std::memory_order_relaxed);
  if (misses <= 16 || misses % 16 == 0) {
    Intrusion intrusion;
    call.began_ = systemSeconds();
  }
  call.errno_ = std::exchange(errno, 0);
  call.raised_ = std::fetestexcept(keptFlags);
  if (call.raised_) std::feclearexcept(call.raised_);
}

void findDeepStack(weft_memo_lane& lane) {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
  }
  lane.deep_stack_ = reinterpret_cast<std::uintptr_t>(lowest);
  lane.deep_bytes_ = bytes / 2;
}

void raiseFlags(int flags) {
  if (int missing = flags ? flags & ~std::fetestexcept(flags) : 0) std::feraiseexcept(missing);
}

}  // namespace
}  // namespace weft::runtime

using namespace weft::runtime;

weft_memo_lane* weft_memo_lane_(weft_memo* memo) {
  if (std::exchange(insideRuntime, true)) return nullptr;
  Intrusion intrusion;
  MemoLane* lane = nullptr;
  try {
    lane = &Memo::of(*memo).laneFor(&Thread::current());
    if (memo->shape->flags & WEFT_MEMO_RECURSIVE) findDeepStack(*lane);
  } catch (const std::exception&) {
    lane = nullptr;
  }
  insideRuntime = false;
  return lane;
}

int weft_memo_find(weft_memo_call* call, weft_memo_lane* given, void* result, weft_word entries) {
  auto& lane = *static_cast<MemoLane*>(given);
  Memo& memo = lane.memo;
  if (lane.window.lookups >= Memo::reviewEvery) memo.review(lane);
  ++lane.window.lookups;
  countOne(lane.lookups);
  if (call->used_ > call->room_) {
    countOne(lane.oversized);
    return 0;
  }
  MemoTable* table = memo.table(entries);
  if (!table) return 0;
  call->key_[memo.keyWords - 1] = floatingModes();
  MemoTable::Key key(call->key_, memo.keyWords);
  call->table_ = table;
  call->hash_ = MemoTable::hashOf(key);
  std::uint64_t effects = 0;
  if (!table->find(call->hash_, key, result, effects)) {
    openMiss(*call, lane);
    return 0;
  }
  ++lane.window.hits;
  countOne(lane.hits);
  raiseFlags(static_cast<int>(effects >> 32));
  if (auto error = static_cast<int>(effects)) errno = error;
  return 1;
}

void weft_memo_store(weft_memo_call* call, const void* result) {
  if (!call->open_) return;
  auto& lane = *static_cast<MemoLane*>(call->open_);
  auto effects =
      static_cast<std::uint64_t>(std::fetestexcept(keptFlags)) << 32 | static_cast<unsigned>(errno);
  if (call->began_ != 0) {
    Intrusion intrusion;
    lane.memo.noteCost(std::max(systemSeconds() - call->began_ - clockOverhead(), 1e-9));
  }
  static_cast<MemoTable*>(call->table_)
      ->store(call->hash_, {call->key_, lane.memo.keyWords}, result, effects);
  ++lane.window.stores;
  weft_memo_close_(call);
}

void weft_memo_close_(weft_memo_call* call) {
  call->open_ = nullptr;
  raiseFlags(call->raised_);
  if (errno == 0) errno = call->errno_;
}
