#include "tune/Meters.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "tune/CacheFolder.h"
#include "tune/Intrusion.h"

namespace weft::runtime {
namespace {

double secondsOn(clockid_t clock, time_t origin = 0) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec - origin) + 1e-9 * static_cast<double>(time.tv_nsec);
}

std::optional<std::uint64_t> countIn(const std::string& path) {
  std::optional<std::string> text = readWholeFile(path);
  return text ? std::optional(std::strtoull(text->c_str(), nullptr, 10)) : std::nullopt;
}

}  // namespace

double systemSeconds() {
  static const auto origin = static_cast<time_t>(secondsOn(CLOCK_MONOTONIC));
  return secondsOn(CLOCK_MONOTONIC, origin);
}

double clockOverhead() {
  static const double overhead = [] {
    std::array<double, 31> gaps{};
    for (double& gap : gaps) {
      gap = -systemSeconds();
      gap += systemSeconds();
    }
    std::ranges::sort(gaps);
    return gaps[gaps.size() / 2];
  }();
  return overhead;
}

EnergyMeter::EnergyMeter(const std::string& root) {
  for (int index = 0;; ++index) {
    std::string zone = root + "/intel-rapl:" + std::to_string(index);
    std::optional<std::uint64_t> range = countIn(zone + "/max_energy_range_uj");
    if (!range) break;
    // The platform's zone includes the packages.
    if (readWholeFile(zone + "/name").value_or("").starts_with("psys")) continue;
    counters_.push_back({zone + "/energy_uj", *range});
    if (countIn(counters_.back().path)) continue;
    problem_ = "'" + counters_.back().path + "' can't be read (" + std::strerror(errno) +
               "); by default only root may";
    counters_.clear();
    return;
  }
  if (counters_.empty()) problem_ = "'" + root + "' has no RAPL counters, as in most virtual machines";
}

std::vector<std::uint64_t> EnergyMeter::read() const {
  std::vector<std::uint64_t> counts;
  counts.reserve(counters_.size());
  for (const Counter& counter : counters_) counts.push_back(countIn(counter.path).value_or(0));
  return counts;
}

double EnergyMeter::joulesSince(const std::vector<std::uint64_t>& before) const {
  std::vector<std::uint64_t> after = read();
  std::uint64_t microjoules = 0;
  for (size_t at = 0; at < after.size(); ++at)
    microjoules += after[at] - before[at] + (after[at] < before[at] ? counters_[at].range : 0);
  return 1e-6 * static_cast<double>(microjoules);
}

Usage Usage::now() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return {secondsOn(CLOCK_THREAD_CPUTIME_ID),
          secondsOn(CLOCK_PROCESS_CPUTIME_ID),
          usage.ru_minflt,
          usage.ru_majflt,
          usage.ru_nvcsw,
          usage.ru_nivcsw,
          usage.ru_maxrss};
}

double Usage::timeTakenByOthers(const Usage& before, double seconds) const {
  double own = threadSeconds - before.threadSeconds;
  // A call that waits, or that shares its work with other threads, is rightly judged by the wall clock.
  bool alone = waits == before.waits && processSeconds - before.processSeconds < 1.05 * own;
  return alone && preemptions > before.preemptions ? std::max(seconds - own, 0.0) : 0;
}

double Usage::excuse(const Usage& before, double seconds) const {
  bool interrupted = preemptions > before.preemptions || diskFaults > before.diskFaults;
  double away = interrupted ? std::max(seconds - (threadSeconds - before.threadSeconds), 0.0) : 0;
  return 10e-6 + away + std::min(10e-6 * static_cast<double>(faults - before.faults), 100e-6 + seconds / 2);
}

double Usage::bytesSince(const Usage& before) const {
  return static_cast<double>(
      std::max((faults - before.faults) * getpagesize(), (peakKilobytes - before.peakKilobytes) * 1024));
}

}  // namespace weft::runtime

int weft_cpu_cores() {
  weft::runtime::Intrusion intrusion;
  // First asked when the library loads, before the program pins its threads.
  static const long cores = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : sysconf(_SC_NPROCESSORS_ONLN);
  }();
  return std::max(cores, 1L);
}

weft_integer weft_cpu_cache(int level) {
  weft::runtime::Intrusion intrusion;
  constexpr std::array names{_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE};
  return level >= 1 && level <= 3 ? std::max(sysconf(names[level - 1]), 0L) : 0;
}

int weft_cpu_line() {
  weft::runtime::Intrusion intrusion;
  long bytes = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
  return bytes > 0 ? bytes : 64;
}
