#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tune/Goal.h"

namespace weft::runtime {

/// The monotonic clock, in seconds since the library was loaded.
double systemSeconds();

/// What reading the clock twice takes.
double clockOverhead();

/// The RAPL counters of the processor packages, through Linux's powercap.
class EnergyMeter {
public:
  /// `root` is /sys/class/powercap, or a folder laid out like it.
  explicit EnergyMeter(const std::string& root);

  /// Why there are no counters, or nothing.
  const std::string& problem() const { return problem_; }
  std::vector<std::uint64_t> read() const;
  /// Each counter may have wrapped once since.
  double joulesSince(const std::vector<std::uint64_t>& before) const;

private:
  struct Counter {
    std::string path;
    std::uint64_t range;
  };

  std::vector<Counter> counters_;
  std::string problem_;
};

/// The operating system's counts for the calling thread and the process, at one moment.
struct Usage {
  double threadSeconds = 0, processSeconds = 0;
  long faults = 0, diskFaults = 0, waits = 0, preemptions = 0, peakKilobytes = 0;

  static Usage now();

  /// How much of `seconds`, all since `before`, other programs had this thread's processor.
  double timeTakenByOthers(const Usage& before, double seconds) const;
  /// How much of `seconds` a first call could owe to cold caches, page faults and preemption.
  double excuse(const Usage& before, double seconds) const;
  /// The memory newly touched since `before`, or by which the process's peak has grown.
  double bytesSince(const Usage& before) const;
};

}  // namespace weft::runtime
