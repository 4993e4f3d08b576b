#include "driver/TraceCollection.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <span>

#include "base/Diagnostic.h"
#include "base/Files.h"
#include "report/profile/Ranking.h"
#include "trace/Buffer.h"
#include "weft/trace.h"

namespace weft {
namespace {

using report::Trace;

/// Of all threads together, so that the reports stay small and open at once.
constexpr size_t mostSpansKept = 100'000, mostCommonValues = 16;

Trace::Mark collectMark(const trace::Buffer& buffer, const trace::MarkEntry& entry) {
  const char* kind = entry.kind == WEFT_FUNCTION       ? "function"
                     : entry.kind == WEFT_LOOP         ? "loop"
                     : entry.kind == WEFT_TRIP_COUNT   ? "trips"
                     : entry.kind >= WEFT_SIGNED_VALUE ? "value"
                                                       : "concept";
  return {std::string(buffer.textAt(entry.name)),
          kind,
          std::string(buffer.textAt(entry.file)),
          entry.line,
          entry.column,
          entry.endLine,
          entry.isTooSmall};
}

std::string laneName(const trace::Owner& owner, const trace::Lane& lane) {
  if (owner.rankFromOne > 0 && !owner.isGenerator) {
    const std::string thread = owner.thread == owner.process ? "" : fmt::format(", thread {}", owner.thread);
    return fmt::format("rank {}{}{}", owner.rankFromOne - 1, thread,
                       lane.threads > 1 ? fmt::format(" and {} more", lane.threads - 1) : "");
  }
  const std::string name = owner.isGenerator               ? fmt::format("code generator {}", owner.process)
                           : owner.thread == owner.process ? fmt::format("process {}", owner.process)
                                                           : fmt::format("thread {}", owner.thread);
  return lane.threads > 1 ? fmt::format("{} and {} before it", name, lane.threads - 1) : name;
}

Trace::Thread collectThread(const trace::Owner& owner, const trace::Lane& lane, const Trace& known) {
  const size_t marks = known.marks.size();
  Trace::Thread thread{laneName(owner, lane), static_cast<unsigned>(owner.process),
                       static_cast<unsigned>(owner.thread), lane.shift % 64};
  for (size_t mark = 0; mark < marks; ++mark)
    if (const auto& times = lane.times[mark]; times.count || times.self || times.groupTotal)
      thread.times.push_back({mark, times.count, times.outermost, times.self, times.total, times.groupTotal});
  for (const unsigned slot :
       std::span(lane.usedLinks).first(std::min(lane.linkCount, trace::Lane::mostLinks)))
    if (const auto& link = lane.links[slot % trace::Lane::linkSlots];
        std::max({link.parent(), link.previous(), link.mark()}) < marks)
      thread.links.push_back({link.parent(), link.previous(), link.mark(), link.count, link.total});
  // The lane has inner spans before outer ones, which decides between those with the same ends.
  for (unsigned at = std::min(lane.spanCount, trace::Lane::mostSpans); at-- > 0;)
    if (const auto span = lane.spans[at]; span.mark < marks && span.start < known.length)
      thread.spans.push_back({span.start, std::min(span.start + span.length, known.length), span.mark});
  report::putLargestFirst(thread.spans, &Trace::Span::end);
  report::putLargestFirst(thread.spans, [](const Trace::Span& span) { return -1.0 * span.start; });
  return thread;
}

void thinTimelines(std::vector<Trace::Thread>& threads) {
  const auto sizeOf = [](const Trace::Thread& thread) { return thread.spans.size(); };
  size_t count = 0;
  for (const Trace::Thread& thread : threads) count += sizeOf(thread);
  while (count > mostSpansKept) {
    Trace::Thread& fullest = *std::ranges::max_element(threads, {}, sizeOf);
    const unsigned shift = fullest.shift = std::min(fullest.shift + 1, 63U);
    count -= std::erase_if(fullest.spans,
                           [&](const Trace::Span& span) { return span.start >> shift == span.end >> shift; });
  }
}

/// Undoes the runtime's sorting key.
std::string valueText(int kind, std::uint64_t key) {
  constexpr std::uint64_t sign = 1ULL << 63;
  if (kind == WEFT_SIGNED_VALUE) return std::to_string(static_cast<std::int64_t>(key ^ sign));
  if (kind != WEFT_REAL_VALUE) return std::to_string(key);
  const auto value = std::bit_cast<double>(key & sign ? key ^ sign : ~key);
  if (std::isfinite(value)) return fmt::format("{}", value);
  return std::isnan(value) ? R"("NaN")" : value > 0 ? R"("Infinity")" : R"("-Infinity")";
}

Trace::Values collectValues(const trace::Buffer& buffer, unsigned mark) {
  const int kind = buffer.marks[mark].kind;
  trace::Tally all{.least = UINT64_MAX};
  std::map<std::uint64_t, std::uint64_t> counts;
  for (const trace::Lane& lane : std::span(buffer.lanes).first(buffer.lanesInUse())) {
    const trace::Tally& tally = lane.tallies[buffer.marks[mark].tally % trace::mostValueMarks];
    if (tally.count == 0) continue;
    all = {all.sum + tally.sum, all.count + tally.count, std::min(all.least, tally.least),
           std::max(all.most, tally.most)};
    for (const auto& [key, count, doubt] : tally.entries)
      if (count > doubt) counts[key] += count - doubt;
  }
  Trace::Values values{mark, all.count, valueText(kind, all.least), valueText(kind, all.most)};
  const __int128 bias = kind == WEFT_SIGNED_VALUE ? static_cast<__int128>(all.count) << 63 : 0;
  if (kind != WEFT_REAL_VALUE && all.count > 0)
    values.mean = fmt::format("{}", static_cast<double>(static_cast<__int128>(all.sum - bias)) / all.count);
  for (const auto& [key, count] : counts) values.common.emplace_back(valueText(kind, key), count);
  report::putLargestFirst(values.common, &std::pair<std::string, std::uint64_t>::second);
  values.common.resize(std::min(values.common.size(), mostCommonValues));
  return values;
}

void addLimitsMet(const trace::Buffer& buffer, Trace& collected) {
  const std::span lanes = std::span(buffer.lanes).first(buffer.lanesInUse());
  const auto remark = [&](bool applies, std::string text) {
    if (applies) collected.remarks.push_back(std::move(text));
  };
  remark(buffer.metOtherLayout,
         "a process with the runtime of another release of weft is left out; build it again");
  remark(buffer.lostThreads > 0, fmt::format("threads beyond {} at a time are left out: {} of them",
                                             trace::Buffer::mostLanes, buffer.lostThreads.load()));
  remark(buffer.lostMarks > 0,
         fmt::format("marks beyond {}, or values beyond {}, are left out: {} of them", trace::mostMarks - 1,
                     trace::mostValueMarks, buffer.lostMarks.load()));
  remark(std::ranges::any_of(lanes, &trace::Lane::wasTooDeep),
         fmt::format("the time of concepts nested over {} deep counts for the one around them",
                     trace::Lane::deepest));
  remark(std::ranges::any_of(lanes, [](const trace::Lane& lane) { return lane.links.back().count > 0; }),
         "there were too many different successions and nestings to count them all");
  remark(lanes.empty(), buffer.wasOpened ? "the run entered no concept" : "the program has no marks");
}

}  // namespace

Trace collectTrace(const trace::Buffer& buffer) {
  Trace collected{.length = buffer.beat, .marks = {{"unmarked", "concept"}}};
  for (unsigned mark = 1, count = buffer.marksInUse(); mark < count; ++mark) {
    const Trace::Mark& added = collected.marks.emplace_back(collectMark(buffer, buffer.marks[mark]));
    if (buffer.marks[mark].kind >= WEFT_SIGNED_VALUE)
      if (Trace::Values values = collectValues(buffer, mark); values.count > 0)
        collected.values.push_back(std::move(values));
    if (added.file.empty() || collected.sources.contains(added.file)) continue;
    try {
      collected.sources.emplace(added.file, readFile(added.file));
    } catch (const Error& error) {
      if (std::ranges::count(collected.remarks, error.what()) == 0)
        collected.remarks.emplace_back(error.what());
    }
  }
  for (unsigned lane = 0; lane < buffer.lanesInUse(); ++lane)
    if (buffer.lanes[lane].threads > 0)
      collected.threads.push_back(collectThread(buffer.owners[lane], buffer.lanes[lane], collected));
  if (collected.threads.empty())
    collected.threads.push_back(
        {.name = "the program", .times = {{.self = collected.length}}, .spans = {{.end = collected.length}}});
  report::putLargestFirst(collected.values, &Trace::Values::count);
  thinTimelines(collected.threads);
  addLimitsMet(buffer, collected);
  return collected;
}

}  // namespace weft
