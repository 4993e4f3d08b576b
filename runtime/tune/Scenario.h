#pragma once

#include <deque>

#include "tune/Auditor.h"
#include "tune/Lane.h"
#include "tune/Race.h"
#include "tune/Timeline.h"
#include "tune/Watch.h"

namespace weft::runtime {

enum class Purpose {
  /// Not measured, and nothing will change.
  Fixed,
  /// Not measured, while the race waits for code, budget or an update.
  Waiting,
  Trial,
  /// A settled scenario's second chance for a candidate.
  Retry,
  /// A sample of the winner, for drift.
  Watch
};

/// What one call, or one measured region, runs and why.
struct Plan {
  Candidate* candidate = nullptr;
  Purpose purpose = Purpose::Waiting;
  const weft_choice* choice = nullptr;
  /// Run the original too, and compare.
  bool check = false;

  bool explores() const { return purpose == Purpose::Trial || purpose == Purpose::Retry; }
  bool measures() const { return explores() || purpose == Purpose::Watch; }
};

/// How a measured call went.
struct Outcome {
  /// A value for each metric; empty if the call is no sample.
  std::span<const double> sample;
  /// Why it is none, where that counts against the candidate.
  const char* failure = nullptr;
  bool guardFailed = false;
  double excuse = 0;
};

/// One tuple of keys: turns the race's decisions into leases for calls, and calls into samples.
class Scenario {
public:
  /// `shaped` is the space where the ranges depend on the inputs.
  Scenario(Context& context, Inputs inputs, std::optional<weft_space> shaped);

  /// Runs this and explores nothing. It is checked first, unless `trusted`.
  void fix(Candidate& candidate, bool trusted);
  /// Runs the best that is known under the goal in force, and explores nothing.
  void followLeader();
  void resume(const ScenarioRecord& record);
  /// What it has learned and done since it was last asked.
  ScenarioRecord takeNews();
  Lane& addLane(Tuner& tuner) {
    return lanes_.emplace_back(tuner, *this, inputs_.data(), race_.original().choice.get());
  }

  /// Decides a call whose lease has run out, counts it and grants the next lease.
  Plan plan(Lane& lane, Inputs inputs, bool mayExplore);
  /// The choice in force since the last update, made now if it hasn't been.
  Plan held(Inputs inputs, bool mayExplore);
  /// The update that has just passed leaves its choice as it is.
  void keepHeld() { heldSince_.epoch = context_.epoch; }
  /// Takes a measurement. `lane` is null for a region apart from the site.
  void finish(Lane* lane, const Plan& plan, const Outcome& outcome);
  /// What the race says to run, and what `finish` does, where no other rank has a say.
  Plan chooseAlone(Inputs inputs, bool mayExplore);
  void finishAlone(Lane* lane, const Plan& plan, const Outcome& outcome);
  bool canRun(Candidate& candidate, Inputs inputs) { return codeFor(candidate, inputs) != nullptr; }
  void checked(Candidate& candidate, bool same);
  void audited(Candidate& candidate, double error);
  void drop(Candidate& candidate, std::string reason);
  /// For time lost on exploring that no sample shows.
  void charge(double seconds);
  void revokeLeases();
  /// Explores again, because something other than the candidates has changed what a call costs.
  void restart();
  void goalChanged();
  void afterFork();

  Race& race() { return race_; }
  const Race& race() const { return race_; }
  const Candidate& best() const { return fixed_ ? *fixed_ : race_.leader(); }
  bool fixed() const { return fixed_ != nullptr; }
  bool settled() const { return fixed_ || race_.settled(); }
  /// Whether an update would leave it as it is.
  bool atRest() const { return settled() && held_.candidate == &best(); }
  /// Whether all that is left to try is code that it hasn't run long enough to earn.
  bool tooCold() const;
  Inputs inputs() const { return inputs_.all(); }
  const std::vector<double>& features() const { return features_; }
  const Auditor& auditor() const { return auditor_; }
  const Timeline& timeline() const { return timeline_; }
  std::uint64_t calls() const;
  std::uint64_t guardFailures() const;

  /// Of this run.
  struct Tally {
    std::uint64_t trials = 0, guardFailures = 0;
    double seconds = 0, trialSeconds = 0, lostSeconds = 0;
  };
  const Tally& tally() const { return tally_; }

private:
  Plan choose(Inputs inputs, bool mayExplore);
  void resolve(Plan& plan, Inputs inputs);
  const weft_choice* codeFor(Candidate& candidate, Inputs inputs, double seconds = 0);
  void seekCode(Inputs inputs, const Lane& lane, double seconds);
  double account(Lane& lane);
  bool updateDue() const;
  weft_word waitingLease(Lane& lane, const Candidate& candidate, weft_word callsSince) const;
  weft_word watchLease(const Lane& lane) const;
  void grant(Lane& lane, Candidate& candidate, weft_word count);
  unsigned batchSize(double seconds) const;
  bool addToBatch(Candidate& candidate, std::span<const double> call);
  bool isWarm(Candidate& candidate, const Outcome& outcome);
  void takeTrial(Candidate& candidate, const Outcome& outcome);
  bool takeWatch(Candidate& winner, std::span<const double> call);

  Context& context_;
  StoredInputs inputs_;
  std::vector<double> features_;
  std::optional<weft_space> shaped_;
  Race race_;
  Auditor auditor_{context_, race_};
  Watch watch_;
  Timeline timeline_;
  std::deque<Lane> lanes_;
  Candidate* fixed_ = nullptr;
  bool trusted_ = false, followsLeader_ = false;
  /// The winner before the latest restart, until it is settled again.
  const Candidate* formerWinner_ = nullptr;
  unsigned fruitless_ = 0;

  Plan held_;
  struct {
    std::uint64_t epoch = 0, calls = 0;
    double time = 0;
    unsigned samples = 0;
  } heldSince_;

  Tally tally_;
  double earlierSeconds_ = 0, unsoughtSeconds_ = 0;
  struct {
    double seconds = 0, calls = 0;
  } saved_;
};

}  // namespace weft::runtime
