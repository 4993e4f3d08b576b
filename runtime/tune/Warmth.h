#pragma once

#include <cstdint>

namespace weft::runtime {

/// Tells when a virtual machine has finished compiling one candidate.
///
/// Hot code soon crosses the thresholds at which it is compiled again. So a candidate that has run for a
/// while, with the compilers at rest throughout, is as good as it will get.
class Warmth {
public:
  /// Takes a call, and returns whether it may be a sample. `activity` changes while the compilers work.
  /// `isNewCode` is false where other calls have run the same code. `excuse` is the time that page faults may
  /// have taken, as they do until the heap has grown to suit the candidate.
  bool take(double seconds, double excuse, std::uint64_t activity, bool isNewCode) {
    if (activity != activity_) {
      quiet_ = {};
      ++disturbances_;
    } else {
      quiet_.add(seconds);
    }
    activity_ = activity;
    isBrief_ = seconds < 50e-6;
    // One compile may be another method's. Several in a row are likely this one's.
    const bool isClimbing = (isNewCode && !reached_) || disturbances_ > 2;
    const bool isRested = quiet_.covers(isClimbing ? longQuiet : shortQuiet) && excuse < 50e-6 + seconds / 5;
    const bool isWarm =
        isRested || seconds >= longCall || spent_.covers(isNewCode ? longPatience : shortPatience);
    if (!isWarm) spent_.add(seconds);
    if (isWarm) disturbances_ = 0;
    reached_ |= isWarm;
    return isWarm;
  }

  /// Whether it has been warm in this run.
  bool reached() const { return reached_; }
  /// Whether its latest call was so short that asking the system about it would cost more.
  bool isBrief() const { return isBrief_; }

private:
  /// A length of running, of which either the time or the calls will do.
  struct Stint {
    double seconds;
    unsigned calls;

    void add(double call) { seconds += call, ++calls; }
    bool covers(Stint wanted) const { return seconds >= wanted.seconds || calls >= wanted.calls; }
  };

  /// HotSpot's last tier takes 15,000 calls, or 40,000 trips of a loop.
  static constexpr Stint longQuiet{0.15, 20000}, shortQuiet{0.015, 2000};
  /// The compilers of a large program may never rest.
  static constexpr Stint longPatience{2, 400000}, shortPatience{0.5, 100000};
  /// Its loops were replaced by compiled ones early on.
  static constexpr double longCall = 1;

  Stint quiet_{}, spent_{};
  std::uint64_t activity_ = 0;
  unsigned disturbances_ = 0;
  bool reached_ = false, isBrief_ = false;
};

}  // namespace weft::runtime
