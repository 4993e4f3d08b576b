#pragma once

#include <atomic>
#include <cstring>
#include <ctime>
#include <string_view>

#include "trace/Lane.h"

/// The memory that `weft profile` shares with every process of the program. It outlives a crash, so the
/// runtime needs no signal handler, and its pages exist only once they are written. Nothing in it is locked.
namespace weft::trace {

/// Holds the path of the memory.
constexpr const char* bufferVariable = "WEFT_TRACE";

enum class Clock : std::uint32_t {
  /// The processor's, where the kernel trusts it.
  Counter,
  Monotonic,
  /// `Buffer::beat`: each step is charged to what is running just then, which makes it a sample.
  Sampled,
};

inline std::uint64_t nanosecondsOf(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

/// The clock that the ticks come from.
inline std::uint64_t readSource([[maybe_unused]] Clock clock) {
#if defined(__x86_64__)
  if (clock == Clock::Counter) [[likely]]
    return __builtin_ia32_rdtsc();
#endif
  return nanosecondsOf(CLOCK_MONOTONIC);
}

struct MarkEntry {
  /// Beside those of weft_mark_kind: an entry that only remembers that a name is switched off.
  static constexpr int switchKind = -1;

  /// What the program's marks test.
  char on;
  bool isSwitchedOff, isTooSmall;
  std::atomic<bool> isReady;
  int kind;
  MarkId group;
  std::uint16_t tally;
  /// The first two are offsets in `Buffer::text`.
  std::uint32_t name, file, line, column, endLine;
  std::uint64_t nameHash;
};

struct Owner {
  enum State : std::uint32_t { Unused, Taken, Running, Ended };

  std::atomic<State> state;
  int process, thread;
  /// The inode of its program, which changes at `exec`.
  std::uint64_t program;
  bool isGenerator;
  /// Of its process in an MPI job, plus one; else 0.
  int rankFromOne;
};

struct Buffer {
  /// Changes with the layout: a program may be linked with another release's runtime.
  static constexpr std::uint64_t thisLayout = 0x7765667474720002;
  /// Threads get lanes of their own up to `freshLanes`, and then those of threads that have ended.
  static constexpr unsigned mostLanes = 1024, freshLanes = 64, roomyLanes = 16;

  Ticks exactly() const { return readSource(clock) - origin; }
  Ticks now() const { return clock == Clock::Sampled ? beat.load(std::memory_order_relaxed) : exactly(); }
  std::string_view textAt(std::uint32_t offset) const { return &text[offset % text.size()]; }
  unsigned marksInUse() const { return std::min(markCount.load() + 1, mostMarks); }
  unsigned lanesInUse() const { return std::min(laneCount.load(), mostLanes); }

  /// The entry for a mark, which another process may have made already; 0 if there is no room.
  MarkId enrol(int kind, std::string_view name, std::string_view file, unsigned line, unsigned column,
               unsigned endLine, bool isValue) {
    const std::uint64_t hash = std::hash<std::string_view>()(name) + isValue;
    MarkId group = 0;
    for (unsigned id = 1, count = marksInUse(); id < count; ++id) {
      const MarkEntry& known = marks[id];
      if (!known.isReady || known.nameHash != hash) continue;
      if (group == 0) group = id;
      if (known.kind == kind && known.line == line && known.column == column && textAt(known.file) == file)
        return id;
    }
    const unsigned id = ++markCount, tally = isValue ? tallyCount++ : 0;
    const std::uint64_t at = textSize.fetch_add(name.size() + file.size() + 2) + 1;
    if (id >= mostMarks || tally >= mostValueMarks || at + name.size() + file.size() + 2 > text.size())
      return ++lostMarks, 0;
    MarkEntry& entry = marks[id];
    entry.name = at;
    entry.file = at + name.copy(&text[at], name.size()) + 1;
    file.copy(&text[entry.file], file.size());
    entry.kind = kind;
    entry.group = group ? group : id;
    entry.tally = tally;
    entry.line = line;
    entry.column = column;
    entry.endLine = endLine;
    entry.nameHash = hash;
    entry.on = !marks[entry.group].isSwitchedOff;
    entry.isReady = true;
    return id;
  }

  void switchConcept(std::string_view name, bool on) {
    const MarkId own = enrol(MarkEntry::switchKind, name, "", 0, 0, 0, false);
    for (unsigned id = 1; own && id < marksInUse(); ++id) {
      if (!marks[id].isReady || marks[id].nameHash != marks[own].nameHash) continue;
      marks[id].isSwitchedOff = !on;
      __atomic_store_n(&marks[id].on, on, __ATOMIC_RELAXED);
    }
  }

  /// Closes the lane, unless someone else has.
  void release(unsigned lane, Ticks end) {
    if (auto running = Owner::Running; !owners[lane].state.compare_exchange_strong(running, Owner::Taken))
      return;
    lanes[lane].close(end);
    owners[lane].state = Owner::Ended;
  }

  std::uint64_t layout;
  std::atomic<bool> wasOpened, metOtherLayout;
  Clock clock;
  std::uint64_t origin;
  /// Written by `weft profile` as time goes by.
  alignas(64) std::atomic<Ticks> beat;
  std::atomic<Ticks> ticksPerMillisecond;
  alignas(64) std::atomic<unsigned> markCount, tallyCount, laneCount, lostMarks, lostThreads;
  std::atomic<std::uint64_t> textSize;
  std::array<Owner, mostLanes> owners;
  std::array<MarkEntry, mostMarks> marks;
  std::array<char, 8 << 20> text;
  std::array<Lane, mostLanes> lanes;
};

/// A concept that nobody chose is too small to time if it takes less on average.
constexpr unsigned smallestNanoseconds = 1000;

}  // namespace weft::trace
