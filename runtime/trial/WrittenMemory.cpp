#include "trial/WrittenMemory.h"

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <ranges>
#include <string>

#include "tune/CacheFolder.h"
#include "tune/Inputs.h"

namespace weft::runtime::trial {
namespace {

/// A larger mapping is address space that an allocator or a sanitizer has set aside.
constexpr size_t largestMapping = size_t{1} << 36, largestPrefaultedCode = 8 << 20, largestGuard = 1 << 16;

void* pointerTo(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::uint64_t hashOfBytes(const void* data, size_t bytes) {
  const weft_input input{data, bytes};
  return hashOf({&input, 1}) | 1;
}

bool isMapped(const void* address) {
  unsigned char state = 0;
  return mincore(pointerTo(reinterpret_cast<std::uintptr_t>(address) & -getpagesize()), 1, &state) == 0;
}

}  // namespace

WrittenMemory::WrittenMemory(std::uintptr_t callersFrames, const void* ownArray)
    : maps_(readWholeFile("/proc/self/maps").value_or("")) {
  std::uintptr_t guardEnd = 0;
  for (const auto part : std::views::split(maps_, '\n')) {
    const std::string line(part.begin(), part.end());
    Stretch stretch{};
    std::array<char, 5> rights{};
    // NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers.
    if (std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %4s", &stretch.begin, &stretch.end,
                    rights.data()) != 3)
      continue;
    const size_t bytes = stretch.end - stretch.begin;
    const bool isStack = stretch.begin == guardEnd;
    guardEnd = rights[0] == '-' && bytes <= largestGuard ? stretch.end : 0;
    if (rights[2] == 'x' && bytes <= largestPrefaultedCode) code_.push_back(stretch);
    if (rights[1] != 'w' || pointerTo(stretch.begin) == ownArray) continue;
    const auto names = [&](const char* path) { return line.find(path) != std::string::npos; };
    if (rights[3] == 's') {
      const bool isDevice =
          (names(" /dev/") && !names(" /dev/shm/") && !names(" /dev/zero")) || names("anon_inode");
      (isDevice || bytes > largestMapping ? devices_ : shared_).push_back(stretch);
      if (isDevice) continue;
    }
    if (stretch.begin <= callersFrames && callersFrames < stretch.end) {
      stretch.begin = callersFrames & -getpagesize();
      ignored_.push_back({stretch.begin, callersFrames});
    } else if (isStack) {
      // A fork hands the stacks of the other threads to the new ones.
      continue;
    }
    if (bytes <= largestMapping) writable_.push_back(stretch);
  }
  auto ignoreLibrary = [](dl_phdr_info* module, size_t, void* ignored) {
    for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const std::uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
      if (*module->dlpi_name && segment.p_type == PT_LOAD && (segment.p_flags & PF_W))
        static_cast<std::vector<Stretch>*>(ignored)->push_back({begin, begin + segment.p_memsz});
    }
    return 0;
  };
  dl_iterate_phdr(ignoreLibrary, &ignored_);
  // What glibc keeps of a thread, its id included, differs in each fork.
  constexpr size_t threadRecordBytes = 2560;
  ignored_.push_back({pthread_self(), pthread_self() + threadRecordBytes});
}

/// Visits the block's address and its number, which is the same in every fork.
template <class Visit>
void WrittenMemory::forEachResidentBlock(const Visit& visit) const {
  const size_t page = getpagesize();
  std::array<unsigned char, 256> states{};
  size_t number = 0;
  for (const auto [begin, end] : writable_) {
    for (std::uintptr_t start = begin; start < end; start += states.size() * page) {
      const size_t bytes = std::min(end - start, states.size() * page);
      // The site may have unmapped a part.
      if (mincore(pointerTo(start), bytes, states.data()) != 0)
        for (size_t at = 0; at < bytes / page; ++at)
          if (mincore(pointerTo(start + at * page), 1, &states[at]) != 0) states[at] = 0;
      for (size_t offset = 0; offset < bytes; offset += blockBytes, ++number)
        if (states[offset / page] & 1) visit(static_cast<std::uint64_t*>(pointerTo(start + offset)), number);
    }
  }
}

bool WrittenMemory::takeHashes() {
  for (const auto [begin, end] : devices_) munmap(pointerTo(begin), end - begin);
  for (const auto [begin, end] : shared_) {
    const size_t bytes = end - begin;
    void* copy = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copy == MAP_FAILED) return false;
    std::memcpy(copy, pointerTo(begin), bytes);
    if (mremap(copy, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, pointerTo(begin)) == MAP_FAILED)
      return false;
  }
  size_t count = 0;
  for (const auto [begin, end] : writable_) count += (end - begin) / blockBytes;
  hashes_ = sharedArray<std::uint64_t>(count);
  blocks_ = sharedArray<Block>(count);
  blockCount_ = sharedArray<size_t>(1).data();
  if (hashes_.empty() || blocks_.empty() || !blockCount_) return false;
  forEachResidentBlock(
      [&](std::uint64_t* words, size_t number) { hashes_[number] = hashOfBytes(words, blockBytes); });
  return true;
}

void WrittenMemory::handOverChanges() {
  forEachResidentBlock([&](std::uint64_t* words, size_t number) {
    if (hashes_[number] == hashOfBytes(words, blockBytes)) return;
    Block& block = blocks_[*blockCount_];
    block.address = words;
    std::memcpy(block.words.data(), words, blockBytes);
    ++*blockCount_;
  });
}

bool WrittenMemory::isIgnored(std::uintptr_t address) const {
  return std::ranges::any_of(ignored_,
                             [&](Stretch one) { return one.begin <= address && address < one.end; });
}

size_t WrittenMemory::findChangedWords() {
  size_t bytes = 0;
  for (Block& block : blocks_.first(*blockCount_)) {
    const auto start = reinterpret_cast<std::uintptr_t>(block.address);
    const bool isMixed = std::ranges::any_of(
        ignored_, [&](Stretch one) { return one.begin < start + blockBytes && start < one.end; });
    for (size_t at = 0; at < blockWords; ++at) {
      if (block.words[at] == block.address[at] || (isMixed && isIgnored(start + 8 * at))) continue;
      block.changed[at / 64] |= std::uint64_t{1} << at % 64;
      bytes += 8;
    }
  }
  return bytes;
}

void WrittenMemory::prefault() const {
  for (const auto [begin, end] : code_) madvise(pointerTo(begin), end - begin, MADV_POPULATE_READ);
  for (const Block& block : blocks_.first(*blockCount_)) {
    if (std::ranges::all_of(block.changed, [](std::uint64_t bits) { return bits == 0; })) continue;
    volatile std::uint64_t* word = block.address;
    *word = *word;
  }
}

void WrittenMemory::forgetUnsteadyWords() {
  for (Block& block : blocks_.first(*blockCount_)) {
    if (!isMapped(block.address)) continue;
    for (size_t at = 0; at < blockWords; ++at)
      if (block.words[at] != block.address[at]) block.changed[at / 64] &= ~(std::uint64_t{1} << at % 64);
  }
}

bool WrittenMemory::isAsTheOriginalLeftIt() const {
  for (const Block& block : blocks_.first(*blockCount_)) {
    if (!isMapped(block.address)) continue;
    for (size_t at = 0; at < blockWords; ++at)
      if ((block.changed[at / 64] >> at % 64 & 1) && block.words[at] != block.address[at]) return false;
  }
  return true;
}

}  // namespace weft::runtime::trial
