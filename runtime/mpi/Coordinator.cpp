#include "mpi/Coordinator.h"

#include <algorithm>
#include <cmath>

namespace weft::runtime {
namespace {

/// An answer takes a step to come back and the next order another to arrive. Any more orders would only grow
/// stale, unless the helper makes several steps in one of this rank's.
constexpr size_t fewestInHand = 2, mostInHand = 4;
constexpr unsigned ordersPerComparison = 8;
/// The error of a helper's scale adds to the noise of all its samples, and near ties last as long as that.
constexpr size_t comparisonsKept = 48;

bool isWellKnown(const Candidate& candidate) { return candidate.sampleCount() >= 4; }

}  // namespace

double Coordinator::Helper::slowness() const {
  std::vector<double> ratios;
  for (const auto& [candidate, seconds] : comparisons)
    if (seconds > 0 && candidate->time() > 0) ratios.push_back(seconds / candidate->time());
  if (ratios.size() < firstYardsticks) return 1;
  // Trimmed as the pool's times are, or an equal rank would seem slower.
  const Estimate ratio = estimateOf(ratios, true);
  const double offset = std::log(ratio.mean), doubt = ratio.deviation / ratio.mean / std::sqrt(ratios.size());
  // What noise could explain of it is left out.
  return std::abs(offset) > doubt ? std::exp(offset - doubt * doubt / offset) : 1;
}

size_t Coordinator::Helper::appetite() const { return std::clamp(answers + 1, fewestInHand, mostInHand); }

Coordinator::~Coordinator() {
  for (auto& [rank, helper] : helpers_) takeBack(helper);
}

void Coordinator::enlist(const Message& offer) {
  if (std::ssize(helpers_) >= mostHelpers || helpers_.contains(offer.from)) return;
  Helper& helper = helpers_[offer.from];
  helper.heardAt = context_.now;
  if (!race_.permits(offer.configuration)) return;
  Candidate& yardstick = race_.enter(offer.configuration);
  helper.orders.assign(firstYardsticks, {&yardstick, true});
  if (yardstick.sampleCount() > 0) helper.yardsticksOwed = 0;
}

void Coordinator::takeBack(Helper& helper) {
  for (const Errand& order : helper.orders) order.candidate->lent -= !order.isYardstick;
  helper.orders.clear();
}

void Coordinator::dismissAll() {
  for (auto& [rank, helper] : helpers_) takeBack(helper);
  helpers_.clear();
}

void Coordinator::pool(Helper& helper, const Errand& order, const Message& message) {
  Candidate& candidate = *order.candidate;
  const std::vector<Metric>& metrics = context_.description.metrics;
  std::vector<double> sample(message.numbers.begin() + 1, message.numbers.end());
  if (order.isYardstick || isWellKnown(candidate)) helper.comparisons.emplace_back(&candidate, sample[0]);
  if (helper.comparisons.size() > comparisonsKept) helper.comparisons.pop_front();
  if (order.isYardstick && helper.comparisons.size() <= firstYardsticks) return;
  const double slowness = helper.slowness();
  for (size_t at = 0; at < metrics.size(); ++at) {
    if (metrics[at].noisy()) sample[at] /= slowness;
    if (metrics[at].kind == Metric::Throughput) sample[at] *= slowness;
  }
  race_.takeLent(candidate, sample, message.numbers[0] / slowness, helpers_.size() + 1);
}

void Coordinator::take(const Message& message) {
  using enum Message::Kind;
  const size_t numberCount = message.kind == Sample ? 1 + context_.description.metrics.size() : 0;
  if (!message.fits(context_.description, numberCount)) return;
  if (message.kind == Wrong)
    race_.exclude(race_.enter(message.configuration), Verdict::Wrong,
                  "its result differs from the original's on rank " + std::to_string(message.from));
  if (message.kind == Offer) return enlist(message);
  const auto known = helpers_.find(message.from);
  if (known == helpers_.end()) return;
  Helper& helper = known->second;
  helper.silentTicks = 0;
  helper.heardAt = context_.now;
  if (message.kind == Resign) {
    takeBack(helper);
    helpers_.erase(known);
    return;
  }
  const auto answered = std::ranges::find_if(helper.orders, [&](const Errand& order) {
    return order.candidate->configuration == message.configuration;
  });
  if (answered == helper.orders.end()) return;
  const Errand order = *answered;
  helper.orders.erase(answered);
  ++helper.answers;
  order.candidate->lent -= !order.isYardstick;
  if (race_.settled() || !order.candidate->usable()) return;
  if (message.kind == Sample) pool(helper, order, message);
  if (message.kind == Fruitless) race_.fruitless(*order.candidate, "its calls gave no sample");
}

bool Coordinator::giveOrder(int rank, Helper& helper) {
  Candidate& leader = race_.leader();
  // The race's own repeats mostly show the helper's speed, at no cost.
  const bool isYardstick = helper.yardsticksOwed > 0 || helper.ordersSinceComparison >= ordersPerComparison;
  if (helper.yardsticksOwed > 0 && leader.sampleCount() == 0) return false;
  Candidate* next = isYardstick ? &leader : race_.lend();
  if (!next) return false;
  helper.orders.push_back({next, isYardstick});
  helper.yardsticksOwed -= helper.yardsticksOwed > 0;
  helper.ordersSinceComparison = isYardstick || isWellKnown(*next) ? 0 : helper.ordersSinceComparison + 1;
  job_.send(rank, {Message::Kind::Order, topic_, {}, next->configuration});
  return true;
}

void Coordinator::giveOrders(bool hasTicked) {
  constexpr unsigned mostSilentTicks = 32;
  constexpr double longestSilence = 0.1;
  // The race mustn't wait for a rank that has stopped calling the site. It offers again if it resumes.
  for (auto next = helpers_.begin(); next != helpers_.end();) {
    Helper& helper = next->second;
    if (helper.orders.empty()) helper.heardAt = context_.now, helper.silentTicks = 0;
    helper.silentTicks += hasTicked;
    const bool isSilent =
        helper.silentTicks > mostSilentTicks && context_.now - helper.heardAt > longestSilence;
    if (isSilent) {
      takeBack(helper);
      job_.send(next->first, {Message::Kind::Resign, topic_, {}, race_.original().configuration});
    }
    next = isSilent ? helpers_.erase(next) : std::next(next);
  }
  // Every helper gets one before any gets another.
  bool hasMore = true;
  for (size_t inHand = 1; inHand <= mostInHand; ++inHand)
    for (auto& [rank, helper] : helpers_)
      if (hasMore && helper.orders.size() < std::min(inHand, helper.appetite()))
        hasMore = !race_.settled() && giveOrder(rank, helper);
  for (auto& [rank, helper] : helpers_) helper.answers = 0;
}

}  // namespace weft::runtime
