#pragma once

#include <span>

#include "tune/Candidate.h"

namespace weft::runtime {

/// Decides, from the samples so far, which of a scenario's candidates are out of the race.
///
/// Every candidate is compared with the front runner by a sequential test: it is out once it trails by more
/// than the noise explains, so a clear loser costs two samples and only near ties, which cost next to
/// nothing to run, are sampled for long. The noise is pooled over the candidates, which lets a candidate
/// with two samples borrow what the others have shown. The original gets a head start of the margin.
class Judge {
public:
  /// `field` holds the candidates that have samples, whatever their verdict.
  Judge(const Goal& goal, const Options& options, const Candidate& original,
        std::span<Candidate* const> field);

  /// The active candidate that looks best, or null.
  Candidate* front() const { return front_; }
  /// Whether the front runner is ahead of this one clearly enough to be run instead for the time being.
  bool leads(const Candidate& other) const;
  /// Whether its one sample is well behind the front runner.
  bool trails(const Candidate& candidate) const;
  /// Whether it was beaten by a lead that later samples haven't borne out.
  bool misjudged(const Candidate& candidate) const;
  /// Gives a verdict and its reason, if the samples allow one. `warm`: its code has run before.
  void judge(Candidate& candidate, bool warm) const;

private:
  double score(const Candidate& candidate) const;
  double error(const Candidate& candidate) const;
  bool ahead(const Candidate& one, const Candidate& other) const;
  bool sampledEnough(const Candidate& candidate) const;
  bool surelyFeasible(const Candidate& candidate) const;
  double handicap(const Candidate& candidate) const;
  bool hopeless(const Candidate& candidate, bool warm) const;
  void judgeByConstraint(Candidate& candidate, int limit) const;

  const Goal& goal_;
  const Candidate& original_;
  double margin_;
  double noise_ = 0, strictness_ = 0;
  Candidate* front_ = nullptr;
};

}  // namespace weft::runtime
