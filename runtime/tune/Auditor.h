#pragma once

#include <cstdint>

#include "tune/Race.h"

namespace weft::runtime {

/// Keeps one scenario's approximate candidates within the bound on their error.
///
/// An audit runs a call both ways, and its caller gets the exact result. A candidate runs alone only after
/// several audits in a row have left room under the bound, and only for a few calls at a time. One that
/// breaks the bound is out at once, and all others must prove themselves again, since the input has changed.
/// Now and then a faster candidate that is out is audited, so that it can come back.
class Auditor {
public:
  struct Tally {
    std::uint64_t audits = 0, overBound = 0, backOffs = 0;
  };

  Auditor(const Context& context, Race& race) : context_(context), race_(race) {}

  bool enabled() const { return context_.description.options.errorMetric >= 0; }
  /// What runs in place of `chosen`, in a call that is no trial.
  Candidate& steer(Candidate& chosen, bool settled, std::uint64_t calls);
  /// How many calls the candidate may run from now on without an audit.
  std::uint64_t credit(const Candidate& candidate, std::uint64_t calls) const;
  /// The same on one thread, whose inputs the audits of others say little about.
  std::uint64_t threadCredit(const Candidate& candidate, std::uint64_t callsSinceAudit) const;
  /// Takes an audit's error. Returns whether the race must be judged again.
  bool take(Candidate& candidate, double error, std::uint64_t calls);

  const Tally& tally() const { return tally_; }

private:
  double bound() const;
  double ceilingOf(const Candidate& candidate) const;
  bool trusted(const Candidate& candidate) const;
  std::uint64_t gap(const Candidate& candidate) const;
  Candidate* nextProbe(Candidate& chosen);
  std::uint64_t probeGap(const Candidate& failed) const;

  const Context& context_;
  Race& race_;
  std::uint64_t probeAt_ = 0;
  unsigned failedProbes_ = 0;
  Tally tally_;
};

}  // namespace weft::runtime
