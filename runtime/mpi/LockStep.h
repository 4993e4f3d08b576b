#pragma once

#include "mpi/Agreement.h"
#include "tune/Ranks.h"

namespace weft::runtime {

/// Holds all ranks to the same choice at their n-th call of a site. Rank 0 runs the race, on the worst rank's
/// samples.
///
/// The ranks meet at agreed steps. Each meeting brings the samples of the step before, and settles what runs
/// until the next. Where one fails, all go back to the leader of the last that didn't.
class LockStep : public Ranks {
public:
  LockStep(const Context& context, std::vector<std::string>& notes);

  Plan choose(Scenario& scenario, Inputs inputs, bool mayExplore) override;
  void finish(Scenario& scenario, Lane* lane, const Plan& plan, const Outcome& outcome) override;
  double authorityOver(const Scenario&) const override { return job_.rank() == 0 ? 2 : 0; }

private:
  void meet(Scenario& scenario, Inputs inputs);
  void combine(Message& own, const Message& other) const;
  Message decide(Scenario& scenario, Inputs inputs, const Message& vote);
  void adopt(Scenario& scenario, const Message& decision);
  void missMeeting();
  void note(const std::string& text);

  const Context& context_;
  std::vector<std::string>& notes_;
  Job& job_;
  Agreement agreement_;
  /// For each metric, whether less of it is worse.
  std::vector<bool> wantsMore_;

  std::uint64_t step_ = 0, nextMeeting_ = 0;
  unsigned missed_ = 0;
  double lastStepAt_ = NAN;
  /// What runs until the next meeting, and after one that fails. Nothing stands for the code as written.
  std::optional<Configuration> held_, fallback_;
  /// Of the last step before that meeting. Only that one is measured.
  Purpose purpose_ = Purpose::Waiting;
  /// That step's sample and whether its guard failed, and on rank 0 what it was for.
  std::vector<double> sample_;
  double excuse_ = 0;
  bool hasFailed_ = false;
  Scenario* measured_ = nullptr;
  Lane* lane_ = nullptr;
  Plan plan_;
};

}  // namespace weft::runtime
