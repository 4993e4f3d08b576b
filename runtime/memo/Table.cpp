#include "memo/Table.h"

#include <sys/mman.h>
#include <algorithm>
#include <cstring>
#include <new>
#include <vector>

namespace weft::runtime {
namespace {

constexpr std::uint64_t memoWays = 4;
constexpr std::size_t memoHeaderWords = 2, wordBytes = sizeof(std::uint64_t);

}  // namespace

MemoTable::MemoTable(std::size_t entries, std::size_t keyWords, std::size_t resultBytes)
    : entries_(entries),
      keyWords_(keyWords),
      resultBytes_(resultBytes),
      entryWords_(memoHeaderWords + keyWords + (resultBytes + wordBytes - 1) / wordBytes) {
  // Pages that no key has reached take no memory.
  void* memory = mmap(nullptr, entries * entryWords_ * wordBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  words_ = static_cast<Word*>(memory);
}

std::uint64_t MemoTable::hashOf(Key key) {
  auto fold = [](std::uint64_t value) {
    __uint128_t product = static_cast<__uint128_t>(value) * 0x9e3779b97f4a7c15;
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  };
  std::uint64_t hash = 0x243f6a8885a308d3;
  for (std::uint64_t word : key) hash = fold(hash ^ word);
  return fold(hash);
}

void MemoTable::readResult(const Word* entry, void* result) const {
  const Word* stored = entry + memoHeaderWords + keyWords_;
  for (std::size_t at = 0; at < resultBytes_; at += wordBytes) {
    std::uint64_t word = stored[at / wordBytes].load(std::memory_order_acquire);
    if (resultBytes_ - at >= wordBytes)
      std::memcpy(static_cast<char*>(result) + at, &word, wordBytes);
    else
      std::memcpy(static_cast<char*>(result) + at, &word, resultBytes_ - at);
  }
}

bool MemoTable::find(std::uint64_t hash, Key key, void* result, std::uint64_t& effects) const {
  for (std::uint64_t way = 0; way < memoWays; ++way) {
    const Word* entry = entryAt(hash ^ way);
    std::uint64_t version = entry[0].load(std::memory_order_acquire);
    if (version == 0) return false;
    auto same = [](std::uint64_t word, const Word& stored) {
      return word == stored.load(std::memory_order_acquire);
    };
    if (version % 2 == 1 || !std::equal(key.begin(), key.end(), entry + memoHeaderWords, same)) continue;
    effects = entry[1].load(std::memory_order_acquire);
    readResult(entry, result);
    return entry[0].load(std::memory_order_relaxed) == version;
  }
  return false;
}

void MemoTable::store(std::uint64_t hash, Key key, const void* result, std::uint64_t effects) {
  // The entry that has been written least often, so that they take turns.
  Word* entry = nullptr;
  std::uint64_t version = UINT64_MAX;
  for (std::uint64_t way = 0; way < memoWays && version > 0; ++way) {
    std::uint64_t found = entryAt(hash ^ way)->load(std::memory_order_relaxed);
    if (found % 2 == 1 || found >= version) continue;
    entry = entryAt(hash ^ way);
    version = found;
  }
  if (!entry || !entry->compare_exchange_strong(version, version + 1, std::memory_order_acquire)) return;
  Word* next = entry + 1;
  (next++)->store(effects, std::memory_order_release);
  for (std::uint64_t word : key) (next++)->store(word, std::memory_order_release);
  for (std::size_t at = 0; at < resultBytes_; at += wordBytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(result) + at, std::min(wordBytes, resultBytes_ - at));
    (next++)->store(word, std::memory_order_release);
  }
  entry->store(version + 2, std::memory_order_release);
}

void MemoTable::copyFrom(const MemoTable& other) {
  std::vector<std::uint64_t> words(entryWords_);
  for (std::size_t place = 0; place < other.entries_; ++place) {
    const Word* entry = other.entryAt(place);
    for (std::size_t at = 0; at < entryWords_; ++at) words[at] = entry[at].load(std::memory_order_acquire);
    if (words[0] == 0 || words[0] % 2 == 1 || entry[0].load(std::memory_order_relaxed) != words[0]) continue;
    Key key(&words[memoHeaderWords], keyWords_);
    store(hashOf(key), key, key.data() + keyWords_, words[1]);
  }
}

}  // namespace weft::runtime
