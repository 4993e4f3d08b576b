// Times the loop nests that `weft auto` has marked, and tallies them by the values that they run with.
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <map>
#include <mutex>
#include <set>

#include "trial/Clocks.h"
#include "tune/CacheFolder.h"
#include "tune/Inputs.h"
#include "tune/Intrusion.h"
#include "tune/Json.h"
#include "tune/Meters.h"
#include "weft/trial.h"

namespace weft::runtime::trial {
namespace {

constexpr size_t mostTuples = 512, mostContents = 8, mostNestValues = 32, largestCountedArray = 4096;
constexpr int deepestStay = 64, mostSkips = 1024;

/// The runs of a nest with one tuple of scalars. An untimed run counts as the timed one before it.
struct Tally {
  double calls = 0, seconds = 0, ownSeconds = 0, timedCalls = 0;
  /// For each loop, over the timed calls.
  std::vector<double> iterations;
  /// For each array, the hashes of what it held.
  std::vector<std::set<std::uint64_t>> contents;
};

struct Nest {
  /// The empty tuple also takes those for which there is no room.
  std::map<std::vector<weft_integer>, Tally> tallies;
  double calls = 0, latestSeconds = 1;
  /// The nests that it has run inside of.
  std::set<int> callers;
};

struct Census {
  std::mutex mutex;
  std::map<int, Nest> nests;
  pid_t founder = getpid();
};

/// A nest that is running.
struct Stay {
  int number;
  Nest* nest;
  Tally* tally;
  int* skips;
  clockid_t clock;
  double began, innerSeconds, ended;

  /// Handing in the trip counts takes longer than a short nest does, so it comes after this.
  void stopClock() {
    if (ended == 0) ended = secondsOn(clock);
  }
};

Census* census = nullptr;
thread_local std::array<Stay, deepestStay> stays;
thread_local int stayCount = 0;

Tally& tallyFor(Nest& nest, Inputs values) {
  std::vector<weft_integer> scalars;
  for (const weft_input& value : values)
    if (!value.data) scalars.push_back(weft_as_int(value));
  if (nest.tallies.size() >= mostTuples && !nest.tallies.contains(scalars)) scalars.clear();
  Tally& tally = nest.tallies[scalars];
  size_t array = 0;
  for (const weft_input& value : values) {
    if (!value.data) continue;
    if (tally.contents.size() == array) tally.contents.emplace_back();
    std::set<std::uint64_t>& seen = tally.contents[array++];
    if (value.bits == 0 || value.bits > largestCountedArray) continue;
    if (seen.size() < mostContents) seen.insert(hashOf({&value, 1}) >> 11);
  }
  return tally;
}

Json censusJson() {
  Json nests = Json::array();
  for (const auto& [number, nest] : census->nests) {
    Json tallies = Json::array();
    for (const auto& [values, tally] : nest.tallies) {
      tallies.push_back({{"values", values},
                         {"calls", tally.calls},
                         {"timedCalls", tally.timedCalls},
                         {"seconds", tally.seconds},
                         {"ownSeconds", tally.ownSeconds},
                         {"iterations", tally.iterations},
                         {"contents", tally.contents}});
    }
    nests.push_back({{"number", number}, {"callers", nest.callers}, {"tallies", std::move(tallies)}});
  }
  return {{"seconds", secondsOn(CLOCK_PROCESS_CPUTIME_ID)}, {"nests", std::move(nests)}};
}

__attribute__((constructor)) void openCensus() {
  if (!secure_getenv("WEFT_CENSUS")) return;
  census = new Census;
  pthread_atfork([] { census->mutex.lock(); }, [] { census->mutex.unlock(); },
                 [] { census->mutex.unlock(); });
}

__attribute__((destructor)) void writeCensus() {
  const char* path = secure_getenv("WEFT_CENSUS");
  if (!census || !path || getpid() != census->founder) return;
  std::lock_guard lock(census->mutex);
  replaceFile(path, textOf(censusJson()), 0600);
}

}  // namespace
}  // namespace weft::runtime::trial

using namespace weft::runtime;
using namespace weft::runtime::trial;

// NOLINTNEXTLINE(cert-dcl50-cpp): it is called from C89, which has no array of computed values.
int weft_nest_enter(int number, int* skips, int count, ...) {
  *skips = 0;
  if (!census || stayCount == deepestStay) return 0;
  Intrusion intrusion;
  std::array<weft_input, mostNestValues> values{};
  const size_t used = std::min<size_t>(count, values.size());
  va_list given;
  va_start(given, count);
  for (size_t at = 0; at < used; ++at) values[at] = va_arg(given, weft_input);
  va_end(given);

  std::unique_lock lock(census->mutex);
  Nest& nest = census->nests[number];
  for (int outer = 0; outer < stayCount; ++outer) nest.callers.insert(stays[outer].number);
  Stay& stay = stays[stayCount++];
  stay = {number, &nest, &tallyFor(nest, {values.data(), used}), skips,
          nest.latestSeconds > longCall ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC};
  lock.unlock();
  stay.began = secondsOn(stay.clock);
  return stayCount;
}

void weft_nest_count(int ticket, int loop, weft_word iterations) {
  if (ticket > stayCount) return;
  stays[ticket - 1].stopClock();
  Intrusion intrusion;
  std::lock_guard lock(census->mutex);
  std::vector<double>& all = stays[ticket - 1].tally->iterations;
  if (loop >= std::ssize(all)) all.resize(loop + 1);
  all[loop] += static_cast<double>(iterations);
}

void weft_nest_leave(int ticket) {
  if (ticket > stayCount) return;
  // A longjmp may have left others open above it.
  Stay& stay = stays[stayCount = ticket - 1];
  stay.stopClock();
  Intrusion intrusion;
  const double seconds = std::max(stay.ended - stay.began - clockOverhead(), 0.0);
  std::lock_guard lock(census->mutex);
  Nest& nest = *stay.nest;
  // Skipping begins slowly, so that a few short runs don't hide a long one.
  const double most = std::min({longCall / std::max(seconds, 1e-9), nest.calls / 16, double{mostSkips}});
  const auto room = static_cast<int>(most);
  *stay.skips = room - static_cast<int>(static_cast<std::uint64_t>(stay.began * 1e9) % (room / 2 + 1));
  const double weight = *stay.skips + 1;
  nest.calls += weight;
  nest.latestSeconds = seconds;
  stay.tally->calls += weight;
  stay.tally->timedCalls += 1;
  stay.tally->seconds += weight * seconds;
  stay.tally->ownSeconds += weight * std::max(seconds - stay.innerSeconds, 0.0);
  // A short nest is also part of the one around it, where it may be inlined and specialized.
  if (stayCount > 0) stays[stayCount - 1].innerSeconds += seconds > longCall ? seconds : 0;
}

double weft_digest(const void* data, weft_size bytes) {
  const weft_input input{data, bytes};
  return static_cast<double>(hashOf({&input, 1}) >> 11);
}
