#include "tune/Tuner.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "tune/Process.h"

namespace weft::runtime {
namespace {

/// Past each so many scenarios, a key must come twice as often to get one.
constexpr size_t scenariosPerStep = 256;
constexpr size_t mostScenarios = 16 * scenariosPerStep, mostKeyBytes = 16 << 20;
constexpr size_t mostTimelineCalls = 100000;

/// Tuners on the system's clock divide the share of the run between them.
std::atomic<unsigned> tunersSharingBudget = 0;

}  // namespace

double Context::readClock() const { return description.clock ? description.clock() : systemSeconds(); }

Tuner::Tuner(const Description& description)
    : description_(description),
      context_(description),
      asWritten_({0, description.space.initial}, true),
      states_(description.states),
      store_(description, notes_) {
  context_.now = context_.began = readClock();
  context_.budget.start(context_.now);
  context_.timelineRoom = settings().reportPath.empty() ? 0 : mostTimelineCalls;
  if (!description.mistake.empty()) giveUp(description.mistake);
  if (settings().mode == Mode::Off && !description.shape && !description.filter) idle_ = true;
  if (settings().mode == Mode::Off) admissionCount_ = UINT32_MAX;
  if (idle() || settings().mode == Mode::Off) return;

  tunersSharingBudget += !description.clock;
  forced_ = forcedChoice(description, settings().force);
  if (std::ranges::find(description.metrics, Metric::Energy, &Metric::kind) != description.metrics.end()) {
    const char* root = secure_getenv("WEFT_POWERCAP");
    if (std::string problem = energyMeter_.emplace(root ? root : "/sys/class/powercap").problem();
        !problem.empty()) {
      warn(notes_.emplace_back("'" + description.name + "' measures time in place of energy: " + problem));
      energyMeter_.reset();
    }
  }
  if (description.options.background) {
    context_.searchLater = [this](Race& race, int version, Explorer explorer, std::uint64_t seed) {
      runInBackground([this, &race, version, explorer = std::move(explorer), seed] {
        std::optional<Setting> proposal = explorer.next(seed);
        std::lock_guard lock(mutex_);
        race.accept(version, std::move(proposal));
      });
    };
  }
  ranks_ = ranksFor(context_, notes_);
  context_.ranks = ranks_.get();
  known_ = store_.load();
  context_.budget.add(known_.balance);
  nextSave_ = systemSeconds() + 1;
  loadPoints();
  measured_ = measuredScenarios(description);
}

void Tuner::giveUp(const std::string& mistake) {
  if (!idle_.exchange(true))
    warn(notes_.emplace_back("'" + description_.name + "' is not tuned: " + mistake));
}

void Tuner::loadPoints() {
  const std::string& path = settings().pointsPath.empty() ? description_.pointsPath : settings().pointsPath;
  if (path.empty()) return;
  try {
    std::optional<std::string> text = readWholeFile(path);
    if (!text) throw std::runtime_error(std::strerror(errno));
    points_ = decodePoints(description_, *text);
  } catch (const std::runtime_error& error) {
    warn(notes_.emplace_back("'" + description_.name + "' can't use the points in '" + path +
                             "': " + error.what()));
  }
}

void Tuner::tick(double now) {
  context_.now = now;
  double share = settings().budgetShare.value_or(description_.options.budgetShare);
  context_.budget.advance(now, description_.clock ? share : share / std::max(tunersSharingBudget.load(), 1U));
  // A server may never exit, or may be killed.
  if (!context_.learned || !store_.enabled() || description_.clock || now < nextSave_) return;
  save();
  nextSave_ = now + std::max(2.0, 1000 * (systemSeconds() - now));
}

std::optional<weft_space> Tuner::shapeSpace(Inputs inputs) const {
  if (!description_.shape) return std::nullopt;
  weft_space space = description_.space;
  description_.shape(&space, inputs.data());
  return space;
}

std::optional<Configuration> Tuner::fixedChoice(const weft_space& space, Inputs inputs) const {
  Configuration choice{-1, space.initial};
  if (forced_) {
    choice.version = forced_->version;
    for (auto [knob, value] : forced_->knobs) choice.knobs[knob] = value;
  } else if (description_.rule) {
    choice.version = description_.rule(choice.knobs.data(), inputs.data());
  }
  if (choice.version < 0 || choice.version >= std::ssize(description_.versions)) return std::nullopt;
  return normalized(description_, space, choice);
}

const weft_choice* Tuner::untunedChoice(Inputs inputs) {
  std::optional<weft_space> shaped = shapeSpace(inputs);
  const weft_space& space = shaped ? *shaped : description_.space;
  std::optional<Configuration> choice =
      settings().mode == Mode::Off ? std::nullopt : fixedChoice(space, inputs);
  // Generated code belongs to a scenario, and so does the verdict of a check.
  if (choice && (description_.versions[choice->version].generate || (description_.options.check && !forced_)))
    choice.reset();
  bool asWritten = !choice;
  if (!choice) choice = baselineOf(description_, space, inputs.data());
  if (auto known = untunedChoices_.find(*choice); known != untunedChoices_.end()) return known->second.get();
  if (untunedChoices_.size() >= 16 * mostScenarios) return asWritten_.get();
  return untunedChoices_.try_emplace(*choice, *choice, asWritten).first->second.get();
}

std::optional<Configuration> Tuner::nearestWinner(const Scenario& scenario) const {
  const Configuration* winner = nullptr;
  double least = INFINITY;
  auto consider = [&](const std::vector<double>& features, const Configuration& best) {
    double distance = distanceBetween(scenario.features(), features);
    if (distance >= least) return;
    least = distance;
    winner = &best;
  };
  for (const Scenario& other : scenarios_)
    if (other.best().sampleCount() >= 2) consider(other.features(), other.best().configuration);
  for (const auto& [key, record] : known_.scenarios)
    if (record.best) consider(record.features, *record.best);
  for (const ScenarioRecord& record : measured_)
    if (record.best) consider(record.features, *record.best);
  return winner ? std::optional(*winner) : std::nullopt;
}

/// Gives a new scenario what is known of it, or else of the nearest.
void Tuner::inform(Scenario& scenario, std::uint64_t key) {
  auto distance = [&](const ScenarioRecord& record) {
    return distanceBetween(scenario.features(), record.features);
  };
  auto points = std::ranges::min_element(points_, {}, distance);
  auto measured = std::ranges::min_element(measured_, {}, distance);
  bool explores = settings().mode == Mode::Tune && description_.search != SearchKind::None;
  if (auto known = known_.scenarios.find(key); known != known_.scenarios.end()) {
    scenario.resume(known->second);
    known_.scenarios.erase(known);
  } else if (points != points_.end() && (!explores || distance(*points) == 0)) {
    scenario.resume(*points);
  } else if (measured != measured_.end() && (!explores || distance(*measured) == 0)) {
    scenario.resume(*measured);
  } else if (std::optional<Configuration> winner = explores ? nearestWinner(scenario) : std::nullopt) {
    scenario.race().startFrom(*winner);
  }
  if (!explores) scenario.followLeader();
}

Scenario* Tuner::scenarioFor(Inputs inputs) {
  Inputs keys = inputs.first(description_.keyCount);
  if (hasHugeArray(keys) || settings().mode == Mode::Off) return nullptr;
  std::uint64_t key = hashOf(keys);
  if (auto known = byKey_.find(key); known != byKey_.end())
    return sameInputs(keys, known->second->inputs().data()) ? known->second : nullptr;
  if (scenarios_.size() == mostScenarios || keyBytes_ > mostKeyBytes) return nullptr;

  std::optional<weft_space> shaped = shapeSpace(inputs);
  std::optional<Configuration> fixed = fixedChoice(shaped ? *shaped : description_.space, inputs);
  Scenario& scenario = scenarios_.emplace_back(context_, inputs, std::move(shaped));
  byKey_[key] = &scenario;
  for (const weft_input& input : scenario.inputs()) keyBytes_ += input.data ? input.bits : 0;
  bool full = scenarios_.size() == mostScenarios || keyBytes_ > mostKeyBytes;
  admissionCount_ = full ? UINT32_MAX : 1U << scenarios_.size() / scenariosPerStep;
  if (fixed)
    scenario.fix(scenario.race().enter(*fixed), forced_.has_value());
  else
    inform(scenario, key);
  return &scenario;
}

Plan Tuner::plan(Lane& lane, Inputs inputs) {
  Scenario& scenario = lane.scenario;
  const Options& options = description_.options;
  if (!options.holdsChoices()) return scenario.plan(lane, inputs, true);
  latest_ = &scenario;
  if (std::ranges::find(touched_, &scenario) == touched_.end()) touched_.push_back(&scenario);
  if (!options.measureApart) return scenario.plan(lane, inputs, true);

  Plan plan = scenario.plan(lane, inputs, !focus_.plan.explores());
  if (!focus_.scenario || (plan.explores() && !focus_.plan.explores())) focus_ = {&scenario, plan};
  ++visits_;
  if (focus_.scenario == &scenario) {
    focus_.lastVisit = visits_;
    focus_.guardFailed |= plan.candidate != focus_.plan.candidate;
  }
  return {plan.candidate, Purpose::Waiting, plan.choice};
}

void Tuner::trigger() {
  triggered_ = true;
  if (!description_.options.pointsApart()) passUpdatePoint();
}

void Tuner::passUpdatePoint() {
  const Options& options = description_.options;
  ++passes_;
  bool always = !options.onTrigger && options.everyCalls == 0 && options.everySeconds == 0;
  bool due = always || triggered_ || (options.everyCalls > 0 && passes_ > options.everyCalls) ||
             (options.everySeconds > 0 && context_.now - updatedAt_ >= options.everySeconds);
  // A choice stays until a region has measured it, even if the update point lies inside the region.
  if (!due || (openRegions_ > 0 && focus_.scenario && !focus_.sampled)) return;
  ++context_.epoch;
  passes_ = 1;
  updatedAt_ = context_.now;
  triggered_ = false;
  visitsAtUpdate_ = visits_;
  focus_ = {};
  std::erase_if(touched_, [&](Scenario* scenario) {
    bool rests = scenario->atRest() && !options.measureApart;
    if (rests)
      scenario->keepHeld();
    else
      scenario->revokeLeases();
    return !rests;
  });
}

const weft_choice* Tuner::update(const weft_input* inputs) {
  passUpdatePoint();
  return heldChoice(inputs);
}

const weft_choice* Tuner::heldChoice(const weft_input* inputs) {
  Inputs given(inputs, inputs ? description_.inputs.size() : 0);
  bool known = inputs || description_.inputs.empty();
  Scenario* scenario = known ? scenarioFor(given) : latest_;
  if (!scenario) return known ? untunedChoice(given) : asWritten();
  return scenario->held(known ? given : scenario->inputs(), true).choice;
}

std::uint64_t Tuner::beginRegion() {
  if (!description_.options.updateApart) passUpdatePoint();
  ++openRegions_;
  // So that the site shows whether it ran in this region.
  if (focus_.scenario) focus_.scenario->revokeLeases();
  return visits_;
}

Scenario* Tuner::endRegion(std::uint64_t mark, const Outcome& outcome) {
  openRegions_ -= openRegions_ > 0;
  if (!focus_.scenario || mark < visitsAtUpdate_ || focus_.lastVisit <= mark) return nullptr;
  focus_.sampled = true;
  bool guardFailed = std::exchange(focus_.guardFailed, false);
  focus_.scenario->finish(
      nullptr, focus_.plan,
      guardFailed ? Outcome{.failure = "its guard failed", .guardFailed = true} : outcome);
  return focus_.scenario;
}

void Tuner::goalChanged() {
  for (Scenario& scenario : scenarios_) scenario.goalChanged();
}

bool Tuner::setState(std::string_view name) {
  int state = indexOfName(states_, name);
  if (state >= 0 && context_.goal.name != name) {
    context_.goal = states_[state];
    goalChanged();
  }
  return state >= 0;
}

bool Tuner::setGoal(std::string_view name, double value) {
  bool found = false;
  for (Goal& state : states_) {
    for (Constraint& constraint : state.constraints) {
      if (constraint.goal != name) continue;
      constraint.value = value;
      found = true;
    }
    if (state.name != context_.goal.name || state.signature() == context_.goal.signature()) continue;
    context_.goal = state;
    goalChanged();
  }
  return found;
}

bool Tuner::settled() const {
  return idle() || (!scenarios_.empty() && std::ranges::all_of(scenarios_, &Scenario::settled));
}

void Tuner::save() {
  if (!std::exchange(context_.learned, false) || !store_.enabled() || settings().mode != Mode::Tune) return;
  Knowledge news;
  for (auto [key, scenario] : byKey_) {
    if (ranks_ && ranks_->authorityOver(*scenario) == 0) continue;
    // A key that came once, for a moment, isn't worth its place in the file.
    if (scenario->fixed() || (scenarios_.size() > scenariosPerStep && scenario->tally().seconds < 1e-4))
      continue;
    news.scenarios.emplace(key, scenario->takeNews());
    if (!scenario->settled())
      news.balance = std::clamp(context_.budget.balance() - Budget::allowance, -60.0, 60.0);
  }
  if (settings().budgetShare) news.balance = 0;
  if (!news.scenarios.empty()) saved_ = store_.save(std::move(news));
}

void Tuner::afterFork() {
  for (Scenario& scenario : scenarios_) scenario.afterFork();
  context_.learned = false;
  openRegions_ = 0;
}

}  // namespace weft::runtime
