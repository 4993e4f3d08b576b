#pragma once

#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft::runtime::trial {

/// Zeroed memory that forks share, outside the program's heap. It costs only what is touched.
/// Empty if there is none to be had.
template <class Element>
std::span<Element> sharedArray(size_t count) {
  void* start = mmap(nullptr, (count + 1) * sizeof(Element), PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? std::span<Element>() : std::span(static_cast<Element*>(start), count);
}

/// Finds the words that the original code changes, and tells whether a candidate leaves the same in them.
///
/// Each run is a fork of one process that stands still at the site's entry. So nothing need be known of what
/// the site writes: the original's fork hands over the pages that no longer have their hashes, and these are
/// compared with the standing process, word by word. Only those words are looked at in a candidate's fork,
/// which may have used other scratch memory. After the constructor, nothing here touches the heap.
class WrittenMemory {
public:
  /// The stack counts from `callersFrames` up. The variables of libraries, malloc's among them, don't,
  /// nor does `ownArray`, which came from sharedArray.
  WrittenMemory(std::uintptr_t callersFrames, const void* ownArray);

  /// In the standing process, first. Also makes shared mappings its own, so that no fork writes a file.
  /// False if there isn't the memory.
  bool takeHashes();
  /// In the original's fork, after the call.
  void handOverChanges();
  /// In the standing process, after that. Returns the bytes that were changed.
  size_t findChangedWords();
  /// In a fork, before the call: takes the page faults that the program would not have.
  void prefault() const;
  /// In a later fork of the original, after the call: what it leaves differently, such as a time, doesn't
  /// count.
  void forgetUnsteadyWords();
  /// In a candidate's fork, after the call.
  bool isAsTheOriginalLeftIt() const;

private:
  static constexpr size_t blockWords = 512, blockBytes = 8 * blockWords;

  struct Stretch {
    std::uintptr_t begin, end;
  };
  struct Block {
    std::uint64_t* address;
    std::array<std::uint64_t, blockWords> words;
    std::array<std::uint64_t, blockWords / 64> changed;
  };

  template <class Visit>
  void forEachResidentBlock(const Visit& visit) const;
  bool isIgnored(std::uintptr_t address) const;

  /// Kept, since freeing it could unmap what it lists.
  std::string maps_;
  std::vector<Stretch> writable_, ignored_, shared_, devices_, code_;
  std::span<std::uint64_t> hashes_;
  std::span<Block> blocks_;
  size_t* blockCount_ = nullptr;
};

}  // namespace weft::runtime::trial
