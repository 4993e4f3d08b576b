#pragma once

#include <pthread.h>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "mpi/Message.h"
#include "weft/job.h"

namespace weft::runtime {

/// This rank's post office. Any thread may send and collect, and nothing here waits for another rank. Where
/// the transport may not be used, messages stay queued until it may.
class Job {
public:
  /// It is never destroyed.
  static Job& ofProcess();
  static Job& of(const Description& description) { return description.job ? *description.job : ofProcess(); }

  void join(const weft_transport& transport);
  /// From here on only the calling thread uses the transport.
  void beginLeaving();
  /// Nothing is sent or collected afterwards. It takes no lock, for the sake of a fork's child.
  void end() { isActive_ = false; }

  bool isActive() const { return isActive_; }
  /// Whether the calling thread may use the transport.
  bool canTalk() const;
  int rank() const { return transport_.rank; }
  int size() const { return transport_.size; }

  /// The ranks form a tree with rank 0 at its root, whose parent is -1.
  int parent() const { return rank() == 0 ? -1 : (rank() - 1) / fanOut; }
  std::vector<int> children() const;
  /// Whether a neighbour in the tree has begun to leave.
  bool hasLostNeighbour() const { return hasLostNeighbour_; }

  void send(int to, const Message& message);
  void send(const std::vector<int>& to, const Message& message);
  /// What has come about a topic since it was last asked for.
  std::vector<Message> collect(std::uint64_t topic);
  /// The program is between two MPI calls of its own, so the transport may be used whatever the thread.
  void noteProgramSent(std::uint64_t bytes);

  struct Traffic {
    std::uint64_t messages = 0, bytes = 0;
  };
  Traffic programTraffic() const { return {programMessages_, programBytes_}; }
  Traffic ownTraffic();

private:
  static constexpr int fanOut = 8;

  struct Mailbox {
    std::vector<Message> messages;
    bool isRead = false;
  };

  void flush();
  void exchange();

  std::mutex mutex_;
  weft_transport transport_{.size = 1};
  std::atomic<bool> isActive_ = false, hasLostNeighbour_ = false, isBehind_ = false;
  std::atomic<int> threads_ = WEFT_ON_NO_THREAD;
  std::atomic<pthread_t> talker_{};
  std::vector<std::pair<int, std::string>> outbox_;
  std::unordered_map<std::uint64_t, Mailbox> mailboxes_;
  Traffic own_;
  std::atomic<std::uint64_t> programMessages_ = 0, programBytes_ = 0;
};

/// Lets a rank that polls for a message give way to others: at first for no time, and later for more.
void pauseAfter(double waitedSeconds);

}  // namespace weft::runtime
