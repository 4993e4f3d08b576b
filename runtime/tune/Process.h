#pragma once

#include <atomic>
#include <functional>

#include "tune/Tuner.h"

namespace weft::runtime {

/// The site's tuner, described now if this is its first use.
Tuner& tunerOf(weft_site& site);

/// The site's tuner if it has one yet. It takes no lock.
inline Tuner* existingTuner(weft_site& site) {
  const weft_tuner* known = __atomic_load_n(&site.tuner_, __ATOMIC_ACQUIRE);
  return known ? known->running : nullptr;
}

/// Runs the job on the runtime's own thread, which takes no signals.
void runInBackground(std::function<void()> job);

/// Visits each tuner with its lock held.
void forEachTuner(const std::function<void(Tuner&)>& visit);

/// False in a job, but for rank 0 until it has written the report of all.
inline std::atomic<bool> writesReport = true;
void writeReport(const std::string& text);

/// Saves every tuner's knowledge and writes the report.
void flushAll();

/// The JSON of one tuner in the report. Hold its lock.
std::string reportOf(const Tuner& tuner);

}  // namespace weft::runtime
