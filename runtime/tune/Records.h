#pragma once

#include <map>
#include <string>
#include <vector>

#include "tune/Candidate.h"

namespace weft::runtime {

struct CandidateRecord {
  Configuration configuration;
  Verdict verdict = Verdict::Active;
  std::string reason;
  bool checked = false;
  unsigned runs = 0;
  double excuse = 0;
  /// For each metric, oldest first.
  std::vector<std::vector<double>> samples;
  /// How many of the latest samples the cache doesn't have yet.
  unsigned unsaved = 0;
  /// For an operating point, which has these in place of samples.
  std::vector<Estimate> given;
};

/// What outlives a run of one scenario.
struct ScenarioRecord {
  std::vector<double> features;
  /// Counts the times that the samples were forgotten, and that the verdicts were.
  unsigned era = 0, hearing = 0;
  std::string goal;
  bool searched = false;
  /// Totals over the runs.
  double seconds = 0, calls = 0, runs = 0;
  std::optional<Configuration> best;
  std::vector<CandidateRecord> candidates;

  /// Adds what a process has learned since it last saved, to what others have saved meanwhile.
  void absorb(ScenarioRecord news);
};

struct Knowledge {
  /// By the hash of the key.
  std::map<std::uint64_t, ScenarioRecord> scenarios;
  /// The budget that unfinished searches had left.
  double balance = 0;
};

/// The newest format of knowledge files.
constexpr unsigned knowledgeFormat = 1;

std::string encodeKnowledge(const Description& description, const Knowledge& knowledge);
/// Nothing if the text is damaged or doesn't fit the description.
std::optional<Knowledge> decodeKnowledge(const Description& description, const std::string& text);

/// The description's measurements, as scenarios whose race is over.
std::vector<ScenarioRecord> measuredScenarios(const Description& description);

/// The operating points that a report holds for this tuner. Throws std::runtime_error with the cause.
std::vector<ScenarioRecord> decodePoints(const Description& description, const std::string& text);

}  // namespace weft::runtime
