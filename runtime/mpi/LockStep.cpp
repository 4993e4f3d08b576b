#include "mpi/LockStep.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tune/Meters.h"

namespace weft::runtime {
namespace {

constexpr unsigned mostMissedMeetings = 4;
/// A vote's numbers: these, and then the sample if there is one. Its text is the hash of the keys, or empty
/// if ranks differ.
enum VotePart : std::uint8_t { VoteFailed, VoteExcuse, VoteSample };
/// A decision's numbers: these, and then the leader's knobs. There are none if the keys differ.
enum DecisionPart : std::uint8_t {
  DecidedSteps,
  DecidedPurpose,
  DecidedSettled,
  DecidedLeader,
  DecidedKnobs
};

bool isMoreBetter(const Description& description, int metric) {
  const auto isIt = [&](const Field& field) {
    return field.source == Field::OfMetric && field.index == metric;
  };
  if (metric == 0) return false;
  for (const Goal& goal : description.states) {
    for (const Constraint& constraint : goal.constraints)
      if (isIt(constraint.field)) return !constraint.upper;
    for (const Term& term : goal.terms)
      if (isIt(term.field)) return goal.maximize == (term.coefficient > 0);
  }
  return description.metrics[metric].kind == Metric::Throughput;
}

}  // namespace

LockStep::LockStep(const Context& context, std::vector<std::string>& notes)
    : context_(context),
      notes_(notes),
      job_(Job::of(context.description)),
      agreement_(job_, topicOf(context.description)) {
  for (int metric = 0; metric < std::ssize(context.description.metrics); ++metric)
    wantsMore_.push_back(isMoreBetter(context.description, metric));
}

void LockStep::note(const std::string& text) {
  if (std::ranges::find(notes_, text) == notes_.end()) notes_.push_back(text);
}

void LockStep::combine(Message& own, const Message& other) const {
  if (own.text != other.text) own.text.clear();
  if (other.numbers.size() > own.numbers.size()) own.numbers.resize(other.numbers.size(), NAN);
  for (size_t at = 0; at < std::min(other.numbers.size(), VoteSample + wantsMore_.size()); ++at)
    own.numbers[at] = at >= VoteSample && wantsMore_[at - VoteSample]
                          ? std::fmin(own.numbers[at], other.numbers[at])
                          : std::fmax(own.numbers[at], other.numbers[at]);
}

Message LockStep::decide(Scenario& scenario, Inputs inputs, const Message& vote) {
  if (Scenario* measured = std::exchange(measured_, nullptr)) {
    const Outcome outcome = vote.numbers[VoteFailed] > 0
                                ? Outcome{.failure = "its guard failed"}
                                : Outcome{.sample = std::span(vote.numbers).subspan(VoteSample),
                                          .excuse = vote.numbers[VoteExcuse]};
    measured->finishAlone(lane_, plan_, outcome);
  }
  if (vote.text.empty()) return {};
  plan_ = scenario.chooseAlone(inputs, true);
  if (plan_.measures()) measured_ = &scenario;
  // A meeting is a barrier, so there are few once there is nothing to try. But the next call may bring other
  // keys.
  constexpr double whileWaiting = 0.005, whenSettled = 0.05, mostSteps = 1 << 16;
  const double seconds = std::max(plan_.candidate->time(), 1e-6);
  const double steps = plan_.explores() || context_.description.keyCount > 0 ? 1
                       : scenario.settled() ? std::clamp(whenSettled / seconds, 8.0, mostSteps)
                                            : std::clamp(whileWaiting / seconds, 1.0, mostSteps);
  const Configuration& leader = scenario.best().configuration;
  Message decision{.numbers = {std::floor(steps), static_cast<double>(plan_.purpose),
                               scenario.settled() ? 1.0 : 0.0, 1.0 * leader.version},
                   .configuration = plan_.candidate->configuration};
  decision.numbers.insert(decision.numbers.end(), leader.knobs.begin(), leader.knobs.end());
  return decision;
}

void LockStep::adopt(Scenario& scenario, const Message& decision) {
  missed_ = 0;
  if (!decision.fits(context_.description, DecidedKnobs + context_.description.knobs.size())) {
    note("at some steps the ranks were in different scenarios, and ran the code as written");
    held_.reset();
    nextMeeting_ = step_ + 1;
    return;
  }
  const std::vector<double>& numbers = decision.numbers;
  held_ = decision.configuration;
  nextMeeting_ = step_ + static_cast<std::uint64_t>(numbers[DecidedSteps]);
  purpose_ = static_cast<Purpose>(numbers[DecidedPurpose]);
  const Configuration leader{static_cast<int>(numbers[DecidedLeader]),
                             {numbers.begin() + DecidedKnobs, numbers.end()}};
  if (context_.description.keyCount == 0) fallback_ = leader;
  if (job_.rank() == 0) return;
  Race& race = scenario.race();
  const bool isSettled = numbers[DecidedSettled] > 0;
  if (isSettled && (!race.settled() || race.leader().configuration != leader)) race.adopt(race.enter(leader));
  if (!isSettled && race.settled()) race.restart(0);
}

void LockStep::missMeeting() {
  held_ = fallback_;
  measured_ = nullptr;
  ++missed_;
  nextMeeting_ = missed_ < mostMissedMeetings ? step_ + (1U << 2 * (missed_ - 1)) : UINT64_MAX;
  if (!job_.canTalk())
    note("the ranks can't be kept in step from a thread that may not call MPI");
  else if (missed_ == mostMissedMeetings && !job_.hasLostNeighbour())
    note("tuning stopped, since the ranks didn't reach the same call in time");
}

void LockStep::meet(Scenario& scenario, Inputs inputs) {
  Message vote{.numbers = {std::exchange(hasFailed_, false) ? 1.0 : 0.0, std::exchange(excuse_, 0)},
               .text = std::to_string(hashOf(inputs.first(context_.description.keyCount)))};
  vote.numbers.insert(vote.numbers.end(), sample_.begin(), sample_.end());
  sample_.clear();
  purpose_ = Purpose::Waiting;
  const double lastStep = std::isnan(lastStepAt_) ? 0 : systemSeconds() - lastStepAt_;
  const std::optional<Message> decision = agreement_.reach(
      step_, context_.description.options.patience + lastStep, std::move(vote),
      [&](Message& own, const Message& other) { combine(own, other); },
      [&](const Message& all) { return decide(scenario, inputs, all); });
  decision ? adopt(scenario, *decision) : missMeeting();
}

Plan LockStep::choose(Scenario& scenario, Inputs inputs, bool) {
  Race& race = scenario.race();
  if (!job_.isActive()) return {fallback_ ? &race.enter(*fallback_) : &race.original(), Purpose::Waiting};
  if (step_ == nextMeeting_) meet(scenario, inputs);
  const bool isLast = ++step_ == nextMeeting_;
  if (isLast) lastStepAt_ = systemSeconds();
  return {held_ ? &race.enter(*held_) : &race.original(), isLast ? purpose_ : Purpose::Waiting};
}

void LockStep::finish(Scenario&, Lane* lane, const Plan&, const Outcome& outcome) {
  lane_ = lane;
  sample_.assign(outcome.sample.begin(), outcome.sample.end());
  excuse_ = outcome.excuse;
  hasFailed_ = outcome.failure != nullptr;
}

}  // namespace weft::runtime
