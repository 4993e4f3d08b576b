#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "tune/Meters.h"
#include "tune/Ranks.h"
#include "tune/Scenario.h"
#include "tune/Settings.h"
#include "tune/Store.h"

namespace weft::runtime {

/// One site: its scenarios, its knowledge and its points of update and measurement. It is never destroyed.
/// Hold `mutex()` for all but the members that say otherwise.
class Tuner {
public:
  explicit Tuner(const Description& description);

  /// These need no lock.
  std::mutex& mutex() { return mutex_; }
  const Description& description() const { return description_; }
  double readClock() const { return context_.readClock(); }
  /// Null unless energy is a metric and can be read.
  const EnergyMeter* energyMeter() const { return energyMeter_ ? &*energyMeter_ : nullptr; }
  const weft_choice* asWritten() const { return asWritten_.get(); }
  /// Whether every call runs the code as written, whatever its inputs.
  bool idle() const { return idle_.load(std::memory_order_relaxed); }
  /// Whether a call outside every scenario may yet need more than the code as written.
  bool choosesByInputs() const {
    return description_.shape || description_.filter || description_.rule || forced_;
  }
  /// How often a key must have come to get a scenario. It doubles as they fill memory.
  std::uint32_t admissionCount() const { return admissionCount_.load(std::memory_order_relaxed); }

  /// Turns the site off, and says why.
  void giveUp(const std::string& mistake);
  /// Brings the budget up to date, and saves now and then.
  void tick(double now);
  /// Null where there is no room for a new one.
  Scenario* scenarioFor(Inputs inputs);
  /// For a call that has no scenario.
  const weft_choice* untunedChoice(Inputs inputs);
  Plan plan(Lane& lane, Inputs inputs);

  void trigger();
  const weft_choice* update(const weft_input* inputs);
  /// The choice of the last update, for these inputs or else for the scenario that the site saw last.
  const weft_choice* heldChoice(const weft_input* inputs);
  /// Returns the mark that `endRegion` needs.
  std::uint64_t beginRegion();
  /// Returns the scenario that was measured, if any.
  Scenario* endRegion(std::uint64_t mark, const Outcome& outcome);

  bool setState(std::string_view name);
  bool setGoal(std::string_view name, double value);
  bool settled() const;

  void save();
  void afterFork();

  bool keepsKnowledge() const { return store_.enabled() && saved_; }
  const Context& context() const { return context_; }
  const std::deque<Scenario>& scenarios() const { return scenarios_; }
  const std::vector<std::string>& notes() const { return notes_; }
  std::vector<std::string>& notes() { return notes_; }
  /// Calls outside every scenario, and failed guards that no scenario is known for. These need no lock.
  std::atomic<std::uint64_t> untunedCalls = 0, strayGuardFailures = 0;

private:
  void loadPoints();
  std::optional<weft_space> shapeSpace(Inputs inputs) const;
  std::optional<Configuration> fixedChoice(const weft_space& space, Inputs inputs) const;
  void inform(Scenario& scenario, std::uint64_t key);
  std::optional<Configuration> nearestWinner(const Scenario& scenario) const;
  void passUpdatePoint();
  void goalChanged();

  const Description& description_;
  std::mutex mutex_;
  Context context_;
  StoredChoice asWritten_;
  std::atomic<bool> idle_ = false;
  std::optional<Forced> forced_;
  std::optional<EnergyMeter> energyMeter_;
  std::vector<Goal> states_;
  std::vector<std::string> notes_;

  std::deque<Scenario> scenarios_;
  std::unordered_map<std::uint64_t, Scenario*> byKey_;
  std::atomic<std::uint32_t> admissionCount_ = 1;
  size_t keyBytes_ = 0;
  std::map<Configuration, StoredChoice> untunedChoices_;

  std::unique_ptr<Ranks> ranks_;
  Store store_;
  Knowledge known_;
  std::vector<ScenarioRecord> points_, measured_;
  double nextSave_ = 0;
  /// False after a save that failed.
  bool saved_ = true;

  /// The scenarios entered since the last update, and the latest of all.
  std::vector<Scenario*> touched_;
  Scenario* latest_ = nullptr;
  std::uint64_t passes_ = 0;
  double updatedAt_ = 0;
  bool triggered_ = false;

  /// A region's time says something of one scenario only, so one at a time explores.
  struct {
    Scenario* scenario = nullptr;
    Plan plan;
    std::uint64_t lastVisit = 0;
    bool sampled = false, guardFailed = false;
  } focus_;
  /// Counts the calls that have come to `plan`, and what that count was at the last update.
  std::uint64_t visits_ = 0, visitsAtUpdate_ = 0;
  unsigned openRegions_ = 0;
};

}  // namespace weft::runtime
