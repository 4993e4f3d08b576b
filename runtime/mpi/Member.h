#pragma once

#include <set>
#include <tuple>

#include "mpi/Coordinator.h"
#include "tune/Scenario.h"

namespace weft::runtime {

/// A rank's word that it runs the race of a scenario, and how that stands.
struct Claim {
  /// Counts the times that the race has changed hands or begun again.
  unsigned term = 0;
  bool isSettled = false;
  int coordinator = 0;
  /// Counts that rank's announcements. The next is due within `interval` of its steps.
  unsigned edition = 0, interval = 0;
  Configuration leader;

  /// Every rank keeps the strongest that it has heard, so all end with the same.
  auto strength() const { return std::tuple(term, isSettled, -coordinator, edition); }
};

/// One rank's part in the shared search of one scenario.
///
/// No rank can be counted on to call the site, so none is special and none is waited for. Each starts the
/// race by itself, and gives it up on hearing a claim. One that has heard none makes its own, rank 0 at once
/// and higher ranks later, so usually there is only one. Claims spread from caller to caller along the ranks
/// at distances 1, 2, 4 and so on. Those near the coordinator run trials for it, and the others run its
/// leader. If it falls silent, or a helper finds that the winner has drifted, that rank claims the next term.
class Member {
public:
  Member(const Context& context, Scenario& scenario, Job& job);

  Plan choose(Inputs inputs, bool mayExplore);
  void finish(Lane* lane, const Plan& plan, const Outcome& outcome);
  void linger();
  double authority() const;

private:
  bool follows() const { return claim_ && !coordinator_; }
  bool tick();
  unsigned ticksBeforeClaiming() const;
  void readMail();
  void hear(const Claim& claim, int from);
  void obey(const Claim& claim, bool isNear);
  void takeOrder(const Configuration& configuration);
  bool shouldTakeOver() const;
  Plan follow(Inputs inputs, bool mayExplore);
  void answer(Message::Kind kind, const Candidate& candidate);

  void lead(unsigned term);
  void announce();
  void spread();
  Message claimMessage() const;

  const Context& context_;
  Scenario& scenario_;
  Race& race_;
  Job& job_;
  std::uint64_t topic_;

  std::optional<Claim> claim_;
  std::optional<Coordinator> coordinator_;
  /// Ranks that hear of claims from this one, though they aren't its neighbours.
  std::set<int> listeners_;
  /// What the claim says to run, if this rank can.
  Candidate* told_ = nullptr;
  std::vector<Candidate*> orders_;
  bool helps_ = false, isLeaving_ = false;
  /// Steps since the latest news, which is this rank's own if it leads, and when that was.
  unsigned quietTicks_ = 0;
  double newsAt_, tickedAt_;
};

}  // namespace weft::runtime
