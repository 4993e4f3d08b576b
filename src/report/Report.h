#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// A tuning report, as docs/reports.md describes it.
namespace weft::report {

/// The newest format of reports.
constexpr int reportFormat = 1;

/// The value of a key or a knob.
struct Value {
  std::string name;
  /// As it is shown: 3, 0.25, true, rows, [1, 2, 1].
  std::string text;
  /// For a finite number or a truth value.
  std::optional<double> number;

  bool operator==(const Value&) const = default;
};

struct Measure {
  std::string name;
  double mean = 0, deviation = 0;
};

struct Choice {
  std::string version;
  std::vector<Value> knobs;

  bool operator==(const Choice&) const = default;
};

struct Candidate {
  Choice choice;
  std::string status, reason;
  std::uint64_t samples = 0, guardFailures = 0;
  std::vector<Measure> metrics;

  const Measure* metric(const std::string& name) const;
};

struct TimedCall {
  double at = 0, seconds = 0;
  size_t candidate = 0;
};

struct Scenario {
  std::vector<Value> key;
  bool settled = false;
  /// Chosen by a rule or a setting, with no search.
  bool fixed = false;
  /// All that is left to try is code that it has run too briefly to earn.
  bool tooCold = false;
  std::uint64_t calls = 0, trials = 0, restarts = 0, guardFailures = 0;
  /// Calls that ran both ways, those of them that missed the bound on the error, and how often a candidate
  /// that had been running alone missed it.
  std::uint64_t audits = 0, overBound = 0, backOffs = 0;
  /// In the report of a job: the ranks that met it, and those of them that ended on `best`.
  std::uint64_t ranks = 0, ranksAgreeing = 0;
  double seconds = 0, trialSeconds = 0, lostSeconds = 0;
  std::optional<Choice> best;
  std::optional<double> speedup;
  std::vector<Candidate> candidates;
  std::vector<TimedCall> timeline;

  /// The candidate that is the code as written, if it was timed.
  const Candidate* baseline() const;
};

/// The table of a memoized function.
struct Memo {
  std::uint64_t lookups = 0, hits = 0, oversizedKeys = 0, switches = 0;
};

struct Tuner {
  std::string name, goalState;
  std::uint64_t untunedCalls = 0, guardFailures = 0;
  /// False where the cache is off or can't be written.
  bool knowledgeKept = true;
  std::vector<std::string> notes;
  std::vector<Scenario> scenarios;
  std::optional<Memo> memo;
  /// Its JSON, with every field that it had.
  std::string json;
};

struct Report {
  std::vector<Tuner> tuners;
  /// It was read from operating points.
  bool isConverted = false;
};

/// Reads a report, or mARGOt's operating points in XML or JSON. Throws Error with the line and the cause.
Report readReport(const std::string& path);

std::string toJson(const Report& report);

}  // namespace weft::report
