#include "tune/Space.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>

#include "weft/site.h"

namespace weft::runtime {
namespace {

/// So that 0.1 + 2 * 0.1 is the 0.3 that the user meant.
double withoutRoundingError(double value) {
  if (value == std::floor(value)) return value;
  std::array<char, 32> text{};
  auto end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 14).ptr;
  std::from_chars(text.begin(), end, value);
  return value;
}

}  // namespace

Axis::Axis(const weft_range& range) {
  if (range.kind_ == Linear) {
    double steps = std::floor((range.high - range.low) / range.step + 1e-9);
    if (steps >= 0 && std::isfinite(steps)) size_ = std::min<double>(steps + 1, INT_MAX);
    low_ = range.low;
    step_ = range.step;
    return;
  }
  std::vector<double> values;
  if (range.kind_ == List) {
    for (int at = 0; at < range.count; ++at)
      if (std::ranges::find(values, range.values[at]) == values.end()) values.push_back(range.values[at]);
  } else {
    for (int exponent = range.low > 0 ? -62 : 0; exponent < 63; ++exponent)
      if (double power = std::ldexp(1, exponent); power >= range.low && power <= range.high)
        values.push_back(power);
  }
  size_ = values.size();
  listed_ = std::make_shared<const std::vector<double>>(std::move(values));
}

double Axis::at(std::uint32_t index) const {
  return listed_ ? (*listed_)[index] : withoutRoundingError(low_ + index * step_);
}

std::uint32_t Axis::nearest(double value) const {
  if (!listed_) {
    double steps = std::round((value - low_) / step_);
    return steps > 0 ? std::min<double>(steps, size_ - 1) : 0;
  }
  auto distance = [&](double listed) { return std::abs(listed - value); };
  return std::ranges::min_element(*listed_, {}, distance) - listed_->begin();
}

bool Axis::spans(double value) const {
  if (size_ == 0) return false;
  if (!listed_) return value >= std::min(at(0), at(size_ - 1)) && value <= std::max(at(0), at(size_ - 1));
  auto [least, greatest] = std::ranges::minmax(*listed_);
  return value >= least && value <= greatest;
}

}  // namespace weft::runtime

using weft::runtime::Axis;

weft_range weft_linear(double low, double high, double step) {
  return {.low = low, .high = high, .step = step, .kind_ = Axis::Linear};
}

weft_range weft_pow2(double low, double high) {
  return {.low = low, .high = high, .kind_ = Axis::PowersOfTwo};
}

weft_range weft_list(const double* values, int count) {
  return {.values = values, .count = count, .kind_ = Axis::List};
}

void weft_set_range(weft_space* space, int knob, weft_range range, double initial) {
  if (knob < 0 || knob >= std::ssize(space->axes)) return;
  Axis axis(range);
  if (axis.size() == 0) axis = Axis(weft_list(&initial, 1));
  space->initial[knob] = axis.spans(initial) ? initial : axis.at(axis.nearest(initial));
  space->axes[knob] = std::move(axis);
}

void weft_set_own_value_(weft_space* space, int knob, double value) {
  if (std::isfinite(value)) space->initial[knob] = value;
}

int weft_knob_count(const weft_space* space, int knob) {
  return knob >= 0 && knob < std::ssize(space->axes) ? space->axes[knob].size() : 0;
}

double weft_knob_value(const weft_space* space, int knob, int index) {
  return index >= 0 && index < weft_knob_count(space, knob) ? space->axes[knob].at(index) : NAN;
}
