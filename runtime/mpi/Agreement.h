#pragma once

#include <functional>

#include "mpi/Job.h"

namespace weft::runtime {

/// Brings all ranks to one decision at a step, or to none, however late some are and even if some never come.
///
/// Word that rank 0 is here goes down the tree, votes come up, and its decision goes down. A rank may give up
/// at any time before it votes, and then no decision can be made. Once it has voted it must wait, but only
/// for ranks that it knows to be here, each of which decides or gives up in bounded time.
class Agreement {
public:
  Agreement(Job& job, std::uint64_t topic) : job_(job), topic_(topic) {}

  /// Adds a child's vote to this rank's.
  using Combine = std::function<void(Message& own, const Message& other)>;
  /// Called on rank 0 with the vote of all.
  using Decide = std::function<Message(const Message& vote)>;

  /// Gives every rank that asks about this step the same answer.
  std::optional<Message> reach(std::uint64_t step, double patience, Message vote, const Combine& combine,
                               const Decide& decide);

private:
  /// Nothing if the step is given up.
  std::optional<Message> await(Message::Kind kind, double deadline);
  void tell(const std::vector<int>& ranks, Message::Kind kind, Message message = {});

  Job& job_;
  std::uint64_t topic_;
  double step_ = 0;
  /// The last number of each is its step.
  std::vector<Message> unread_;
};

}  // namespace weft::runtime
