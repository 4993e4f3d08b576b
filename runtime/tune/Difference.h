#pragma once

#include <cstddef>

namespace weft::runtime {

/// Sums up how far the numbers of one result lie from the exact ones.
class Difference {
public:
  /// Stands for an error that has no size, such as a NaN in place of a number.
  static constexpr double unbounded = 1e30;

  void add(long double given, long double exact);
  /// `type` is as for weft_compare_as.
  void add(int type, const char* given, const char* exact, std::size_t bytes);
  /// `norm` is as for weft_audit.
  double size(int norm) const;

private:
  template <class Number>
  void addAll(const char* given, const char* exact, std::size_t bytes);
  template <class Real>
  void addPair(Real given, Real exact);

  double squares_ = 0, exactSquares_ = 0, sum_ = 0, largest_ = 0;
  std::size_t count_ = 0;
  bool unbounded_ = false;
};

}  // namespace weft::runtime
