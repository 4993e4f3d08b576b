#pragma once

#include <span>
#include <string>
#include <vector>

#include "tune/Series.h"
#include "tune/Space.h"

namespace weft::runtime {

struct Metric {
  enum Kind { Time, Throughput, CpuTime, Memory, Energy, Recorded, Error, Messages, MessageBytes };

  std::string name;
  Kind kind = Recorded;

  /// Whether outside load inflates it.
  bool noisy() const { return kind == Time || kind == CpuTime || kind == Energy; }
};

/// A metric or a knob, as a goal names it.
struct Field {
  std::string name;
  enum Source { OfMetric, OfKnob, InverseTime } source = OfMetric;
  int index = 0;

  Estimate in(std::span<const Estimate> metrics, const Setting& knobs) const;
};

struct Term {
  Field field;
  double coefficient = 1;
};

struct Constraint {
  std::string goal;
  Field field;
  bool upper = true, strict = false;
  double value = 0, confidence = 0;
  int priority = 0;
  /// It bounds the error that audits measure, in every call and not on average.
  bool audited = false;
};

/// How a candidate fares under a goal. Less is better throughout.
struct Standing {
  struct Limit {
    /// By how much the constraint is missed; zero or less where it is met.
    double excess = 0;
    double deviation = 0;
  };

  /// In order of priority.
  std::vector<Limit> limits;
  /// The rank, negated where the goal maximizes.
  double value = 0;
  /// The logarithm of `value`, so that differences are ratios.
  double score = 0;
  /// The deviation of one sample's score.
  double noise = 0;
  unsigned freedom = 0;

  bool feasible() const;
  /// The first constraint that the two miss by different amounts, or -1. Comparing there first, and ranks
  /// last, is mARGOt's relaxation: where no candidate meets a constraint, the closest is kept.
  int decidingLimit(const Standing& other) const;
};

/// One of mARGOt's states: a rank, and constraints in order of priority.
struct Goal {
  std::string name;
  bool maximize = false, geometric = false;
  std::vector<Term> terms;
  std::vector<Constraint> constraints;
  /// Its rank is made of times and energy alone, so a trial that takes longer is likely a loss.
  bool followsTime = false;

  /// Whether the rank is simply less time.
  bool seeksSpeed() const;
  Standing assess(std::span<const Estimate> metrics, const Setting& knobs) const;
  /// Differs where verdicts reached under one goal don't hold under the other.
  std::string signature() const;
};

}  // namespace weft::runtime
