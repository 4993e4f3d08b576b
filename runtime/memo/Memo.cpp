#include "memo/Memo.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

#include "tune/Intrusion.h"
#include "tune/Json.h"
#include "tune/Random.h"
#include "tune/Settings.h"

namespace weft::runtime {
namespace {

/// One key in so many is tagged when it misses.
constexpr std::uint64_t sightingRate = 16;
/// How many lookups in a row must fail to pay before it is switched off.
constexpr std::uint64_t memoPatience = 2048;
constexpr std::uint64_t mostMemoEntries = std::uint64_t{1} << 32;
/// The share of the function's time that the bursts may cost while it is off.
constexpr double burstShare = 0.005;

std::atomic<Memo*> firstMemo = nullptr;

template <class Node>
void pushFront(std::atomic<Node*>& first, Node* node, Node*& link) {
  link = first.load();
  while (!first.compare_exchange_weak(link, node)) continue;
}

std::uint64_t memoSize(std::uint64_t entries) {
  return std::bit_ceil(std::clamp<std::uint64_t>(entries, 1, mostMemoEntries));
}

}  // namespace

Memo::Memo(const weft_memo_shape& shape)
    : keyWords((shape.key_bytes + 7) / 8 + 1),
      name_(shape.name),
      resultBytes_(shape.result_bytes),
      least_(memoSize(shape.least_entries)),
      most_(memoSize(shape.most_entries)),
      flags_(shape.flags),
      sightings_(static_cast<std::atomic<std::uint32_t>*>(std::calloc(sightingCount, sizeof *sightings_))) {
  if (!sightings_) throw std::bad_alloc();
}

Memo& Memo::of(weft_memo& site) {
  void* known = __atomic_load_n(&site.state_, __ATOMIC_ACQUIRE);
  if (known) return *static_cast<Memo*>(known);
  auto made = std::make_unique<Memo>(*site.shape);
  if (!__atomic_compare_exchange_n(&site.state_, &known, made.get(), false, __ATOMIC_ACQ_REL,
                                   __ATOMIC_ACQUIRE)) {
    std::free(made->sightings_);
    return *static_cast<Memo*>(known);
  }
  pushFront(firstMemo, made.get(), made->next_);
  return *made.release();
}

MemoLane& Memo::laneFor(const void* thread) {
  for (MemoLane* lane = lanes_.load(); lane; lane = lane->next)
    if (lane->owner == thread) return *lane;
  auto* lane = new MemoLane(*this, thread);
  if (settings().mode == Mode::Off) lane->resume_at_ = UINT64_MAX;
  pushFront(lanes_, lane, lane->next);
  return *lane;
}

MemoTable* Memo::tableSlowly(std::uint64_t entries) {
  std::uint64_t size = entries == 0 ? least_ : memoSize(entries);
  std::atomic<MemoTable*>& place = tables_[std::countr_zero(size)];
  if (!place.load() && !outOfMemory_.load() && !deciding_.test_and_set()) {
    Intrusion intrusion;
    try {
      if (!place.load()) place = new MemoTable(size, keyWords, resultBytes_);
    } catch (const std::bad_alloc&) {
      outOfMemory_ = true;
    }
    deciding_.clear();
  }
  MemoTable* table = place.load();
  if (table && table != current_.load()) current_ = table;
  return table;
}

void Memo::noteMiss(MemoLane& lane, std::uint64_t hash) {
  // The table's place comes from the low bits.
  if ((hash >> 60) % sightingRate != 0) return;
  std::atomic<std::uint32_t>& sighting = sightings_[(hash >> 44) % sightingCount];
  auto tag = static_cast<std::uint32_t>(hash) | 1;
  if (sighting.load(std::memory_order_relaxed) == tag)
    lane.window.forgotten += sightingRate;
  else
    sighting.store(tag, std::memory_order_relaxed);
}

void Memo::noteCost(double seconds) {
  double known = missSeconds_.load(std::memory_order_relaxed);
  // A call that was preempted must not make the function look dear.
  missSeconds_.store(known == 0 ? seconds : known + (std::min(seconds, 4 * known + 1e-7) - known) / 4,
                     std::memory_order_relaxed);
}

double Memo::lookupSeconds() const {
  const MemoTable* table = current_.load();
  const size_t entryWords = keyWords + resultBytes_ / 8 + 2;
  const auto words = static_cast<double>(entryWords);
  bool exceedsCache = table && static_cast<double>(table->entries()) * words * 8 > 2e6;
  return 15e-9 + 2e-9 * words + (exceedsCache ? 60e-9 : 0);
}

void Memo::decide(const MemoLane::Window& window) {
  auto follow = [&](double& share, std::uint64_t count) {
    share += (static_cast<double>(count) / static_cast<double>(window.lookups) - share) / 8;
  };
  follow(hitShare_, window.hits);
  follow(forgottenShare_, window.forgotten);
  stores_ += window.stores;
  MemoTable* table = current_.load();
  bool canGrow = table && table->entries() < most_ && least_ < most_ && !outOfMemory_;
  double saving = missSeconds_.load(), cost = lookupSeconds();
  if (flags_ & WEFT_MEMO_RECURSIVE) saving = std::max(saving, 20 * cost);
  // A miss costs a store too. Below a few hits in a thousand, the memory isn't worth it.
  double promise = std::min(hitShare_ + (canGrow ? forgottenShare_ : 0), 1.0);
  double margin = promise > 0.004 ? promise * saving / (cost * (3 - 2 * promise)) : 0;
  fruitless_ = margin > 1 ? 0 : fruitless_ + window.lookups;
  bool on = flags_ & WEFT_MEMO_ALWAYS || (on_ ? fruitless_ < memoPatience : margin > 1.25);
  switches_ += on_.exchange(on) != on;

  if (!on || !canGrow || stores_ < table->entries() / 2 || forgottenShare_ * saving < cost) return;
  try {
    auto* larger = new MemoTable(std::min(4 * table->entries(), most_), keyWords, resultBytes_);
    tables_[std::countr_zero(larger->entries())] = larger;
    larger->copyFrom(*table);
    current_ = larger;
  } catch (const std::bad_alloc&) {
    outOfMemory_ = true;
  }
  stores_ = 0;
}

void Memo::review(MemoLane& lane) {
  Intrusion intrusion;
  MemoLane::Window window = std::exchange(lane.window, {});
  if (!deciding_.test_and_set()) {
    decide(window);
    deciding_.clear();
  }
  if (on_) return;
  double pause = std::clamp(3 * lookupSeconds() / (burstShare * missSeconds_.load() + 1e-12), 4.0, 512.0);
  std::uint64_t calls = __atomic_load_n(&lane.calls_, __ATOMIC_RELAXED);
  // Of uneven length, so that the bursts don't fall in step with the program.
  auto longest = static_cast<std::uint64_t>(2 * pause * reviewEvery);
  __atomic_store_n(&lane.resume_at_, calls + Random(calls).below(longest), __ATOMIC_RELAXED);
}

std::string Memo::report() const {
  std::uint64_t calls = 0, lookups = 0, hits = 0, oversized = 0;
  for (const MemoLane* lane = lanes_.load(); lane; lane = lane->next) {
    calls += __atomic_load_n(&lane->calls_, __ATOMIC_RELAXED);
    lookups += lane->lookups;
    hits += lane->hits;
    oversized += lane->oversized;
  }
  const MemoTable* table = current_.load();
  bool on = on_ && table;
  Json memo = {{"on", on},
               {"entries", table ? table->entries() : 0},
               {"lookups", lookups},
               {"hits", hits},
               {"hit_rate", lookups ? static_cast<double>(hits) / static_cast<double>(lookups) : 0},
               {"oversized_keys", oversized},
               {"switches", switches_.load()}};
  Json best = {{"version", on ? "memoized" : "original"},
               {"knobs", on ? Json{{"size", table->entries()}} : Json::object()}};
  Json scenario = {
      {"key", Json::array()}, {"state", "settled"}, {"calls", calls}, {"trials", 0}, {"best", best}};
  Json notes = outOfMemory_ ? Json::array({"there was no memory for a table"}) : Json::array();
  return textOf({{"name", name_}, {"memo", memo}, {"notes", notes}, {"scenarios", Json::array({scenario})}});
}

std::string Memo::reports() {
  std::string text;
  for (const Memo* memo = firstMemo.load(); memo; memo = memo->next_)
    text.insert(0, memo->report() + (text.empty() ? "" : ",\n"));
  return text;
}

}  // namespace weft::runtime
