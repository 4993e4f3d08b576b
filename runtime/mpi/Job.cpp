#include "mpi/Job.h"

#include <sched.h>
#include <unistd.h>
#include <algorithm>
#include <utility>

#include "tune/Unseen.h"

namespace weft::runtime {

Job& Job::ofProcess() {
  static auto* only = new Job;
  return *only;
}

void Job::join(const weft_transport& transport) {
  std::lock_guard lock(mutex_);
  transport_ = transport;
  threads_ = transport.threads;
  talker_ = pthread_self();
  isActive_ = true;
}

void Job::beginLeaving() {
  talker_ = pthread_self();
  threads_ = WEFT_ON_JOINING_THREAD;
}

bool Job::canTalk() const {
  return isActive_ && (threads_ == WEFT_ON_ANY_THREAD ||
                       (threads_ == WEFT_ON_JOINING_THREAD && pthread_equal(talker_, pthread_self())));
}

std::vector<int> Job::children() const {
  std::vector<int> all;
  const std::int64_t first = std::int64_t{rank()} * fanOut + 1;
  for (std::int64_t child = first; child < first + fanOut && child < size(); ++child)
    all.push_back(static_cast<int>(child));
  return all;
}

void Job::flush() {
  for (const auto& [to, bytes] : std::exchange(outbox_, {})) {
    transport_.send(transport_.state, to, bytes.data(), static_cast<int>(bytes.size()));
    ++own_.messages;
    own_.bytes += bytes.size();
  }
}

void Job::exchange() {
  // Of a scenario that this rank hasn't met, only the latest news could matter.
  constexpr size_t mostUnread = 64;
  flush();
  int from = 0;
  const void* bytes = nullptr;
  for (int count = 0; (count = transport_.receive(transport_.state, &from, &bytes)) >= 0;) {
    std::optional<Message> message =
        Message::decoded({static_cast<const char*>(bytes), static_cast<size_t>(count)}, from);
    if (!message) continue;
    if (message->kind == Message::Kind::Leaving) {
      hasLostNeighbour_ = true;
      continue;
    }
    Mailbox& mailbox = mailboxes_[message->topic];
    if (!mailbox.isRead && mailbox.messages.size() == mostUnread)
      mailbox.messages.erase(mailbox.messages.begin());
    mailbox.messages.push_back(*std::move(message));
  }
  isBehind_ = false;
}

void Job::send(int to, const Message& message) { send(std::vector{to}, message); }

void Job::send(const std::vector<int>& to, const Message& message) {
  if (!isActive_) return;
  std::lock_guard lock(mutex_);
  const std::string bytes = message.encoded();
  for (const int rank : to)
    if (rank >= 0) outbox_.emplace_back(rank, bytes);
  if (canTalk())
    flush();
  else
    isBehind_ = true;
}

std::vector<Message> Job::collect(std::uint64_t topic) {
  if (!isActive_) return {};
  std::lock_guard lock(mutex_);
  Mailbox& mailbox = mailboxes_[topic];
  mailbox.isRead = true;
  if (canTalk())
    exchange();
  else
    isBehind_ = true;
  return std::exchange(mailbox.messages, {});
}

void Job::noteProgramSent(std::uint64_t bytes) {
  programMessages_.fetch_add(1, std::memory_order_relaxed);
  programBytes_.fetch_add(bytes, std::memory_order_relaxed);
  if (!isBehind_ || !isActive_) return;
  unseen([this] {
    std::lock_guard lock(mutex_);
    exchange();
  });
}

Job::Traffic Job::ownTraffic() {
  std::lock_guard lock(mutex_);
  return own_;
}

void pauseAfter(double waitedSeconds) {
  constexpr double spinning = 200e-6, longestPause = 1e-3;
  if (waitedSeconds < spinning)
    sched_yield();
  else
    usleep(static_cast<unsigned>(1e6 * std::min(waitedSeconds / 16, longestPause)));
}

}  // namespace weft::runtime
