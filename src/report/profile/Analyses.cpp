#include "report/profile/Analyses.h"

#include <algorithm>
#include <cmath>

#include "report/profile/Ranking.h"

namespace weft::report {
namespace {

/// The concept that most often comes just before or after this one, or else encloses it.
std::optional<size_t> closestTo(const Profile& profile, size_t subject, double mostShare) {
  const auto suits = [&](size_t other) {
    return other != subject && other != profile.unmarked() &&
           !profile.trace.marks[profile.concepts[other].marks.front()].file.empty();
  };
  std::optional<size_t> tooLarge;
  for (const Profile::Pair& pair : profile.successions) {
    const size_t other = pair.first == subject ? pair.second : pair.second == subject ? pair.first : subject;
    if (!suits(other)) continue;
    if (profile.share(profile.concepts[other].self) <= mostShare) return other;
    if (!tooLarge) tooLarge = other;
  }
  for (const Profile::Pair& pair : profile.nestings)
    if (pair.second == subject && suits(pair.first)) return pair.first;
  return tooLarge;
}

/// A concept is fine between a quarter of the wanted share and twice that share.
std::vector<Advice> adviceFor(const Profile& profile, double granularity) {
  std::vector<Advice> advice;
  std::vector<bool> isPartner(profile.concepts.size());
  for (size_t at = 0; at < profile.concepts.size(); ++at) {
    const Profile::Concept& one = profile.concepts[at];
    const bool isUnmarked = at == profile.unmarked();
    // The runtime's own concepts aren't the user's to change.
    if (!isUnmarked && profile.trace.marks[one.marks.front()].file.empty()) continue;
    if (profile.share(one.self) > 2 * granularity) {
      advice.push_back({at, static_cast<unsigned>(std::lround(profile.share(one.self) / granularity))});
    } else if (!isUnmarked && !isPartner[at] && profile.share(one.total) < granularity / 4) {
      if (const std::optional<size_t> partner = closestTo(profile, at, 2 * granularity)) {
        advice.push_back({.subject = at, .partner = *partner});
        isPartner[*partner] = true;
      }
    }
  }
  return advice;
}

std::vector<Change> changesSince(const Baseline& baseline, const Profile& profile) {
  std::map<std::string, Change> byName;
  for (const Profile::Concept& one : baseline.concepts)
    byName[one.name] = {.name = one.name, .before = one.self, .countBefore = one.count};
  for (const Profile::Concept& one : profile.concepts) {
    Change& change = byName[one.name];
    change = {one.name, change.before, one.self, change.countBefore, one.count};
  }
  std::vector<Change> changes;
  changes.reserve(byName.size());
  for (auto& [name, change] : byName) changes.push_back(std::move(change));
  putLargestFirst(changes, [](const Change& change) { return std::abs(change.after - change.before); });
  return changes;
}

}  // namespace

Analyses analyse(const Profile& profile, double granularity, const std::optional<Baseline>& baseline) {
  Analyses analyses{.slices = sliceRun(profile), .granularity = granularity};
  analyses.phases = findPhases(profile, analyses.slices);
  analyses.periods = findPeriods(profile);
  analyses.advice = adviceFor(profile, granularity);
  if (baseline) {
    analyses.baseline = baseline->path;
    analyses.changes = changesSince(*baseline, profile);
  }
  return analyses;
}

}  // namespace weft::report
