#include "tune/Frame.h"

#include <weft/approx.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "tune/Tuner.h"

namespace weft::runtime {
namespace {

/// A call this long is often preempted, so leaving out the slow samples no longer cancels outside load.
constexpr double longCall = 1.5e-3;
/// From here on it pays to ask the system whether a call was preempted.
constexpr double middlingCall = 400e-6;

}  // namespace

void Check::add(void* region, size_t bytes) {
  auto* first = static_cast<char*>(region);
  // A negative count in the site's expression arrives as a huge size, and means nothing to compare.
  if (!first || bytes > PTRDIFF_MAX) return;
  try {
    regions_.push_back({first, std::vector<char>(first, first + bytes)});
  } catch (const std::bad_alloc&) {
    complete_ = false;
  }
}

void Check::rewind() {
  // Regions may overlap, so every result is kept before any is undone.
  std::vector<std::vector<char>> results;
  try {
    for (const Region& region : regions_)
      results.emplace_back(region.bytes, region.bytes + region.copy.size());
  } catch (const std::bad_alloc&) {
    complete_ = false;
  }
  for (Region& region : regions_) std::ranges::copy(region.copy, region.bytes);
  for (size_t at = 0; at < results.size(); ++at) regions_[at].copy = std::move(results[at]);
}

bool Check::same() const {
  return complete_ && std::ranges::all_of(regions_, [](const Region& region) {
           return std::equal(region.copy.begin(), region.copy.end(), region.bytes);
         });
}

double Check::error(int norm) const {
  if (!complete_) return Difference::unbounded;
  double largest = returned.size(norm);
  for (size_t next = 0, at = 0; next <= results_.size(); ++next) {
    Difference difference;
    for (; at < (next < results_.size() ? results_[next].firstRegion : regions_.size()); ++at)
      difference.add(next > 0 ? results_[next - 1].type : WEFT_BYTES, regions_[at].copy.data(),
                     regions_[at].bytes, regions_[at].copy.size());
    largest = std::max(largest, difference.size(norm));
  }
  return largest;
}

void Frame::start() {
  const Description& description = tuner->description();
  timed = true;
  sample.assign(description.metrics.size(), NAN);
  bool counts = std::ranges::any_of(description.metrics, [](const Metric& metric) {
    return metric.kind == Metric::CpuTime || metric.kind == Metric::Memory;
  });
  if (const EnergyMeter* meter = tuner->energyMeter()) energy = meter->read();
  traffic = Job::ofProcess().programTraffic();
  if (counts || (!description.clock && (cold || expected >= middlingCall))) usage = Usage::now();
  startedAt = tuner->readClock();
}

void Frame::stop() {
  if (!timed || std::exchange(stopped, true)) return;
  stoppedAt = tuner->readClock();
  const Description& description = tuner->description();
  double seconds = stoppedAt - startedAt;
  Usage after = usage ? Usage::now() : Usage();
  if (!description.clock) {
    double taken = usage ? after.timeTakenByOthers(*usage, seconds) : 0;
    // A shorter call is simply measured again, since most of its kind run undisturbed.
    if (seconds - taken < longCall) preempted = std::exchange(taken, 0) > seconds / 4 && !cold;
    if (usage && cold) excuse += after.excuse(*usage, seconds) - taken;
    seconds -= taken + clockOverhead();
  }
  seconds = std::max(seconds - stolen, 0.0);
  for (size_t at = 0; at < sample.size(); ++at) {
    if (!std::isnan(sample[at])) continue;
    const EnergyMeter* meter = tuner->energyMeter();
    switch (description.metrics[at].kind) {
      case Metric::Time: sample[at] = seconds; break;
      case Metric::Throughput: sample[at] = 1 / std::max(seconds, 1e-9); break;
      case Metric::CpuTime: sample[at] = after.processSeconds - usage->processSeconds; break;
      case Metric::Memory: sample[at] = after.bytesSince(*usage); break;
      case Metric::Energy: sample[at] = meter ? meter->joulesSince(energy) : seconds; break;
      case Metric::Error: sample[at] = 0; break;
      case Metric::Messages:
        sample[at] = Job::ofProcess().programTraffic().messages - traffic.messages;
        break;
      case Metric::MessageBytes: sample[at] = Job::ofProcess().programTraffic().bytes - traffic.bytes; break;
      case Metric::Recorded: break;
    }
  }
}

Outcome Frame::outcome() const {
  if (guardFailed) return {.failure = "its guard failed", .guardFailed = true};
  if (!timed || outdated || preempted) return {};
  if (!std::ranges::all_of(sample, [](double value) { return std::isfinite(value); }) || sample[0] < 0)
    return {.failure = "a metric had no value"};
  return {.sample = sample, .excuse = excuse};
}

}  // namespace weft::runtime
