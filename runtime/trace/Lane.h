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
    std::uint16_t open, groupOpen;
    /// Likely the next one too.
    std::uint16_t lastLink;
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

  /// Charges the time up to `now` to `current`. Processors' counters may differ by a little.
  Ticks advance(Times& current, Ticks now) {
    now = std::max(now, last);
    current.self += now - last;
    return last = now;
  }

  // `push` and `pop` call `now` as late as they can: work before a read of the counter overlaps with it.

  /// `below` is the depth, which must be less than `deepest`.
  template <class Now>
  [[gnu::always_inline]] void push(unsigned below, MarkId mark, MarkId group, const Now& now,
                                   bool counts = true) {
    Frame &parent = frames[below], &frame = frames[below + 1];
    Times &own = times[mark], &outer = times[parent.mark];
    const std::uint64_t key = Link::keyOf(parent.mark, parent.lastChild, mark);
    if (links[own.lastLink].key != key) [[unlikely]]
      own.lastLink = findLink(key);
    const unsigned link = own.lastLink;
    links[link].count += counts;
    own.count += counts;
    ++own.open;
    ++times[group].groupOpen;
    parent.lastChild = mark;
    frame.mark = mark;
    frame.group = group;
    frame.lastChild = 0;
    frame.link = link;
    frame.start = advance(outer, now());
    depth = below + 1;
  }

  /// `top` is the depth, which must not be 0. Returns the mark's new `outermost`, or 1 if it is still open.
  template <class Now>
  [[gnu::always_inline]] std::uint64_t pop(unsigned top, const Now& now) {
    const Frame& frame = frames[top];
    Times &own = times[frame.mark], &group = times[frame.group];
    Link& link = links[frame.link];
    depth = top - 1;
    const bool isOutermost = --own.open == 0, isOutermostOfGroup = --group.groupOpen == 0;
    const std::uint64_t outermost = isOutermost ? ++own.outermost : 1;
    const Ticks start = frame.start, end = advance(own, now()), length = end - start;
    if (isOutermost) [[likely]]
      own.total += length;
    if (isOutermostOfGroup) [[likely]] {
      group.groupTotal += length;
      link.total += length;
    }
    if ((start ^ end) >> shift) [[unlikely]]
      keep({start, length, frame.mark});
    return outermost;
  }

  [[gnu::noinline]] void unwindTo(unsigned wanted, Ticks now) {
    for (unsigned top = std::min(depth, deepest); top > wanted; --top) pop(top, [=] { return now; });
  }

  /// Ends the thread, whose life is a span of mark 0.
  void close(Ticks now) {
    unwindTo(0, now);
    now = advance(times[0], now);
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
  [[gnu::noinline]] unsigned findLink(std::uint64_t key) {
    unsigned slot = key * 0x9e3779b97f4a7c15 >> 49;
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
