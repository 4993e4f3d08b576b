#pragma once

#include <functional>
#include <map>
#include <random>

#include "tune/Process.h"
#include "weft/tune.h"

namespace weft::runtime {

/// A site whose calls take the time that a test says, on a clock of its own. It has one integer key.
class SimulatedSite {
public:
  using Describe = std::function<void(weft_tuner*)>;
  using Cost = std::function<double(const weft_choice&)>;

  static inline double now = 0;

  SimulatedSite(Describe describe, Cost given) : cost(std::move(given)) {
    static Describe current;
    current = std::move(describe);
    site.describe = [](weft_tuner* tuner) {
      weft_set_clock(tuner, [] { return now; });
      weft_add_key(tuner, "key", WEFT_INT);
      current(tuner);
    };
    weft_settled(&site);
  }

  /// The versions after the original take these times; the first is the original's.
  explicit SimulatedSite(
      const std::vector<double>& times, const Describe& more = [](weft_tuner*) {})
      : SimulatedSite(
            [&](weft_tuner* tuner) {
              for (size_t at = 1; at < times.size(); ++at)
                weft_add_version(tuner, ("v" + std::to_string(at)).c_str());
              more(tuner);
            },
            [this](const weft_choice& choice) { return seconds[choice.version]; }) {
    seconds = times;
  }

  weft_call enter(weft_integer key = 0) {
    inputs[0] = weft_int(key);
    weft_call call = weft_enter(&site, &slot, inputs.data(), 1, inputs.size());
    ++runs[call.choice->version];
    return call;
  }

  void work(const weft_choice& choice) { now += cost(choice) * std::max(1 + noise * gauss(random), 0.05); }

  const weft_choice& call(weft_integer key = 0) {
    weft_call call = enter(key);
    work(*call.choice);
    during(call);
    weft_leave(call);
    return *call.choice;
  }

  /// Returns the last call's choice.
  const weft_choice& calls(int count, weft_integer key = 0) {
    while (--count > 0) call(key);
    return call(key);
  }

  /// Returns how many calls it took, or `most`.
  int settle(int most = 100000, weft_integer key = 0) {
    int count = 0;
    do call(key);
    while (++count < most && !weft_settled(&site));
    return count;
  }

  Tuner& tuner() { return *existingTuner(site); }
  const Scenario& scenario(size_t index = 0) { return tuner().scenarios().at(index); }
  const Configuration& best(size_t index = 0) { return scenario(index).best().configuration; }
  const Candidate& candidate(size_t index) { return scenario().race().candidates().at(index); }

  weft_site site{"simulated"};
  weft_slot slot{};
  std::vector<weft_input> inputs{1};
  Cost cost;
  std::vector<double> seconds;
  /// Runs after the work of each call.
  std::function<void(weft_call)> during = [](weft_call) {};
  /// The deviation of a call's time, as a share of it.
  double noise = 0;
  std::mt19937 random{1};
  std::normal_distribution<double> gauss;
  /// The calls of each version.
  std::map<int, int> runs;
};

constexpr double microsecond = 1e-6, millisecond = 1e-3;

}  // namespace weft::runtime
