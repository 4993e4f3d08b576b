#include "tune/Difference.h"

#include <weft/approx.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace weft::runtime {

template <class Real>
void Difference::addPair(Real given, Real exact) {
  ++count_;
  if (!std::isfinite(given) || !std::isfinite(exact)) {
    unbounded_ |= given != exact && !(std::isnan(given) && std::isnan(exact));
    return;
  }
  auto apart = static_cast<double>(std::abs(given - exact));
  squares_ += apart * apart;
  exactSquares_ += static_cast<double>(exact * exact);
  sum_ += apart;
  largest_ = std::max(largest_, apart);
}

template <class Number>
void Difference::addAll(const char* given, const char* exact, std::size_t bytes) {
  using Real =
      std::conditional_t<(sizeof(Number) <= 4 || std::is_same_v<Number, double>), double, long double>;
  // A copy stays in registers, which the bytes could otherwise alias.
  Difference sums = *this;
  for (std::size_t at = 0; at + sizeof(Number) <= bytes; at += sizeof(Number)) {
    Number one, other;
    std::memcpy(&one, given + at, sizeof one);
    std::memcpy(&other, exact + at, sizeof other);
    sums.addPair<Real>(one, other);
  }
  *this = sums;
}

void Difference::add(long double given, long double exact) { addPair(given, exact); }

void Difference::add(int type, const char* given, const char* exact, std::size_t bytes) {
  if (type == WEFT_RESTORED) return;
  switch ((type & 0xff) == WEFT_FLOAT ? (type & ~0xff) | WEFT_DOUBLE : type) {
    case WEFT_ARRAY(WEFT_INT, 1): return addAll<std::int8_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_INT, 2): return addAll<std::int16_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_INT, 4): return addAll<std::int32_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_INT, 8): return addAll<std::int64_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_UNSIGNED, 1): return addAll<std::uint8_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_UNSIGNED, 2): return addAll<std::uint16_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_UNSIGNED, 4): return addAll<std::uint32_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_UNSIGNED, 8): return addAll<std::uint64_t>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_DOUBLE, sizeof(float)): return addAll<float>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_DOUBLE, sizeof(double)): return addAll<double>(given, exact, bytes);
    case WEFT_ARRAY(WEFT_DOUBLE, sizeof(long double)): return addAll<long double>(given, exact, bytes);
    default: unbounded_ |= !std::equal(given, given + bytes, exact);
  }
}

double Difference::size(int norm) const {
  if (unbounded_) return unbounded;
  if (largest_ == 0) return 0;
  auto count = static_cast<double>(count_);
  // Squares of very large or very small numbers are out of range, and then prove nothing.
  bool inRange = std::isnormal(squares_) && std::isfinite(exactSquares_);
  double error = largest_;
  if (norm == WEFT_MEAN) error = sum_ / count;
  if (norm == WEFT_RMS && inRange) error = std::sqrt(squares_ / count);
  if (norm == WEFT_RELATIVE) error = inRange ? std::sqrt(squares_ / exactSquares_) : unbounded;
  return std::min(error, unbounded);
}

}  // namespace weft::runtime
