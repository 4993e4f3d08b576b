#pragma once

#include <weft/memo.h>

#include <array>
#include <atomic>
#include <string>

#include "memo/Table.h"

namespace weft::runtime {

class Memo;

/// One thread's counts. Only that thread writes them. It passes to a later thread, and is never freed.
struct alignas(64) MemoLane : weft_memo_lane {
  MemoLane(Memo& entered, const void* thread) : weft_memo_lane{}, memo(entered), owner(thread) {}

  Memo& memo;
  const void* owner;
  MemoLane* next = nullptr;
  std::atomic<std::uint64_t> lookups = 0, hits = 0, oversized = 0;
  /// Since the last review.
  struct Window {
    std::uint64_t lookups = 0, hits = 0, stores = 0;
    /// An estimate of the misses whose key had come before.
    std::uint64_t forgotten = 0;
  } window;
};

/// One memoized function: its tables, and whether and how large they pay. It is never destroyed.
///
/// Each thread has its latest lookups reviewed now and then. They pay if the hits, and those that a larger
/// table would have had, saved more than all of them cost. While they don't, only short bursts of calls are
/// looked up, which shows when arguments begin to repeat. No thread ever waits for another.
class Memo {
public:
  static constexpr std::uint64_t reviewEvery = 64;

  /// The one of that site, made now if this is its first call.
  static Memo& of(weft_memo& site);
  /// The JSON of each, as entries of the report's list of tuners.
  static std::string reports();

  explicit Memo(const weft_memo_shape& shape);

  MemoLane& laneFor(const void* thread);
  /// The table of at least that many entries, or for 0 the one in use. Null if there is no memory for it.
  MemoTable* table(std::uint64_t entries) {
    MemoTable* current = current_.load(std::memory_order_acquire);
    return current && (entries == 0 || entries == current->entries()) ? current : tableSlowly(entries);
  }
  void noteMiss(MemoLane& lane, std::uint64_t hash);
  void noteCost(double seconds);
  void review(MemoLane& lane);

  /// With a last word for the floating-point modes.
  const std::size_t keyWords;

private:
  static constexpr std::size_t sightingCount = 1 << 16;

  MemoTable* tableSlowly(std::uint64_t entries);
  double lookupSeconds() const;
  void decide(const MemoLane::Window& window);
  std::string report() const;

  const std::string name_;
  const std::size_t resultBytes_;
  const std::uint64_t least_, most_;
  const int flags_;
  Memo* next_ = nullptr;
  std::atomic<MemoLane*> lanes_ = nullptr;
  /// By the logarithm of their size.
  std::array<std::atomic<MemoTable*>, 64> tables_{};
  std::atomic<MemoTable*> current_ = nullptr;
  /// Tags of a sample of the keys that have missed.
  std::atomic<std::uint32_t>* sightings_;
  std::atomic<double> missSeconds_ = 0;
  std::atomic<bool> on_ = true, outOfMemory_ = false;
  std::atomic<std::uint64_t> switches_ = 0;

  /// Guards the rest.
  std::atomic_flag deciding_;
  /// Shares of the latest lookups.
  double hitShare_ = 0, forgottenShare_ = 0;
  std::uint64_t fruitless_ = 0, stores_ = 0;
};

}  // namespace weft::runtime
