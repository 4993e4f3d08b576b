#pragma once

#include <memory>

#include "tune/Scenario.h"

namespace weft::runtime {

/// How one tuner works with its twins in the other ranks of a job; runtime/mpi has the ways. It stands
/// between a scenario and its race. Hold the tuner's lock.
class Ranks {
public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  /// In place of the scenario's `chooseAlone` and `finishAlone`.
  virtual Plan choose(Scenario& scenario, Inputs inputs, bool mayExplore) = 0;
  virtual void finish(Scenario& scenario, Lane* lane, const Plan& plan, const Outcome& outcome) = 0;
  /// Again and again, while this rank waits for the others to end.
  virtual void linger() {}
  /// Zero where another rank decides. The rank with the most speaks for the job in the report.
  virtual double authorityOver(const Scenario& scenario) const = 0;
};

/// Null for a tuner that works alone. It adds to `notes` what the user should know.
std::unique_ptr<Ranks> ranksFor(Context& context, std::vector<std::string>& notes);

}  // namespace weft::runtime
