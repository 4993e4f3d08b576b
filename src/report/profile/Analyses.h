#pragma once

#include "report/profile/Profile.h"

namespace weft::report {

/// The seconds of some concepts, by their places in the profile.
using Mix = std::map<size_t, double>;

/// A part of the run in which the mix of concepts stays much the same.
struct Phase {
  double start = 0, end = 0;
  /// Shares of the phase, the largest first, without those under 5%.
  std::vector<std::pair<size_t, double>> leaders;
};

/// A concept that comes round again and again.
struct Period {
  size_t subject = 0;
  double seconds = 0;
  std::uint64_t repeats = 0;
  /// The part of the intervals that lie within a quarter of `seconds`. Where the thinned timeline doesn't
  /// show them there is none, and `seconds` is their mean.
  std::optional<double> regularity;
};

struct Advice {
  size_t subject = 0;
  /// To split it; or else the concept to merge it with.
  unsigned parts = 0;
  size_t partner = 0;
};

/// An earlier run's profile.json.
struct Baseline {
  std::string path;
  std::vector<Profile::Concept> concepts;
};

/// One concept in two runs. Where it is missing from one, that has zeros.
struct Change {
  std::string name;
  double before = 0, after = 0;
  std::uint64_t countBefore = 0, countAfter = 0;
};

struct Analyses {
  /// The run in equal slices.
  std::vector<Mix> slices;
  std::vector<Phase> phases;
  std::vector<Period> periods;
  /// The share that each concept should have.
  double granularity = 0;
  std::vector<Advice> advice;
  /// Empty if no run is compared.
  std::string baseline;
  /// The largest first.
  std::vector<Change> changes;
};

Baseline readBaseline(const std::string& path);
Analyses analyse(const Profile& profile, double granularity, const std::optional<Baseline>& baseline);

std::vector<Mix> sliceRun(const Profile& profile);
std::vector<Phase> findPhases(const Profile& profile, const std::vector<Mix>& slices);
std::vector<Period> findPeriods(const Profile& profile);

}  // namespace weft::report
