#pragma once

#include <algorithm>

namespace weft::runtime {

/// What a tuner may still lose, in seconds against the code as written.
///
/// It starts with a small allowance, earns a share of the time that passes and half of what its choices
/// gain, and pays for each trial. So a search that is winning goes on, and one that isn't slows to a trickle.
class Budget {
public:
  explicit Budget(double cap) : cap_(cap) {}

  /// Earns `share` of the time since the last call.
  void advance(double now, double share) {
    if (now > last_) balance_ += share * (now - last_);
    last_ = std::max(last_, now);
  }

  void start(double now) { last_ = now; }
  void add(double seconds) { balance_ += seconds; }

  /// A negative loss is a gain.
  void charge(double loss) {
    balance_ -= loss > 0 ? loss : loss / 2;
    lost_ += std::max(loss, 0.0);
  }

  /// For a trial that had to be made whatever it cost: it may empty the budget but leaves no debt.
  void chargeWithoutDebt(double loss) {
    double floor = std::min(balance_, 0.002);
    charge(loss);
    balance_ = std::max(balance_, floor);
  }

  bool affords(double loss) const { return loss <= 0 || loss <= balance_; }
  bool capped() const { return lost_ >= cap_; }
  double balance() const { return balance_; }

  static constexpr double allowance = 0.02;

private:
  double cap_, balance_ = allowance, lost_ = 0, last_ = 0;
};

}  // namespace weft::runtime
