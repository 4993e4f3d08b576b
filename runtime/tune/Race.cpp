#include "tune/Race.h"

#include <algorithm>
#include <utility>

namespace weft::runtime {
namespace {

/// What choosing and timing a call costs.
constexpr double trialOverhead = 250e-9;
/// How many candidates go on from screening to the last rounds, and how many a scenario may ever have.
constexpr size_t mostFinalists = 24, mostCandidates = 20000;
constexpr unsigned mostFruitlessCalls = 6;

}  // namespace

Configuration baselineOf(const Description& description, const weft_space& space, const weft_input* inputs) {
  Configuration initial{0, space.initial};
  return {0, Explorer(description, space, inputs, initial, {}).nearestAllowed().value_or(space.initial)};
}

Race::Race(Context& context, const weft_space& space, const weft_input* inputs, std::uint64_t seed)
    : context_(context),
      space_(space),
      inputs_(inputs),
      random_(seed),
      searching_(context.description.versions.size(), Searching::Open) {
  leader_ = &enter(baselineOf(context.description, space, inputs));
}

Candidate& Race::enter(const Configuration& configuration) {
  auto known = std::ranges::find(candidates_, configuration, &Candidate::configuration);
  if (known != candidates_.end()) return *known;
  bool firstOfVersion = std::ranges::none_of(candidates_, [&](const Candidate& other) {
    return other.configuration.version == configuration.version;
  });
  Candidate& candidate = candidates_.emplace_back(context_.description, configuration);
  candidate.entitled = firstOfVersion;
  contenders_.push_back(&candidate);
  return candidate;
}

bool Race::permits(const Configuration& configuration) const {
  const Description& description = context_.description;
  if (configuration == original().configuration) return true;
  for (size_t knob = 0; knob < description.knobs.size(); ++knob)
    if (double value = configuration.knobs[knob];
        value != space_.initial[knob] && !space_.axes[knob].spans(value))
      return false;
  return !description.filter ||
         description.filter(configuration.version, configuration.knobs.data(), inputs_);
}

void Race::startFrom(const Configuration& winner) {
  const Description& description = context_.description;
  if (description.search == SearchKind::None) return;
  Configuration near = winner;
  for (size_t knob = 0; knob < near.knobs.size(); ++knob)
    if (const Axis& axis = space_.axes[knob]; near.knobs[knob] != space_.initial[knob])
      near.knobs[knob] = axis.at(axis.nearest(near.knobs[knob]));
  start_ = normalized(description, space_, near);
  if (permits(*start_) && !description.options.pointsApart()) round_ = {&enter(*start_)};
}

Judge Race::judge() const { return {context_.goal, context_.description.options, original(), field_}; }

bool Race::hasRivals() const {
  return std::ranges::any_of(candidates_,
                             [&](const Candidate& other) { return &other != leader_ && other.usable(); });
}

Candidate& Race::standIn(const Ready& ready) {
  Candidate* best = &original();
  for (Candidate* other : field_) {
    if (!other->usable() || other->verdict == Verdict::SetAside || best->sampleCount() == 0) continue;
    int limit = other->standing.decidingLimit(best->standing);
    bool better = limit >= 0 ? other->standing.limits[limit].excess < best->standing.limits[limit].excess
                             : other->standing.score < best->standing.score - 0.1;
    if (better && ready(*other)) best = other;
  }
  return *best;
}

double Race::lossOf(const Candidate& candidate) const {
  if (candidate.sampleCount() == 0) return 0;
  double written = original().sampleCount() > 0 ? original().time() : original().formerTime;
  if (written == 0) return 0;
  // Under a goal other than speed alone, the best may rightly be slower than the original.
  return candidate.time() - std::max(written, leader_->time());
}

/// Each version gets a trial in each scenario, until such trials have lost more than this scenario is worth.
bool Race::owedATrial(const Candidate& candidate) const {
  return candidate.entitled &&
         context_.forgiven[candidate.configuration.version] <= std::max(Budget::allowance, trialSeconds_);
}

void Race::charge(Candidate& candidate, double seconds) {
  bool forgiven = owedATrial(candidate);
  candidate.entitled = false;
  double loss = lossOf(candidate) + trialOverhead;
  trialSeconds_ += seconds;
  if (!forgiven) return context_.budget.charge(loss);
  context_.budget.chargeWithoutDebt(loss);
  context_.forgiven[candidate.configuration.version] += std::max(loss, 0.0);
}

double Race::chargeWarmUp(const Candidate& candidate, double seconds) {
  trialSeconds_ += seconds;
  if (&candidate == &original() || original().sampleCount() == 0) return 0;
  double loss = seconds - original().time();
  if (!owedATrial(candidate)) {
    context_.budget.charge(loss);
  } else {
    context_.budget.chargeWithoutDebt(loss);
    context_.forgiven[candidate.configuration.version] += std::max(loss, 0.0);
  }
  return std::max(loss, 0.0);
}

bool Race::affordable(const Candidate& candidate) const {
  if (&candidate == leader_ || &candidate == &original() || (seldomCalled_ && samples_ < 48)) return true;
  // Time is no yardstick for another goal, nor while the constraints aren't met.
  if (!context_.goal.followsTime || !leader_->standing.feasible()) return true;
  if (candidate.sampleCount() > 0) return context_.budget.affords(lossOf(candidate) + trialOverhead);
  return owedATrial(candidate) || context_.budget.affords(trialOverhead);
}

/// A first trial may be very slow, so other threads keep off it, though not for ever.
bool Race::underway(const Candidate& candidate) const {
  if (candidate.lent > 0 && candidate.sampleCount() == 0) return true;
  return context_.now - candidate.startedAt < 1 + 200 * leader_->time();
}

void Race::accept(int version, std::optional<Setting> proposal) {
  bool awaiting = std::ranges::any_of(contenders_, [&](const Candidate* other) {
    return other->configuration.version == version && other->active() && other->sampleCount() == 0;
  });
  if (proposal && candidates_.size() < mostCandidates) {
    Candidate& candidate = enter({version, std::move(*proposal)});
    // After a restart, a search proposes again what it had proposed before.
    if (candidate.verdict == Verdict::Beaten && candidate.sampleCount() == 0) {
      candidate.verdict = Verdict::Active;
      contenders_.push_back(&candidate);
    }
    searching_[version] = Searching::Open;
  } else {
    searching_[version] = awaiting ? Searching::Open : Searching::Over;
  }
}

void Race::extendSearches() {
  const Description& description = context_.description;
  for (int version = 0; version < std::ssize(searching_); ++version) {
    if (searching_[version] != Searching::Open) continue;
    size_t awaited = 0;
    bool cold = false;
    for (const Candidate* other : contenders_) {
      if (other->configuration.version != version || !other->active() || other->sampleCount() > 0) continue;
      awaited += other->lent == 0;
      cold |= !other->code.compiling() && !other->code.chain();
    }
    // Generated code is asked for one setting ahead of need.
    if (awaited > (description.versions[version].generate && !cold ? 1 : 0)) continue;
    std::vector<const Candidate*> tried;
    size_t failures = 0;
    for (const Candidate& other : candidates_) {
      if (other.configuration.version != version) continue;
      failures += other.sampleCount() == 0 && other.formerTime == 0 && !other.active();
      if (other.sampleCount() > 0 || other.verdict != Verdict::Beaten) tried.push_back(&other);
    }
    // A version that has never run, with any setting, is unlikely to with the next.
    if (failures >= 12 && failures == tried.size()) {
      searching_[version] = Searching::Over;
      continue;
    }
    Configuration start = version == 0 ? original().configuration : Configuration{version, space_.initial};
    if (start_ && start_->version == version) start = *start_;
    Explorer explorer(description, space_, inputs_, std::move(start), tried);
    if (context_.searchLater && !tried.empty()) {
      searching_[version] = Searching::Asked;
      context_.searchLater(*this, version, std::move(explorer), random_.next());
      continue;
    }
    double began = context_.readClock();
    accept(version, explorer.next(random_.next()));
    context_.budget.charge(context_.readClock() - began);
  }
}

void Race::planRound(const Ready& ready) {
  extendSearches();
  Judge judging = judge();
  Candidate* front = judging.front();
  std::vector<Candidate*> untried, tried;
  for (Candidate* candidate : contenders_)
    if (candidate->active() && candidate != front && !underway(*candidate) && ready(*candidate))
      (candidate->sampleCount() == 0 ? untried : tried).push_back(candidate);
  std::erase_if(untried, [&](const Candidate* candidate) { return !affordable(*candidate); });

  // Nothing can be judged against one sample.
  if (front && front->sampleCount() < 2 && !tried.empty() && ready(*front) && affordable(*front)) {
    round_ = {front};
  } else if (!untried.empty()) {
    round_.assign(untried.rbegin(), untried.rend());
    if (front && sinceFront_ >= 4) round_.insert(round_.begin(), front);
  } else {
    // Near ties wait for the end of the search, which may find something better than them all.
    bool searching =
        std::ranges::any_of(searching_, [](Searching state) { return state == Searching::Asked; });
    for (Candidate* candidate : tried) {
      if (affordable(*candidate) && !searching)
        round_.push_back(candidate);
      else if (!searching && judging.trails(*candidate))
        exclude(*candidate, Verdict::Doubted, "slower at its first try");
    }
    if (front && !round_.empty()) round_.push_back(front);
    for (size_t left = round_.size(); left > 1; --left)
      std::swap(round_[left - 1], round_[random_.below(left)]);
    // The run may end before the round does.
    if (seldomCalled_ && !round_.empty()) round_ = {std::ranges::min(round_, {}, &Candidate::sampleCount)};
  }
}

Candidate* Race::nextTrial(const Ready& ready) {
  auto eligible = [&](Candidate& candidate) {
    return candidate.active() && affordable(candidate) && ready(candidate);
  };
  if (current_ && underway(*current_)) return nullptr;
  if (current_ && !eligible(*current_)) current_ = nullptr;
  for (bool planned = false; !current_;) {
    if (round_.empty() && std::exchange(planned, true)) {
      conclude();
      return nullptr;
    }
    if (round_.empty()) {
      planRound(ready);
      continue;
    }
    if (eligible(*round_.back()) && !underway(*round_.back())) current_ = round_.back();
    round_.pop_back();
  }
  if (current_->measuredCalls == 0 && !context_.description.options.holdsChoices())
    current_->startedAt = context_.now;
  return current_;
}

Candidate* Race::secondChance(const Ready& ready) {
  if (context_.budget.capped()) return nullptr;
  ++chances_;
  bool due = chances_ >= 8 && (chances_ & (chances_ - 1)) == 0;
  for (Candidate* candidate : contenders_) {
    bool revived = candidate->verdict == Verdict::SetAside && candidate->fruitlessCalls == 0;
    if (candidate->verdict == Verdict::SetAside && candidate->usable() && (due || revived) &&
        ready(*candidate))
      return candidate;
    if (candidate->verdict == Verdict::Doubted && candidate->usable() && due &&
        context_.budget.affords(2 * lossOf(*candidate)) && ready(*candidate))
      return candidate;
  }
  return nullptr;
}

bool Race::wantsWarmCall(const Candidate& candidate) const {
  return candidate.provisional &&
         (leader_->sampleCount() == 0 || candidate.time() - candidate.excuse < 5 * leader_->time());
}

void Race::sampled(Candidate& candidate) {
  ++samples_;
  context_.learned = true;
  candidate.assess(context_.goal);
  if (std::ranges::find(field_, &candidate) == field_.end()) field_.push_back(&candidate);
  if (candidate.verdict == Verdict::SetAside || candidate.verdict == Verdict::Doubted) {
    candidate.verdict = Verdict::Active;
    settled_ = false;
  }
  if (current_ == &candidate && !wantsWarmCall(candidate)) current_ = nullptr;
  sinceFront_ = &candidate == leader_ ? 0 : sinceFront_ + 1;
  if (!settled_) review();
}

void Race::review() {
  Judge judging = judge();
  Candidate* front = judging.front();
  if (!front) return;
  for (Candidate* candidate : field_) {
    if (!judging.misjudged(*candidate)) continue;
    candidate->verdict = Verdict::Active;
    if (std::ranges::find(contenders_, candidate) == contenders_.end()) contenders_.push_back(candidate);
  }
  std::vector<unsigned> warmed(searching_.size());
  for (const Candidate* candidate : field_)
    warmed[candidate->configuration.version] += candidate->code.neverSought();
  std::vector<Candidate*> finalists;
  for (Candidate* candidate : contenders_) {
    if (candidate->sampleCount() == 0) continue;
    // The first setting of a version may have paid for setting up what all of them use.
    auto first = std::ranges::find(field_, candidate->configuration.version,
                                   [](const Candidate* other) { return other->configuration.version; });
    judging.judge(*candidate, *first != candidate && warmed[candidate->configuration.version] > 1);
    if (candidate->active() && candidate != front && candidate != &original() &&
        candidate->standing.feasible())
      finalists.push_back(candidate);
  }
  if (finalists.size() > mostFinalists) {
    Candidate* last =
        std::ranges::max(finalists, {}, [](const Candidate* other) { return other->standing.score; });
    last->verdict = Verdict::Beaten;
    last->reason = "not among the best";
  }
  bool beatsOriginal = front == &original() || !original().active() || judging.leads(original());
  if (!leader_->active()) leader_ = beatsOriginal ? front : &original();
  if (beatsOriginal && (front == &original() || judging.leads(*leader_))) leader_ = front;
  conclude();
}

void Race::conclude() {
  std::erase_if(contenders_, [](const Candidate* other) {
    return !other->usable() || other->verdict == Verdict::Beaten || other->verdict == Verdict::Hopeless;
  });
  auto active = [](const Candidate* other) { return other->active(); };
  size_t left = std::ranges::count_if(contenders_, active);
  if (left == 1) leader_ = *std::ranges::find_if(contenders_, active);
  if (left == 0) leader_ = &original();
  bool searched = std::ranges::all_of(searching_, [](Searching state) { return state == Searching::Over; });
  if (settled_ || left > 1 || !searched) return;
  settled_ = context_.learned = true;
  chances_ = 0;
  round_.clear();
  current_ = nullptr;
}

void Race::fruitless(Candidate& candidate, const char* reason) {
  if (current_ == &candidate) current_ = nullptr;
  if (++candidate.fruitlessCalls >= mostFruitlessCalls && candidate.active() && &candidate != &original())
    exclude(candidate, Verdict::SetAside, reason);
}

void Race::exclude(Candidate& candidate, Verdict verdict, std::string reason) {
  candidate.verdict = verdict;
  candidate.reason = std::move(reason);
  context_.learned = true;
  // It may be what beat the others.
  if (verdict != Verdict::Doubted && candidate.sampleCount() > 0) rehear();
}

void Race::reopen() {
  settled_ = false;
  context_.learned = true;
  round_.clear();
  current_ = nullptr;
  for (Searching& state : searching_)
    if (state == Searching::Over) state = Searching::Open;
  contenders_.clear();
  field_.clear();
  for (Candidate& candidate : candidates_) {
    if (candidate.usable() && candidate.verdict != Verdict::Beaten && candidate.verdict != Verdict::Hopeless)
      contenders_.push_back(&candidate);
    if (candidate.sampleCount() > 0) field_.push_back(&candidate);
  }
}

void Race::rehear() {
  ++hearing_;
  for (Candidate& candidate : candidates_) {
    if (candidate.sampleCount() == 0) continue;
    candidate.assess(context_.goal);
    if (candidate.verdict != Verdict::Wrong && candidate.verdict != Verdict::SetAside)
      candidate.verdict = Verdict::Active;
  }
  if (original().sampleCount() == 0) original().verdict = Verdict::Active;
  reopen();
  if (Candidate* front = judge().front()) leader_ = front;
  if (!leader_->active()) leader_ = &original();
  for (size_t before = 0; before != contenders_.size();) {
    before = contenders_.size();
    review();
  }
}

void Race::restart(double seconds) {
  ++era_;
  ++restarts_;
  start_ = leader_->configuration;
  std::vector<Candidate*> ranked = field_;
  std::ranges::sort(ranked, {}, [](const Candidate* other) { return other->standing.score; });
  for (size_t place = 0; place < ranked.size(); ++place) {
    Candidate& candidate = *ranked[place];
    bool kept = &candidate == leader_ || &candidate == &original();
    bool outOfReach = context_.goal.seeksSpeed() && context_.goal.constraints.empty() &&
                      candidate.time() > 10 * std::max(seconds, leader_->time());
    if (candidate.verdict == Verdict::Wrong || (outOfReach && &candidate != leader_)) continue;
    candidate.forgetSamples();
    if (candidate.verdict == Verdict::SetAside) continue;
    // The best few run again at once. The others do if a search comes back to them.
    candidate.verdict = kept || place < 4 ? Verdict::Active : Verdict::Beaten;
    candidate.reason = "not tried since the conditions changed";
  }
  context_.budget.add(std::max(Budget::allowance - context_.budget.balance(), 0.0));
  reopen();
}

bool Race::overtaken() const {
  return std::ranges::any_of(field_, [&](const Candidate* other) {
    return other->verdict == Verdict::Beaten && other->usable() && other->standing.feasible() &&
           leader_->standing.score - other->standing.score > std::log(1.3) + leader_->standing.noise;
  });
}

}  // namespace weft::runtime
