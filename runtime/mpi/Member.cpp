#include "mpi/Member.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace weft::runtime {
namespace {

/// Time is counted in steps, which stand still while a rank does other work. Quick calls make a step
/// together.
constexpr double shortestStep = 0.5e-3;
constexpr unsigned firstInterval = 16, longestInterval = 1024;
/// Up to here a claim goes straight to every rank.
constexpr int smallJob = 16;
constexpr size_t claimNumbers = 5;

Claim claimIn(const Message& message) {
  const auto count = [&](size_t at) { return static_cast<unsigned>(message.numbers[at]); };
  return {count(0), count(1) != 0, static_cast<int>(count(2)), count(3), count(4), message.configuration};
}

}  // namespace

Member::Member(const Context& context, Scenario& scenario, Job& job)
    : context_(context),
      scenario_(scenario),
      race_(scenario.race()),
      job_(job),
      topic_((topicOf(context.description) ^ hashOf(scenario.inputs().first(context.description.keyCount))) |
             1),
      newsAt_(context.now),
      tickedAt_(context.now) {}

bool Member::tick() {
  if (context_.now - tickedAt_ < shortestStep) return false;
  tickedAt_ = context_.now;
  ++quietTicks_;
  return true;
}

/// Long enough for the claim of a much lower rank to get here first.
unsigned Member::ticksBeforeClaiming() const {
  const auto bits = [](int value) {
    return static_cast<unsigned>(std::bit_width(static_cast<unsigned>(value)));
  };
  return bits(job_.rank()) * (4 + bits(job_.size()));
}

Message Member::claimMessage() const {
  const Claim& claim = *claim_;
  return {Message::Kind::Claim,
          topic_,
          {1.0 * claim.term, claim.isSettled ? 1.0 : 0.0, 1.0 * claim.coordinator, 1.0 * claim.edition,
           1.0 * claim.interval},
          claim.leader};
}

void Member::spread() {
  std::set<int> to = listeners_;
  const bool isSmall = job_.size() <= smallJob;
  if (!isSmall || coordinator_)
    for (std::int64_t distance = 1; distance < job_.size(); distance += isSmall ? 1 : distance)
      to.insert(static_cast<int>((job_.rank() + distance) % job_.size()));
  to.erase(claim_->coordinator);
  job_.send({to.begin(), to.end()}, claimMessage());
  quietTicks_ = 0;
  newsAt_ = context_.now;
}

void Member::lead(unsigned term) {
  orders_.clear();
  coordinator_.emplace(context_, race_, job_, topic_);
  claim_ = {term, race_.settled(), job_.rank(), 0, firstInterval, race_.leader().configuration};
  spread();
}

void Member::announce() {
  Claim& claim = *claim_;
  const bool hasChanged = claim.leader != race_.leader().configuration;
  if (claim.isSettled && (!race_.settled() || hasChanged)) return lead(claim.term + 1);
  if (claim.isSettled || (!race_.settled() && quietTicks_ < claim.interval)) return;
  claim.isSettled = race_.settled();
  claim.leader = race_.leader().configuration;
  ++claim.edition;
  claim.interval = std::min(2 * claim.interval, longestInterval);
  if (claim.isSettled) coordinator_->dismissAll();
  spread();
}

void Member::hear(const Claim& claim, int from) {
  // What this rank has settled by itself, or found in its cache, may be better than a search that has just
  // begun.
  if (!claim_ && race_.settled() && !claim.isSettled && claim.term == 0) lead(0);
  if (!claim_ || claim.strength() > claim_->strength()) {
    const int distance = (job_.rank() - claim.coordinator + job_.size()) % job_.size();
    return obey(claim, from == claim.coordinator || distance <= Coordinator::mostHelpers);
  }
  // The ranks between this one and that may not call the site, and then it hears of nothing.
  if (from == claim.coordinator && from != claim_->coordinator && listeners_.insert(from).second)
    job_.send(from, claimMessage());
}

void Member::obey(const Claim& claim, bool isNear) {
  const bool isNewRace = !claim_ || claim.term != claim_->term || claim.coordinator != claim_->coordinator;
  coordinator_.reset();
  claim_ = claim;
  spread();
  if (isNewRace || claim.isSettled) orders_.clear();
  told_ = race_.permits(claim.leader) ? &race_.enter(claim.leader) : nullptr;
  if (told_ && told_->verdict == Verdict::Wrong) answer(Message::Kind::Wrong, *told_);
  if (told_ && !told_->usable()) told_ = nullptr;
  if (claim.isSettled)
    race_.adopt(told_ ? *told_ : race_.original());
  else if (race_.settled())
    race_.restart(race_.leader().time());
  if (isNewRace) helps_ = isNear && !isLeaving_;
  if (isNewRace && helps_ && !claim.isSettled) answer(Message::Kind::Offer, race_.original());
  scenario_.revokeLeases();
}

void Member::takeOrder(const Configuration& configuration) {
  quietTicks_ = 0;
  newsAt_ = context_.now;
  if (race_.permits(configuration)) return orders_.push_back(&race_.enter(configuration));
  answer(Message::Kind::Resign, race_.original());
}

void Member::readMail() {
  using enum Message::Kind;
  for (const Message& message : job_.collect(topic_)) {
    if (message.kind == Claim) {
      if (message.fits(context_.description, claimNumbers)) hear(claimIn(message), message.from);
    } else if (coordinator_) {
      coordinator_->take(message);
    } else if (claim_ && !claim_->isSettled && message.from == claim_->coordinator && !isLeaving_ &&
               message.fits(context_.description, 0)) {
      if (message.kind == Order) takeOrder(message.configuration);
      if (message.kind == Resign) orders_.clear(), answer(Offer, race_.original());
    }
  }
}

void Member::answer(Message::Kind kind, const Candidate& candidate) {
  Message message{kind, topic_, {}, candidate.configuration};
  if (kind == Message::Kind::Sample) {
    message.numbers = {candidate.sampleCount() == 1 ? candidate.excuse : 0};
    for (const Series& series : candidate.metrics) message.numbers.push_back(series.samples().back());
  }
  job_.send(claim_->coordinator, message);
}

bool Member::shouldTakeOver() const {
  if (claim_->isSettled) return !race_.settled() && told_ && told_->usable();
  // A busy machine may keep the coordinator from running, and each false alarm sets the search back.
  const double patience = std::ldexp(0.25, static_cast<int>(std::min(claim_->term, 6U)));
  return quietTicks_ > 4 * claim_->interval + ticksBeforeClaiming() && context_.now - newsAt_ > patience;
}

Plan Member::follow(Inputs inputs, bool mayExplore) {
  std::erase_if(orders_, [&](const Candidate* order) {
    if (!order->usable())
      answer(order->verdict == Verdict::Wrong ? Message::Kind::Wrong : Message::Kind::Fruitless, *order);
    return !order->usable();
  });
  for (Candidate* order : orders_)
    if (mayExplore && scenario_.canRun(*order, inputs)) return {order, Purpose::Trial};
  if (!told_ || !told_->usable()) return {&race_.original(), Purpose::Waiting};
  // With thousands of ranks watching, one would always be raising a false alarm.
  return {told_, claim_->isSettled && helps_ ? Purpose::Watch : Purpose::Waiting};
}

Plan Member::choose(Inputs inputs, bool mayExplore) {
  const bool hasTicked = tick();
  readMail();
  if (follows() && shouldTakeOver()) {
    if (told_) race_.startFrom(told_->configuration);
    lead(claim_->term + 1);
  }
  if (follows()) return follow(inputs, mayExplore);
  if (!claim_ && job_.isActive() && quietTicks_ >= ticksBeforeClaiming()) lead(0);
  if (coordinator_) coordinator_->giveOrders(hasTicked);
  Plan plan = scenario_.chooseAlone(inputs, mayExplore);
  if (coordinator_) announce();
  // Another rank may yet have news.
  if (plan.purpose == Purpose::Fixed) plan.purpose = Purpose::Waiting;
  return plan;
}

void Member::finish(Lane* lane, const Plan& plan, const Outcome& outcome) {
  scenario_.finishAlone(lane, plan, outcome);
  if (coordinator_) announce();
  if (!follows()) return;
  Candidate& candidate = *plan.candidate;
  const auto order = std::ranges::find(orders_, &candidate);
  if (plan.check && candidate.verdict == Verdict::Wrong && order == orders_.end())
    answer(Message::Kind::Wrong, candidate);
  if (order == orders_.end() || !plan.explores() || !candidate.usable()) return;
  const bool isSampled = !outcome.sample.empty() && candidate.batchCalls == 0 &&
                         candidate.sampleCount() > 0 &&
                         candidate.measuredCalls > context_.description.options.warmUp;
  if (!outcome.failure && (!isSampled || race_.wantsWarmCall(candidate))) return;
  answer(isSampled ? Message::Kind::Sample : Message::Kind::Fruitless, candidate);
  orders_.erase(order);
}

void Member::linger() {
  if (!std::exchange(isLeaving_, true) && follows() && helps_)
    answer(Message::Kind::Resign, race_.original());
  const bool hasTicked = tick();
  readMail();
  if (!coordinator_) return;
  coordinator_->giveOrders(hasTicked);
  announce();
}

double Member::authority() const {
  if (follows()) return 0;
  const double precedence = 1.0 / (2 + job_.rank());
  return claim_ ? 2 + 2 * claim_->term + claim_->isSettled + precedence : 1;
}

}  // namespace weft::runtime
