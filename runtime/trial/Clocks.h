#pragma once

#include <ctime>

namespace weft::runtime::trial {

inline double secondsOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// From this length on, a call is worth the system calls that leave out what other programs took of it.
constexpr double longCall = 30e-6;

}  // namespace weft::runtime::trial
