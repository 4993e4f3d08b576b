#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "weft/tune.h"

namespace weft::runtime {

/// A value for every knob of a tuner.
using Setting = std::vector<double>;

/// The values of one knob. A linear range isn't spelled out, so it may be huge.
class Axis {
public:
  enum Kind { Linear, PowersOfTwo, List };

  explicit Axis(const weft_range& range);

  std::uint32_t size() const { return size_; }
  double at(std::uint32_t index) const;
  /// The axis must not be empty.
  std::uint32_t nearest(double value) const;
  /// Whether the value lies between the least and the greatest.
  bool spans(double value) const;

private:
  std::uint32_t size_ = 0;
  double low_ = 0, step_ = 0;
  std::shared_ptr<const std::vector<double>> listed_;
};

}  // namespace weft::runtime

/// What the knobs may be in one scenario.
struct weft_space {
  std::vector<weft::runtime::Axis> axes;
  weft::runtime::Setting initial;
};
