#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "../../examples/staging/stopwatch.h"

template <class Work>
double medianMilliseconds(int count, Work work) {
  std::vector<double> times(count);
  for (double& time : times) time = millisecondsOf(work);
  std::sort(times.begin(), times.end());
  return times[count / 2];
}

inline std::string powerSource(int exponent) {
  std::string source = "long power(long x) { return 1L";
  for (int i = 0; i < exponent; i++) source += " * x";
  return source + "; }\n";
}
