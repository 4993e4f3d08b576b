#include "tune/Scenario.h"

#include <algorithm>
#include <utility>

#include "tune/Ranks.h"
#include "tune/Settings.h"

namespace weft::runtime {
namespace {

constexpr weft_word longestLease = 1 << 16, endlessLease = weft_word{1} << 62;
/// A call is taken to last at least this long, whatever the clock says.
constexpr double shortestCall = 2e-9;

weft_word callsIn(double seconds, double secondsEach, weft_word least = 0) {
  return std::clamp<double>(seconds / std::max(secondsEach, shortestCall), least, longestLease);
}

/// A little shorter at random, so that inputs which come in turn are all seen.
weft_word uneven(weft_word lease, const Lane& lane) {
  return lease - Random(lane.calls()).below(lease / 4 + 1);
}

}  // namespace

Scenario::Scenario(Context& context, Inputs inputs, std::optional<weft_space> shaped)
    : context_(context),
      inputs_(inputs),
      features_(featuresOf(context.description, inputs)),
      shaped_(std::move(shaped)),
      race_(context, shaped_ ? *shaped_ : context.description.space, inputs_.data(),
            hashOf(inputs.first(context.description.keyCount)) ^ std::hash<double>()(context.now)) {}

void Scenario::fix(Candidate& candidate, bool trusted) {
  fixed_ = &candidate;
  trusted_ = trusted;
}

void Scenario::followLeader() {
  fixed_ = &race_.leader();
  followsLeader_ = true;
}

void Scenario::afterFork() {
  race_.afterFork();
  saved_ = {tally_.seconds, static_cast<double>(calls())};
}

void Scenario::resume(const ScenarioRecord& record) {
  race_.resume(record);
  earlierSeconds_ = record.seconds;
}

ScenarioRecord Scenario::takeNews() {
  ScenarioRecord record{.features = features_};
  race_.store(record);
  record.runs = saved_.calls == 0;
  auto total = static_cast<double>(calls());
  record.calls = total - std::exchange(saved_.calls, total);
  record.seconds = tally_.seconds - std::exchange(saved_.seconds, tally_.seconds);
  return record;
}

std::uint64_t Scenario::calls() const {
  std::uint64_t total = 0;
  for (const Lane& lane : lanes_) total += lane.calls();
  return total;
}

std::uint64_t Scenario::guardFailures() const {
  std::uint64_t total = tally_.guardFailures;
  for (const Lane& lane : lanes_) total += lane.guardFailures.load(std::memory_order_relaxed);
  return total;
}

bool Scenario::tooCold() const {
  size_t cold = 0, others = 0;
  for (const Candidate* candidate : race_.contenders()) {
    bool waits = !candidate->code.neverSought() && !candidate->code.chain() && !candidate->code.compiling();
    if (candidate->active()) ++(waits ? cold : others);
  }
  return !settled() && cold > 0 && others <= 1;
}

void Scenario::revokeLeases() {
  for (Lane& lane : lanes_) lane.revoke();
}

void Scenario::restart() {
  if (fixed_) return;
  race_.restart(race_.leader().time());
  watch_.reset();
  revokeLeases();
}

void Scenario::goalChanged() {
  if (fixed_ && !followsLeader_) return;
  race_.rehear();
  if (followsLeader_) fixed_ = &race_.leader();
  watch_.reset();
  revokeLeases();
}

const weft_choice* Scenario::codeFor(Candidate& candidate, Inputs inputs, double seconds) {
  const weft_choice* plain = candidate.choice.get();
  if (!candidate.usable()) return nullptr;
  if (!context_.description.versions[plain->version].generate) return plain;
  if (candidate.code.neverSought()) seconds = tally_.seconds + earlierSeconds_;
  if (trusted_ || settings().waitForCode) seconds = 1;
  return candidate.code.find(context_.description, *plain, inputs, seconds);
}

/// Tells the generated candidates how long other code has run for these inputs, which earns them compiles.
void Scenario::seekCode(Inputs inputs, const Lane& lane, double seconds) {
  if (fixed_) {
    codeFor(*fixed_, inputs, std::max(seconds, 1e-4));
    return;
  }
  if (!std::ranges::any_of(context_.description.versions, &Version::generate)) return;
  for (Candidate* candidate : std::vector(race_.contenders())) {
    if (candidate->verdict == Verdict::Doubted) continue;
    codeFor(*candidate, inputs, candidate == lane.running ? race_.original().time() : seconds);
    bool measured = candidate->sampleCount() > 0;
    if (!candidate->usable() && measured)
      race_.rehear();
    else if (candidate->active() && candidate->code.restless() && !(race_.settled() && measured))
      race_.exclude(*candidate, Verdict::SetAside, "its bound values keep changing, or are too large");
  }
}

/// Books the calls that the lane's lease has covered, and returns their time.
double Scenario::account(Lane& lane) {
  auto count = static_cast<double>(lane.calls() - std::exchange(lane.accounted, lane.calls()));
  double seconds = 0;
  if (lane.running && !context_.description.options.measureApart) {
    seconds = count * std::max(lane.running->time(), shortestCall);
    double loss = count * race_.lossOf(*lane.running);
    context_.budget.charge(loss);
    if (lane.running != &best()) tally_.lostSeconds += std::max(loss, 0.0);
    tally_.seconds += seconds;
  }
  return seconds + std::exchange(unsoughtSeconds_, 0);
}

Plan Scenario::choose(Inputs inputs, bool mayExplore) {
  return context_.ranks ? context_.ranks->choose(*this, inputs, mayExplore) : chooseAlone(inputs, mayExplore);
}

Plan Scenario::chooseAlone(Inputs inputs, bool mayExplore) {
  if (fixed_) return {fixed_->usable() ? fixed_ : &race_.original(), Purpose::Fixed};
  Race::Ready ready = [&](Candidate& candidate) { return codeFor(candidate, inputs) != nullptr; };
  if (!race_.settled()) {
    if (Candidate* trial = mayExplore ? race_.nextTrial(ready) : nullptr) return {trial, Purpose::Trial};
    if (!race_.settled()) return {&race_.leader(), Purpose::Waiting};
  }
  if (!race_.hasRivals() || context_.budget.capped()) return {&race_.leader(), Purpose::Fixed};
  if (race_.leader().batchCalls == 0 && mayExplore)
    if (Candidate* retry = race_.secondChance(ready)) return {retry, Purpose::Retry};
  return {&race_.leader(), Purpose::Watch};
}

/// Finds the plan's code, or puts in its place what can run these inputs.
void Scenario::resolve(Plan& plan, Inputs inputs) {
  bool audits = auditor_.enabled() && !trusted_;
  if (audits && !plan.explores())
    if (Candidate& other = auditor_.steer(*plan.candidate, settled(), calls()); &other != plan.candidate)
      plan = {&other, Purpose::Waiting};
  plan.choice = codeFor(*plan.candidate, inputs);
  if (!plan.choice) {
    if (plan.candidate->code.chain()) {
      ++plan.candidate->guardFailures;
      ++tally_.guardFailures;
    }
    Candidate& standIn = race_.standIn([&](Candidate& other) { return codeFor(other, inputs) != nullptr; });
    plan = {&standIn, Purpose::Waiting, codeFor(standIn, inputs)};
  }
  plan.check = context_.description.options.check && !plan.candidate->checked && !trusted_ &&
               plan.candidate != &race_.original();
  if (audits && plan.check) plan.check = auditor_.credit(*plan.candidate, calls()) == 0;
}

bool Scenario::updateDue() const {
  const Options& options = context_.description.options;
  if (!held_.candidate || heldSince_.epoch != context_.epoch) return true;
  if (options.pointsApart()) return false;
  return (options.everyCalls > 0 && calls() - heldSince_.calls >= options.everyCalls) ||
         (options.everySeconds > 0 && context_.now - heldSince_.time >= options.everySeconds);
}

Plan Scenario::held(Inputs inputs, bool mayExplore) {
  if (updateDue()) {
    const Candidate* before = held_.candidate;
    held_ = choose(inputs, mayExplore);
    heldSince_ = {context_.epoch, calls(), context_.now};
    if (held_.candidate != before) revokeLeases();
  }
  Plan plan = held_;
  bool sampled = heldSince_.samples >= 3 || (heldSince_.samples > 0 && !plan.candidate->active());
  if ((plan.explores() && sampled) || (plan.purpose == Purpose::Watch && !settled()))
    plan.purpose = Purpose::Waiting;
  if (plan.purpose == Purpose::Waiting && atRest()) plan.purpose = Purpose::Watch;
  resolve(plan, inputs);
  return plan;
}

/// About a millisecond of calls, by how fast they have been coming.
weft_word Scenario::waitingLease(Lane& lane, const Candidate& candidate, weft_word callsSince) const {
  double period = (context_.now - lane.visitedAt) / std::max<weft_word>(callsSince, 1);
  double seconds = context_.description.options.everySeconds;
  seconds = seconds > 0 ? std::min(seconds / 8, 1e-3) : 1e-3;
  if (!context_.description.options.measureApart) period = std::max(period, candidate.time());
  lane.lastLease = std::min(callsIn(seconds, period), 4 * lane.lastLease + 3);
  return uneven(lane.lastLease, lane);
}

weft_word Scenario::watchLease(const Lane& lane) const {
  double seconds = race_.leader().time();
  // The report shows every call where timing them costs nothing.
  if (context_.timelineRoom > 0 && seconds > 100e-6) return 0;
  // From a virtual machine a sample costs microseconds, and the way there is most of so short a time.
  const bool isCostly = context_.description.compilerActivity && seconds < 0.5e-6;
  return uneven(callsIn(0.01, seconds, 4) * (isCostly ? 16 : 1), lane);
}

void Scenario::grant(Lane& lane, Candidate& candidate, weft_word count) {
  const Options& options = context_.description.options;
  if (options.everyCalls > 1 && !options.pointsApart() && !atRest())
    count = std::min(count, options.everyCalls - std::min(calls() - heldSince_.calls, options.everyCalls));
  if (auditor_.enabled() && !trusted_)
    count = std::min({count, auditor_.credit(candidate, calls()),
                      auditor_.threadCredit(candidate, lane.calls() - lane.auditedAt)});
  if (options.keepsInStep) count = 0;
  const weft_choice* choice = candidate.code.chain() ? candidate.code.chain() : candidate.choice.get();
  lane.running = &candidate;
  if (&candidate == &best() && (candidate.checked || !options.check)) lane.safe = choice;
  lane.grant(choice, count);
}

Plan Scenario::plan(Lane& lane, Inputs inputs, bool mayExplore) {
  const Options& options = context_.description.options;
  weft_word callsSince = lane.calls() - lane.accounted;
  seekCode(inputs, lane, account(lane));
  Plan plan = options.holdsChoices() ? held(inputs, mayExplore) : choose(inputs, mayExplore);
  if (!plan.choice) resolve(plan, inputs);
  if (auditor_.enabled() && !trusted_)
    plan.check |= auditor_.threadCredit(*plan.candidate, lane.calls() - lane.auditedAt) == 0;
  lane.countCall();
  if (plan.check) lane.auditedAt = lane.calls();
  tally_.trials += plan.purpose == Purpose::Trial && !options.measureApart;

  // Where the winner's guard fails only now and then, its lease stands.
  bool rareMiss = lane.running == &best() && plan.candidate != &best() && !plan.measures() && callsSince >= 8;
  if (plan.check || (plan.measures() && !options.measureApart)) {
    ++lane.accounted;
    grant(lane, *plan.candidate, 0);
  } else if (plan.purpose == Purpose::Fixed) {
    grant(lane, *plan.candidate, endlessLease);
  } else if (!rareMiss || !settled()) {
    grant(lane, *plan.candidate, waitingLease(lane, *plan.candidate, callsSince));
  }
  lane.visitedAt = context_.now;
  return plan;
}

void Scenario::checked(Candidate& candidate, bool same) {
  context_.learned = true;
  candidate.checked = same;
  candidate.startedAt = NAN;
  if (!same) drop(candidate, "its result differs from the original's");
}

void Scenario::drop(Candidate& candidate, std::string reason) {
  if (&candidate == &race_.original()) return;
  race_.exclude(candidate, Verdict::Wrong, std::move(reason));
  revokeLeases();
}

void Scenario::audited(Candidate& candidate, double error) {
  if (!auditor_.take(candidate, error, calls())) return;
  goalChanged();
  revokeLeases();
}

void Scenario::charge(double seconds) {
  context_.budget.charge(seconds);
  tally_.lostSeconds += seconds;
}

/// How many calls make one sample.
unsigned Scenario::batchSize(double seconds) const {
  const auto& metrics = context_.description.metrics;
  // Energy counters move about once a millisecond.
  if (std::ranges::find(metrics, Metric::Energy, &Metric::kind) != metrics.end())
    return std::min<weft_word>(callsIn(0.02, seconds, 1), 4096);
  return std::min<weft_word>(callsIn(4e-6, seconds, 1), 32);
}

/// Whether the batch is complete. It then holds the means.
bool Scenario::addToBatch(Candidate& candidate, std::span<const double> call) {
  if (candidate.batchCalls++ == 0) candidate.batch.assign(call.size(), 0);
  for (size_t at = 0; at < call.size(); ++at) candidate.batch[at] += call[at];
  if (candidate.batchCalls < batchSize(candidate.batch[0] / candidate.batchCalls)) return false;
  for (double& sum : candidate.batch) sum /= candidate.batchCalls;
  candidate.batchCalls = 0;
  return true;
}

/// Whether this call ran the code that the candidate will keep.
bool Scenario::isWarm(Candidate& candidate, const Outcome& outcome) {
  const Description& description = context_.description;
  // A program that makes a few calls never has them warm, so cold is what counts.
  if (!description.compilerActivity || race_.seldomCalled()) return true;
  const Version& version = description.versions[candidate.configuration.version];
  const Candidate*& first = context_.firstToWarm[candidate.configuration.version];
  bool isNewCode = !first || first == &candidate || version.generate || version.hasCopies;
  if (!candidate.warmth.take(outcome.sample[0], outcome.excuse, description.compilerActivity(), isNewCode))
    return false;
  if (!first) first = &candidate;
  return true;
}

void Scenario::takeTrial(Candidate& candidate, const Outcome& outcome) {
  double seconds = outcome.sample[0];
  if (!isWarm(candidate, outcome)) {
    tally_.trialSeconds += seconds;
    tally_.lostSeconds += race_.chargeWarmUp(candidate, seconds);
    return;
  }
  unsigned warmUp = context_.description.options.warmUp;
  bool warming = candidate.measuredCalls <= warmUp, first = !warming && !candidate.sampledInThisRun;
  // A run may bring only one call, so the first is a sample by itself.
  bool complete = first || (!warming && addToBatch(candidate, outcome.sample));
  if (complete) {
    if (candidate.sampleCount() == 0) candidate.excuse = outcome.excuse;
    candidate.addSample(first ? outcome.sample : candidate.batch);
    bool firstOfScenario = tally_.trialSeconds == 0 && seconds < 1e-3;
    candidate.provisional =
        first && (batchSize(seconds) > 1 || outcome.excuse > seconds / 5 || firstOfScenario);
    ++heldSince_.samples;
  }
  tally_.trialSeconds += seconds;
  tally_.lostSeconds += std::max(race_.lossOf(candidate), 0.0);
  race_.charge(candidate, seconds);
  if (complete) race_.sampled(candidate);
}

/// Whether the next sample can wait.
bool Scenario::takeWatch(Candidate& winner, std::span<const double> call) {
  if (!race_.settled() || &winner != &race_.leader() || !addToBatch(winner, call)) return false;
  if (std::exchange(formerWinner_, nullptr) == &winner) watch_.wasFalseAlarm();
  // A site that runs once a run never gives the watch a run of samples, so its winner's estimate follows
  // along.
  if (Watch::needsBaseline(winner) || (race_.seldomCalled() && calls() <= 4)) {
    winner.addSample(winner.batch);
    race_.sampled(winner);
    if (race_.overtaken()) restart();
    return false;
  }
  Watch::Finding finding = watch_.observe(context_.goal, winner, winner.batch);
  if (finding == Watch::Finding::Drifted) {
    formerWinner_ = &winner;
    race_.restart(watch_.latestTime());
    watch_.reset();
    revokeLeases();
  }
  return finding == Watch::Finding::Steady;
}

void Scenario::finish(Lane* lane, const Plan& plan, const Outcome& outcome) {
  context_.ranks ? context_.ranks->finish(*this, lane, plan, outcome) : finishAlone(lane, plan, outcome);
}

void Scenario::finishAlone(Lane* lane, const Plan& plan, const Outcome& outcome) {
  Candidate& candidate = *plan.candidate;
  candidate.startedAt = NAN;
  candidate.guardFailures += outcome.guardFailed;
  tally_.trials += plan.purpose == Purpose::Trial && !lane;
  if (outcome.sample.empty()) {
    if (outcome.failure && plan.measures()) race_.fruitless(candidate, outcome.failure);
    // Calls that never give a sample mustn't all pay for being measured.
    if (lane && ++fruitless_ > 16 && !plan.check && !context_.description.options.holdsChoices())
      grant(*lane, race_.original(), weft_word{1} << std::min(fruitless_ - 16, 12U));
    return;
  }
  fruitless_ = candidate.fruitlessCalls = 0;
  double seconds = outcome.sample[0];
  tally_.seconds += seconds;
  unsoughtSeconds_ += seconds;
  context_.learned |= !settled();
  timeline_.add({static_cast<float>(context_.now - context_.began), static_cast<float>(seconds), &candidate},
                plan.explores(), context_.timelineRoom);
  if (plan.explores() && candidate.usable()) {
    ++candidate.measuredCalls;
    takeTrial(candidate, outcome);
  } else if (plan.purpose == Purpose::Watch) {
    context_.budget.charge(race_.lossOf(candidate));
    if (!candidate.warmth.reached() && !isWarm(candidate, outcome)) return;
    if (takeWatch(candidate, outcome.sample) && lane) grant(*lane, candidate, watchLease(*lane));
  }
}

}  // namespace weft::runtime
