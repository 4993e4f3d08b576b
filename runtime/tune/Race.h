#pragma once

#include <deque>
#include <functional>

#include "tune/Context.h"
#include "tune/Judge.h"
#include "tune/Records.h"

namespace weft::runtime {

/// Finds the best candidate of one scenario: says which to try next, and takes the samples.
///
/// Candidates run in shuffled rounds, so that what slows the machine slows them all. While the searches
/// have new settings to offer, a round screens those beside the front runner; after that it holds all that
/// the Judge has left standing. The race is settled when one remains.
class Race {
public:
  /// Whether a candidate can run the call at hand.
  using Ready = std::function<bool(Candidate&)>;

  /// The space and the inputs must outlive it.
  Race(Context& context, const weft_space& space, const weft_input* inputs, std::uint64_t seed);

  /// The candidate with that configuration, made if it is new.
  Candidate& enter(const Configuration& configuration);
  /// Whether this scenario's ranges and filter allow it.
  bool permits(const Configuration& configuration) const;
  /// Tries first, and searches from, what won in a similar scenario.
  void startFrom(const Configuration& winner);
  void resume(const ScenarioRecord& record);
  /// Adds the race's part to a record, and takes all that it adds as saved.
  void store(ScenarioRecord& record);

  Candidate& original() { return candidates_.front(); }
  const Candidate& original() const { return candidates_.front(); }
  /// The best so far.
  Candidate& leader() const { return *leader_; }
  /// The best that is ready, if the leader isn't.
  Candidate& standIn(const Ready& ready);
  const std::deque<Candidate>& candidates() const { return candidates_; }
  /// Those that are active, and those set aside.
  const std::vector<Candidate*>& contenders() const { return contenders_; }
  bool settled() const { return settled_ || context_.budget.capped(); }
  /// Whether exploring again could change anything.
  bool hasRivals() const;
  bool seldomCalled() const { return seldomCalled_; }
  unsigned restarts() const { return restarts_; }

  /// Null when it is settled, or waiting for code or for budget.
  Candidate* nextTrial(const Ready& ready);
  /// When settled: now and then, a candidate that never had a fair trial.
  Candidate* secondChance(const Ready& ready);
  /// What a call of it loses against the code as written.
  double lossOf(const Candidate& candidate) const;
  /// Pays for a call of a trial.
  void charge(Candidate& candidate, double seconds);
  /// Pays for a call that was too cold to be a sample, and returns what it lost.
  double chargeWarmUp(const Candidate& candidate, double seconds);

  /// The candidate has a new sample.
  void sampled(Candidate& candidate);
  /// A call of it gave no sample.
  void fruitless(Candidate& candidate, const char* reason);
  void exclude(Candidate& candidate, Verdict verdict, std::string reason);
  void accept(int version, std::optional<Setting> proposal);

  /// A trial for another rank to make, if there is one. The caller lowers its `lent` when that is over.
  Candidate* lend();
  /// Takes the sample of such a trial. `sharers` ranks divide its cost.
  void takeLent(Candidate& candidate, std::span<const double> sample, double excuse, size_t sharers);
  /// Settles on what another rank's race has found, and forgets its own samples.
  void adopt(Candidate& winner);
  /// A cold call is followed by a warm one at once, unless no warmth could save the candidate.
  bool wantsWarmCall(const Candidate& candidate) const;

  /// Conditions have changed, and the leader now takes `seconds`: forgets the samples and explores again.
  void restart(double seconds);
  /// The goal or the field has changed: judges again by the same samples.
  void rehear();
  /// Whether a beaten candidate now looks clearly better than the leader.
  bool overtaken() const;
  /// A fork's child has no other threads, and its parent saves what they know so far.
  void afterFork();

private:
  enum class Searching { Open, Asked, Over };

  Judge judge() const;
  void review();
  void conclude();
  void extendSearches();
  void planRound(const Ready& ready);
  bool owedATrial(const Candidate& candidate) const;
  bool affordable(const Candidate& candidate) const;
  bool underway(const Candidate& candidate) const;
  void reopen();

  Context& context_;
  const weft_space& space_;
  const weft_input* inputs_;
  Random random_;

  std::deque<Candidate> candidates_;
  std::vector<Candidate*> contenders_;
  /// Those with samples.
  std::vector<Candidate*> field_;
  Candidate *leader_ = nullptr, *current_ = nullptr;
  /// The next to run is last.
  std::vector<Candidate*> round_;
  /// For each version.
  std::vector<Searching> searching_;
  std::optional<Configuration> start_;

  bool settled_ = false;
  /// Earlier runs called it so seldom that no budget could build up.
  bool seldomCalled_ = false;
  unsigned era_ = 0, hearing_ = 0, restarts_ = 0, sinceFront_ = 0;
  std::uint64_t samples_ = 0, chances_ = 0;
  double trialSeconds_ = 0;
};

/// The code as written: the original with its knobs at their initial values, or the nearest allowed.
Configuration baselineOf(const Description& description, const weft_space& space, const weft_input* inputs);

}  // namespace weft::runtime
