#pragma once

#include <optional>
#include <vector>

#include "mpi/Job.h"
#include "tune/Difference.h"
#include "tune/Meters.h"
#include "tune/Scenario.h"

namespace weft::runtime {

/// Compares what a candidate writes with what the original does from the same start.
class Check {
public:
  void add(void* region, size_t bytes);
  /// Keeps what the candidate wrote and puts back what was there before.
  void rewind();
  bool same() const;
  /// The regions that are added from now on are one result. `type` is as for weft_compare_as.
  void beginResult(int type) { results_.push_back({type, regions_.size()}); }
  /// The largest error of any result.
  double error(int norm) const;
  /// False if there was no memory for a copy, so that the candidate must not be trusted.
  bool complete() const { return complete_; }

  Difference returned;

private:
  struct Region {
    char* bytes;
    std::vector<char> copy;
  };

  struct Result {
    int type;
    size_t firstRegion;
  };

  std::vector<Region> regions_;
  std::vector<Result> results_;
  bool complete_ = true;
};

/// A call or a region between its start and its end, on one thread.
struct Frame {
  /// Starts the meters, the clock last.
  void start();
  /// Stops them, the first time it is called.
  void stop();
  Outcome outcome() const;

  weft_word ticket = 0;
  Tuner* tuner = nullptr;
  /// Null for a region apart from the site.
  Lane* lane = nullptr;
  Plan plan;
  /// Where the stack stood at its start. A later call from no deeper shows that this one was abandoned.
  std::uintptr_t stack = 0;
  /// For a region, its mark; for a call, the lane's count of calls at its start.
  std::uint64_t mark = 0;

  /// What the candidate is thought to take, and whether it has run before.
  double expected = 0;
  bool cold = false;
  bool timed = false, stopped = false, guardFailed = false, preempted = false;
  /// A site inside has changed its choice, so earlier samples no longer compare.
  bool outdated = false;
  double startedAt = 0, stoppedAt = 0;
  /// What the sites inside have spent on exploring.
  double stolen = 0;
  std::optional<Usage> usage;
  std::vector<std::uint64_t> energy;
  Job::Traffic traffic;
  /// For each metric; NaN until known.
  std::vector<double> sample;
  double excuse = 0;

  /// The concept that a profile shows a trial as.
  int trialScope = 0;

  Check check;
  /// The candidate has run, and now the original does.
  bool secondRun = false;
  int errorBefore = 0;

  /// The lease that recursive calls got last, and when they were first timed.
  weft_word nestedLease = 0;
  double nestedSince = NAN;
};

}  // namespace weft::runtime
