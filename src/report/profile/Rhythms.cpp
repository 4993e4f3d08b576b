// What the timeline shows: the mix of concepts over time, its phases, and what repeats.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "report/profile/Analyses.h"
#include "report/profile/Ranking.h"

namespace weft::report {
namespace {

constexpr size_t mostSlices = 240, mostPhases = 12, mostPeriodic = 24, fewestRepeats = 4;
/// Two mixes are different phases if this much of the time would have to move to make them equal.
constexpr double phaseDistance = 0.3;

/// Calls `visit(start, end, mark)` for each stretch of time with the mark that is innermost then.
template <class Visit>
void forEachInnermost(const Trace::Thread& thread, const Visit& visit) {
  std::vector<Trace::Span> open;
  std::uint64_t at = 0;
  const auto runUpTo = [&](std::uint64_t time) {
    while (!open.empty()) {
      const std::uint64_t end = std::min(open.back().end, time);
      if (end > at) visit(at, end, open.back().mark);
      at = std::max(at, end);
      if (open.back().end > time) break;
      open.pop_back();
    }
    at = time;
  };
  for (const Trace::Span& span : thread.spans) {
    runUpTo(span.start);
    open.push_back(span);
  }
  runUpTo(UINT64_MAX);
}

double sumOf(const Mix& mix) {
  double sum = 0;
  for (const auto& [subject, seconds] : mix) sum += seconds;
  return sum;
}

double distanceBetween(const Mix& first, const Mix& second) {
  const double firstSum = sumOf(first), secondSum = sumOf(second);
  double common = 0;
  for (const auto& [subject, seconds] : first)
    if (const auto other = second.find(subject); other != second.end())
      common += std::min(seconds / firstSum, other->second / secondSum);
  return 1 - common;
}

struct SliceRun {
  size_t first, count;
  Mix mix;
};

/// Joins neighbours, those that lose least first (Ward's rule), until all differ and there are few enough.
void joinAlike(std::vector<SliceRun>& runs, size_t shortest) {
  while (runs.size() > 1) {
    size_t best = 0;
    std::pair<bool, double> least{true, INFINITY};
    for (size_t at = 1; at < runs.size(); ++at) {
      const SliceRun &left = runs[at - 1], &right = runs[at];
      const double distance = distanceBetween(left.mix, right.mix);
      const bool areDistinct = distance >= phaseDistance && std::min(left.count, right.count) >= shortest;
      const std::pair cost(areDistinct,
                           distance * distance * left.count * right.count / (left.count + right.count));
      if (best == 0 || cost < least) std::tie(best, least) = std::pair(at, cost);
    }
    if (least.first) return;
    runs[best - 1].count = runs[best].first + runs[best].count - runs[best - 1].first;
    for (const auto& [subject, seconds] : runs[best].mix) runs[best - 1].mix[subject] += seconds;
    runs.erase(runs.begin() + best);
  }
}

/// When the concept began: every time, or only where it didn't follow itself.
std::vector<std::uint64_t> onsetsOf(const Profile& profile, const Trace::Thread& thread, size_t subject,
                                    bool takesAll) {
  struct Open {
    std::uint64_t end;
    bool lastWasSubject = false;
  };
  std::vector<Open> open{{UINT64_MAX}};
  std::vector<std::uint64_t> onsets;
  for (const Trace::Span& span : thread.spans) {
    while (open.size() > 1 && open.back().end <= span.start) open.pop_back();
    const bool isSubject = profile.conceptOf[span.mark] == subject;
    if (isSubject && (takesAll || !open.back().lastWasSubject)) onsets.push_back(span.start);
    open.back().lastWasSubject = isSubject;
    open.push_back({span.end});
  }
  return onsets;
}

/// Looks at the thread that begins the concept most often.
std::optional<Period> periodOf(const Profile& profile, size_t subject) {
  const Trace::Thread* busiest = nullptr;
  std::uint64_t begins = 0, bursts = 0;
  for (const Trace::Thread& thread : profile.trace.threads) {
    std::uint64_t all = 0, fresh = 0;
    for (const Trace::Link& link : thread.links) {
      if (profile.conceptOf[link.mark] != subject) continue;
      all += link.count;
      if (profile.conceptOf[link.previous] != subject) fresh += link.count;
    }
    if (all > begins) std::tie(busiest, begins, bursts) = std::tuple(&thread, all, fresh);
  }
  if (begins < fewestRepeats) return std::nullopt;
  const std::uint64_t repeats = bursts < fewestRepeats ? begins : bursts;
  const std::vector<std::uint64_t> onsets = onsetsOf(profile, *busiest, subject, repeats == begins);
  if (onsets.size() < fewestRepeats) return std::nullopt;
  if (onsets.size() < 0.9 * repeats || onsets.size() > 1.1 * repeats) {
    // Only an evenly thinned timeline shows from when to when it ran.
    if (!profile.trace.isComplete || onsets.size() < 100) return std::nullopt;
    return Period{subject, profile.seconds(onsets.back() - onsets.front()) / (repeats - 1), repeats};
  }
  std::vector<double> gaps;
  for (size_t at = 1; at < onsets.size(); ++at) gaps.push_back(profile.seconds(onsets[at] - onsets[at - 1]));
  std::ranges::sort(gaps);
  const double median = gaps[gaps.size() / 2];
  const double near =
      std::ranges::count_if(gaps, [&](double gap) { return std::abs(gap - median) <= median / 4; });
  if (near < 0.6 * gaps.size()) return std::nullopt;
  return Period{subject, median, repeats, near / gaps.size()};
}

}  // namespace

std::vector<Mix> sliceRun(const Profile& profile) {
  const Trace& trace = profile.trace;
  // A slice needs enough of a thinned timeline's points for its shares to mean something.
  unsigned finest = 63;
  for (const Trace::Thread& thread : trace.threads) finest = std::min(finest, thread.shift);
  std::vector<Mix> slices(std::clamp<std::uint64_t>((trace.length >> finest) / 64, 1, mostSlices));
  const std::uint64_t width = trace.length / slices.size() + 1;
  for (const Trace::Thread& thread : trace.threads) {
    forEachInnermost(thread, [&](std::uint64_t start, std::uint64_t end, std::uint64_t mark) {
      for (size_t slice = start / width; slice < slices.size() && slice * width < end; ++slice) {
        const std::uint64_t from = std::max(start, slice * width), to = std::min(end, (slice + 1) * width);
        if (const std::uint64_t points = (to >> thread.shift) - (from >> thread.shift))
          slices[slice][profile.conceptOf[mark]] += profile.seconds(points << thread.shift);
      }
    });
  }
  return slices;
}

std::vector<Phase> findPhases(const Profile& profile, const std::vector<Mix>& slices) {
  std::vector<SliceRun> runs;
  runs.reserve(slices.size());
  for (size_t at = 0; at < slices.size(); ++at)
    if (!slices[at].empty()) runs.push_back({at, 1, slices[at]});
  // What alternates too often to be phases is seen from further away, until it blends.
  size_t shortest = slices.size() / 80 + 1;
  do joinAlike(runs, std::exchange(shortest, 2 * shortest));
  while (runs.size() > mostPhases);

  const double width = profile.seconds(profile.trace.length) / slices.size();
  std::vector<Phase> phases;
  for (const SliceRun& run : runs) {
    const double sum = sumOf(run.mix);
    Phase phase{run.first * width, (run.first + run.count) * width};
    for (const auto& [subject, seconds] : run.mix)
      if (seconds >= 0.05 * sum) phase.leaders.emplace_back(subject, seconds / sum);
    putLargestFirst(phase.leaders, &std::pair<size_t, double>::second);
    phases.push_back(std::move(phase));
  }
  return phases;
}

std::vector<Period> findPeriods(const Profile& profile) {
  std::vector<Period> periods;
  const double run = profile.seconds(profile.trace.length);
  for (size_t at = 0; at < profile.concepts.size() && periods.size() < mostPeriodic; ++at) {
    if (profile.share(profile.concepts[at].total) < 0.01) continue;
    const std::optional<Period> period = periodOf(profile, at);
    if (period && period->seconds * period->repeats >= 0.05 * run) periods.push_back(*period);
  }
  return periods;
}

}  // namespace weft::report
