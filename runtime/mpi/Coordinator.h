#pragma once

#include <deque>
#include <map>

#include "mpi/Job.h"
#include "tune/Race.h"

namespace weft::runtime {

/// Lends the trials of one race to the ranks that offer to run them, and pools what they measure.
///
/// Ranks differ in their speed and their share of the work. So a helper runs the leader now and then, and its
/// times are scaled by how those compare with the pool's.
class Coordinator {
public:
  /// A search can't keep more busy.
  static constexpr int mostHelpers = 64;

  Coordinator(const Context& context, Race& race, Job& job, std::uint64_t topic)
      : context_(context), race_(race), job_(job), topic_(topic) {}
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;
  ~Coordinator();

  void take(const Message& message);
  /// Keeps each helper busy. `hasTicked` if this rank has made a step since it last did.
  void giveOrders(bool hasTicked);
  /// Takes back every trial. Helpers must offer again.
  void dismissAll();

private:
  struct Errand {
    Candidate* candidate;
    /// It shows the helper's speed.
    bool isYardstick;
  };

  struct Helper {
    std::deque<Errand> orders;
    unsigned given = 0, silentTicks = 0;
    double heardAt = 0;
    /// Its latest times for candidates that the pool knows well.
    std::deque<std::pair<const Candidate*, double>> comparisons;

    /// How many times as long its calls take as the pool's.
    double slowness() const;
  };

  void takeBack(Helper& helper);
  void pool(Helper& helper, const Errand& order, const Message& message);
  bool giveOrder(int rank, Helper& helper);

  const Context& context_;
  Race& race_;
  Job& job_;
  std::uint64_t topic_;
  std::map<int, Helper> helpers_;
};

}  // namespace weft::runtime
