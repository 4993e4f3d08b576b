#include "report/profile/Profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "report/profile/Ranking.h"

namespace weft::report {
namespace {

constexpr double shortestMean = 1e-6;
/// A mark that had more time than this before it was switched off still deserves its row.
constexpr double mostSecondsLeftOut = 0.05;

std::vector<bool> marksTooSmall(const Trace& trace) {
  std::vector<double> seconds(trace.marks.size()), entries(trace.marks.size());
  for (const Trace::Thread& thread : trace.threads) {
    for (const Trace::Times& times : thread.times) {
      seconds[times.mark] += times.total * trace.secondsPerTick;
      entries[times.mark] += times.outermost;
    }
  }
  std::vector<bool> isSmall(trace.marks.size());
  for (size_t at = 0; at < isSmall.size(); ++at) {
    const bool isShort =
        trace.marks[at].wasCut || (!trace.isSampled && seconds[at] < shortestMean * entries[at]);
    isSmall[at] = trace.marks[at].isAutomatic() && isShort && seconds[at] < mostSecondsLeftOut;
  }
  return isSmall;
}

/// Divides each small mark's time among the marks that it ran in.
void foldSmallMarks(Trace::Thread& thread, const std::vector<bool>& isSmall) {
  std::map<std::uint64_t, Trace::Link> heaviest;
  std::map<std::uint64_t, std::uint64_t> linked, left;
  for (const Trace::Link& link : thread.links) {
    if (!isSmall[link.mark]) continue;
    if (link.total >= heaviest[link.mark].total) heaviest[link.mark] = link;
    linked[link.mark] += link.total;
  }
  const auto hostOf = [&](std::uint64_t mark) {
    // Recursion makes cycles.
    for (size_t steps = 0; isSmall[mark] && steps <= heaviest.size(); ++steps) mark = heaviest[mark].parent;
    return isSmall[mark] ? 0 : mark;
  };
  for (const Trace::Times& times : thread.times)
    if (isSmall[times.mark]) left[times.mark] = times.self;
  std::erase_if(thread.times, [&](const Trace::Times& times) { return isSmall[times.mark]; });
  for (const Trace::Link& link : thread.links) {
    if (!isSmall[link.mark] || link.total == 0) continue;
    const auto part = static_cast<std::uint64_t>(1.0 * link.total / linked[link.mark] * left[link.mark]);
    thread.times.push_back({.mark = hostOf(link.parent), .self = part});
    linked[link.mark] -= link.total;
    left[link.mark] -= part;
  }
  for (const auto& [mark, ticks] : left) thread.times.push_back({.mark = hostOf(mark), .self = ticks});
  std::erase_if(thread.links, [&](const Trace::Link& link) { return isSmall[link.mark]; });
  for (Trace::Link& link : thread.links) {
    link.parent = hostOf(link.parent);
    if (isSmall[link.previous]) link.previous = 0;
  }
  std::erase_if(thread.spans, [&](const Trace::Span& span) { return isSmall[span.mark]; });
}

void sumConcepts(Profile& profile) {
  const Trace& trace = profile.trace;
  profile.markTimes.resize(trace.marks.size());
  std::map<std::string, Profile::Concept> byName;
  for (const Trace::Thread& thread : trace.threads) {
    for (const Trace::Times& times : thread.times) {
      Profile::MarkTimes& own = profile.markTimes[times.mark];
      own = {own.self + profile.seconds(times.self), own.total + profile.seconds(times.total),
             own.count + times.count};
      byName[trace.marks[times.mark].name].total += profile.seconds(times.groupTotal);
      profile.threadSeconds += profile.seconds(times.self);
    }
  }
  for (size_t mark = 0; mark < trace.marks.size(); ++mark) {
    Profile::MarkTimes& times = profile.markTimes[mark];
    // What was folded into it is an estimate, and `unmarked` has no total of its own.
    times.total = std::max(times.total, times.self);
    if (mark > 0 && times.count == 0 && times.total == 0) continue;
    Profile::Concept& one = byName[trace.marks[mark].name];
    one.name = trace.marks[mark].name;
    one.self += times.self;
    one.count += times.count;
    one.marks.push_back(mark);
  }
  for (auto& [name, one] : byName) {
    if (one.marks.empty()) continue;
    one.total = std::max(one.total, one.self);
    putLargestFirst(one.marks, [&](size_t mark) { return profile.markTimes[mark].self; });
    profile.concepts.push_back(std::move(one));
  }
  putLargestFirst(profile.concepts, &Profile::Concept::self);
  profile.conceptOf.resize(trace.marks.size());
  for (size_t at = 0; at < profile.concepts.size(); ++at)
    for (size_t mark : profile.concepts[at].marks) profile.conceptOf[mark] = at;
}

std::vector<Profile::Pair> sumPairs(const Profile& profile, std::uint64_t Trace::Link::* first) {
  std::map<std::pair<size_t, size_t>, Profile::Pair> byEnds;
  for (const Trace::Thread& thread : profile.trace.threads) {
    for (const Trace::Link& link : thread.links) {
      if (first == &Trace::Link::previous && link.previous == 0) continue;
      const size_t from = profile.conceptOf[link.*first], to = profile.conceptOf[link.mark];
      Profile::Pair& pair = byEnds[{from, to}];
      pair = {from, to, pair.count + link.count, pair.seconds + profile.seconds(link.total)};
    }
  }
  std::vector<Profile::Pair> pairs;
  pairs.reserve(byEnds.size());
  for (const auto& [ends, pair] : byEnds) pairs.push_back(pair);
  putLargestFirst(pairs, &Profile::Pair::count);
  return pairs;
}

}  // namespace

Profile sumUp(Trace trace) {
  Profile profile;
  const std::vector<bool> isSmall = marksTooSmall(trace);
  for (size_t at = 0; at < isSmall.size(); ++at) {
    const Trace::Mark& mark = trace.marks[at];
    if (isSmall[at])
      profile.tooSmall.push_back(mark.name);
    else if (mark.wasCut)
      trace.remarks.push_back(fmt::format(
          "'{}' became too small to time; its later runs count for the concept around them", mark.name));
  }
  for (Trace::Thread& thread : trace.threads) foldSmallMarks(thread, isSmall);
  profile.trace = std::move(trace);
  sumConcepts(profile);
  profile.nestings = sumPairs(profile, &Trace::Link::parent);
  profile.successions = sumPairs(profile, &Trace::Link::previous);
  return profile;
}

}  // namespace weft::report
