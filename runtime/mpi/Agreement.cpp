#include "mpi/Agreement.h"

#include <algorithm>
#include <cmath>

#include "tune/Meters.h"

namespace weft::runtime {

void Agreement::tell(const std::vector<int>& ranks, Message::Kind kind, Message message) {
  message.kind = kind;
  message.topic = topic_;
  message.numbers.push_back(step_);
  job_.send(ranks, message);
}

std::optional<Message> Agreement::await(Message::Kind kind, double deadline) {
  for (const double began = systemSeconds();; pauseAfter(systemSeconds() - began)) {
    // A neighbour that has left can't vote. After this rank's vote, one that leaves has had its decision.
    const bool isHopeless =
        std::isfinite(deadline) && (job_.hasLostNeighbour() || systemSeconds() > deadline);
    std::ranges::move(job_.collect(topic_), std::back_inserter(unread_));
    std::erase_if(unread_,
                  [&](const Message& old) { return old.numbers.empty() || old.numbers.back() < step_; });
    const auto found = std::ranges::find_if(unread_, [&](const Message& message) {
      return message.numbers.back() == step_ &&
             (message.kind == kind || message.kind == Message::Kind::Abort);
    });
    if (found == unread_.end() && !isHopeless) continue;
    if (found == unread_.end() || found->kind != kind) return std::nullopt;
    Message message = std::move(*found);
    unread_.erase(found);
    message.numbers.pop_back();
    return message;
  }
}

std::optional<Message> Agreement::reach(std::uint64_t step, double patience, Message vote,
                                        const Combine& combine, const Decide& decide) {
  using enum Message::Kind;
  step_ = static_cast<double>(step);
  const double deadline = systemSeconds() + patience;
  const std::vector<int> parent{job_.parent()}, children = job_.children();
  const auto giveUp = [&] {
    tell(parent, Abort);
    tell(children, Abort);
    return std::nullopt;
  };
  const bool isRoot = job_.rank() == 0;
  if (!job_.canTalk() || (!isRoot && !await(Here, deadline))) return giveUp();
  tell(children, Here);
  for (size_t votes = 0; votes < children.size(); ++votes) {
    const std::optional<Message> other = await(Vote, deadline);
    if (!other) return giveUp();
    combine(vote, *other);
  }
  if (!isRoot) tell(parent, Vote, vote);
  std::optional<Message> decision = isRoot ? decide(vote) : await(Decision, INFINITY);
  if (!decision) return giveUp();
  tell(children, Decision, *decision);
  return decision;
}

}  // namespace weft::runtime
