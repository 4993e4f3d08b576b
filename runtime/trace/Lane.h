#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace weft::trace {

/// Since the recording began.
using Ticks = std::uint64_t;
/// Mark 0 is `unmarked`.
using MarkId = std::uint16_t;

constexpr unsigned mostMarks = 1 << 15, mostValueMarks = 1 << 13;

/// The values seen at one place, as keys that sort as they do. Metwally's space-saving algorithm keeps the
/// common ones: a newcomer takes the rarest's place, and inherits its count as `doubt`.
struct Tally {
  struct Entry {
    std::uint64_t key, count, doubt;
  };

  void add(std::uint64_t key) {
    least = count == 0 ? key : std::min(least, key);
    most = std::max(most, key);
    sum += key;
    ++count;
    Entry* rarest = entries.data();
    for (Entry& entry : entries) {
      if (entry.key == key) return void(++entry.count);
      if (entry.count < rarest->count) rarest = &entry;
    }
    *rarest = {key, rarest->count + 1, rarest->count};
  }

  unsigned __int128 sum;
  std::uint64_t count, least, most;
  std::array<Entry, 16> entries;
};

/// What one thread has done. It starts as zeros, and only that thread writes it.
///
/// Totals are updated at every event, so they are exact. The timeline keeps a stretch only if it crosses a
/// multiple of 2^shift ticks, and `shift` grows whenever it is full. That leaves every long stretch, an even
/// sample of the short ones, and whatever encloses those: at each multiple, the whole stack is known.
struct Lane {
  static constexpr unsigned deepest = 1 << 14, linkSlots = 1 << 15, mostLinks = linkSlots / 4 * 3,
                            mostSpans = 1 << 15;

  struct Times {
    Ticks self, total;
    /// Of all marks with this name; kept at the first of them, their `group`.
    Ticks groupTotal;
    /// `outermost` leaves out recursion.
    std::uint64_t count, outermost;
    std::uint32_t open, groupOpen;
  };

  /// How often a mark began inside `parent`, where `previous` was the last to end.
  struct Link {
    static std::uint64_t keyOf(std::uint64_t parent, std::uint64_t previous, std::uint64_t mark) {
      return parent << 32 | previous << 16 | mark;
    }
    MarkId parent() const { return key >> 32; }
    MarkId previous() const { return key >> 16; }
    MarkId mark() const { return key; }

    std::uint64_t key, count;
    Ticks total;
  };

  struct Frame {
    Ticks start;
    MarkId mark, group, lastChild;
    std::uint16_t link;
  };

  struct Span {
    Ticks start;
    Ticks length : 49;
    Ticks mark : 15;
  };

  /// For a thread that has run, unmarked, for `age` already.
  void open(Ticks now, Ticks age) {
    age = std::min(age, now);
    times[0].self += age;
    frames[0] = {.start = std::max(now - age, last)};
    last = std::max(now, last);
    depth = 0;
    isBusy = false;
    ++threads;
  }

  // `push` and `pop` read all that they need before they write. Where speculative store bypass is disabled,
  // as in many sandboxes, a load waits for the address of every store before it.

  /// `below` is the depth, which must be less than `deepest`.
  [[gnu::always_inline]] void push(unsigned below, MarkId mark, MarkId group, Ticks now, bool counts = true) {
    Frame& parent = frames[below];
    const MarkId outer = parent.mark;
    const std::uint64_t key = Link::keyOf(outer, parent.lastChild, mark);
    unsigned link = homeOf(key);
    if (links[link].key != key) [[unlikely]]
      link = findLink(key);
    // Processors' counters may differ by a little.
    now = std::max(now, last);
    const std::uint64_t self = times[outer].self + (now - last), linked = links[link].count + counts;
    const std::uint64_t count = times[mark].count + counts;
    const std::uint32_t open = times[mark].open + 1, groupOpen = times[group].groupOpen + 1;
    last = now;
    times[outer].self = self;
    times[mark].count = count;
    times[mark].open = open;
    times[group].groupOpen = groupOpen;
    links[link].count = linked;
    parent.lastChild = mark;
    frames[below + 1] = {now, mark, group, 0, static_cast<std::uint16_t>(link)};
    depth = below + 1;
  }

  /// `top` is the depth, which must not be 0. Returns the mark's new `outermost`, or 1 if it is still open.
  [[gnu::always_inline]] std::uint64_t pop(unsigned top, Ticks now) {
    const Frame frame = frames[top];
    Times &own = times[frame.mark], &group = times[frame.group];
    now = std::max(now, last);
    const Ticks length = now - frame.start, self = own.self + (now - last), total = own.total + length;
    const Ticks groupTotal = group.groupTotal + length, linked = links[frame.link].total + length;
    const std::uint64_t outermost = own.outermost + 1;
    const std::uint32_t open = own.open - 1, groupOpen = group.groupOpen - 1;
    const bool isKept = (frame.start ^ now) >> shift;
    depth = top - 1;
    last = now;
    own.self = self;
    own.open = open;
    group.groupOpen = groupOpen;
    if (open == 0) [[likely]] {
      own.total = total;
      own.outermost = outermost;
    }
    if (groupOpen == 0) [[likely]] {
      group.groupTotal = groupTotal;
      links[frame.link].total = linked;
    }
    if (isKept) [[unlikely]]
      keep({frame.start, length, frame.mark});
    return open == 0 ? outermost : 1;
  }

  [[gnu::noinline]] void unwindTo(unsigned wanted, Ticks now) {
    for (unsigned top = std::min(depth, deepest); top > wanted; --top) pop(top, now);
  }

  /// Ends the thread, whose life is a span of mark 0.
  void close(Ticks now) {
    unwindTo(0, now);
    now = std::max(now, last);
    times[0].self += now - last;
    last = now;
    keep({frames[0].start, now - frames[0].start, 0});
  }

  Ticks last;
  unsigned depth, shift;
  /// Set during an update, so that a signal handler's marks leave it alone.
  bool isBusy;
  bool wasTooDeep;
  unsigned spanCount, spanRoom, linkCount, threads;
  std::array<Frame, deepest + 1> frames;
  std::array<Times, mostMarks> times;
  /// A hash table; the last counts what found no room. `usedLinks` lists its slots.
  std::array<Link, linkSlots + 1> links;
  std::array<std::uint16_t, mostLinks> usedLinks;
  std::array<Span, mostSpans> spans;
  std::array<Tally, mostValueMarks> tallies;

private:
  static unsigned homeOf(std::uint64_t key) { return key * 0x9e3779b97f4a7c15 >> 49; }

  [[gnu::noinline]] unsigned findLink(std::uint64_t key) {
    unsigned slot = homeOf(key);
    for (; links[slot].key != key; slot = (slot + 1) % linkSlots) {
      if (links[slot].key != 0) continue;
      if (linkCount >= mostLinks) return linkSlots;
      links[slot].key = key;
      usedLinks[linkCount++] = slot;
      break;
    }
    return slot;
  }

  [[gnu::noinline]] void keep(Span span) {
    spans[spanCount % mostSpans] = span;
    if (++spanCount < spanRoom) return;
    const auto isMissed = [this](Span one) { return ((one.start ^ (one.start + one.length)) >> shift) == 0; };
    while (spanCount > spanRoom / 4 * 3 && shift < 63) {
      ++shift;
      spanCount = std::remove_if(spans.data(), spans.data() + std::min(spanCount, mostSpans), isMissed) -
                  spans.data();
    }
  }
};

}  // namespace weft::trace
