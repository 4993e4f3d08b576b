#include "mpi/Coordinator.h"

#include <algorithm>
#include <cmath>

namespace weft::runtime {
namespace {

/// An answer takes a step to come back and the next order another to arrive.
constexpr size_t ordersInHand = 3;
constexpr unsigned firstYardsticks = 3, ordersPerYardstick = 8, comparisonsKept = 9;

}  // namespace

double Coordinator::Helper::slowness() const {
  std::vector<double> logs;
  for (const auto& [candidate, seconds] : comparisons)
    if (seconds > 0 && candidate->time() > 0) logs.push_back(std::log(seconds / candidate->time()));
  if (logs.size() < 2) return 1;
  std::ranges::sort(logs);
  const double median = logs[(logs.size() - 1) / 2];
  // A factor that noise could explain would only add that noise to every sample.
  const double doubt = 2 * estimateOf(logs, true).deviation / std::sqrt(logs.size());
  return std::abs(median) > doubt ? std::exp(median) : 1;
}

Coordinator::~Coordinator() {
  for (auto& [rank, helper] : helpers_) takeBack(helper);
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
  if (order.isYardstick || candidate.sampleCount() >= 4)
    helper.comparisons.emplace_back(&candidate, sample[0]);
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
  if (message.kind == Offer && std::ssize(helpers_) < mostHelpers)
    helpers_.try_emplace(message.from, Helper{.heardAt = context_.now});
  const auto known = helpers_.find(message.from);
  if (known == helpers_.end() || message.kind == Offer) return;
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
  order.candidate->lent -= !order.isYardstick;
  if (race_.settled() || !order.candidate->usable()) return;
  if (message.kind == Sample) pool(helper, order, message);
  if (message.kind == Fruitless) race_.fruitless(*order.candidate, "its calls gave no sample");
}

bool Coordinator::giveOrder(int rank, Helper& helper) {
  Candidate& leader = race_.leader();
  const bool isYardstick = helper.given < firstYardsticks || helper.given % ordersPerYardstick == 0;
  if (helper.given < firstYardsticks && leader.sampleCount() == 0) return false;
  Candidate* next = isYardstick ? &leader : race_.lend();
  if (!next) return false;
  helper.orders.push_back({next, isYardstick});
  ++helper.given;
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
  for (size_t inHand = 1; inHand <= ordersInHand; ++inHand)
    for (auto& [rank, helper] : helpers_)
      if (helper.orders.size() < inHand && (race_.settled() || !giveOrder(rank, helper))) return;
}

}  // namespace weft::runtime
