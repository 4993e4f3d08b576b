#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::runtime {

/// A hash table of fixed size that threads read and write with no lock.
///
/// A key may lie in any of four neighbouring entries, and where all are taken it replaces one. Each entry has
/// a version, odd while it is being written: a reader that sees it change has missed, and a writer that finds
/// it odd stores nothing. A table is never freed, since a thread may still be reading it.
class MemoTable {
public:
  using Key = std::span<const std::uint64_t>;

  /// `entries` is a power of two. Throws std::bad_alloc.
  MemoTable(std::size_t entries, std::size_t keyWords, std::size_t resultBytes);

  static std::uint64_t hashOf(Key key);
  /// `result` may be overwritten even on a miss. `effects` is a word that was stored with it.
  bool find(std::uint64_t hash, Key key, void* result, std::uint64_t& effects) const;
  void store(std::uint64_t hash, Key key, const void* result, std::uint64_t effects);
  /// Takes over what a table of the same function holds.
  void copyFrom(const MemoTable& other);

  std::size_t entries() const { return entries_; }

private:
  using Word = std::atomic<std::uint64_t>;

  Word* entryAt(std::uint64_t place) const { return words_ + (place & (entries_ - 1)) * entryWords_; }
  void readResult(const Word* entry, void* result) const;

  std::size_t entries_, keyWords_, resultBytes_;
  /// The version, the effects, the key and the result.
  std::size_t entryWords_;
  Word* words_;
};

}  // namespace weft::runtime
