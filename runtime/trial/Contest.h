#pragma once

#include <deque>
#include <optional>
#include <string>

#include "trial/Run.h"
#include "tune/Candidate.h"

namespace weft::runtime::trial {

/// What `weft auto` wants tried at one site, for one scenario.
struct Order {
  int id = 0;
  std::string tuner;
  std::vector<double> key;
  /// In the order in which to try them.
  std::vector<int> versions;
  /// As the census saw the scenario.
  double calls = 1, seconds = 0;
  /// The program may go on with the winner, since no site inside it waits for its turn.
  bool goesOnWithWinner = false;
  /// The last version may be the original as a plain build has it, with multiply-adds fused: one more to
  /// beat.
  int plainVersion = -1;
  /// What the site's function may have been passed on the stack, which is its own to change.
  size_t argumentBytes = 0;
};

/// Races the versions of a site on the call at hand, each in a fork made at its entry. So all get the same
/// input, the program's start is paid for once, and a crash or a hang ends nothing else.
///
/// The program waits for a supervisor, itself a fork, that stands still and starts the runs: the original,
/// each version once, killed as soon as it is clearly slower than the best, and then the leaders in turns.
/// Each run adds a line of JSON to the results. Forks return through here into the program, so it must never
/// be freed.
class Contest {
public:
  /// `results` is a descriptor, and no run starts after `deadline`, on the monotonic clock.
  Contest(const Description& description, Inputs inputs, const Order& order, int results, double deadline,
          std::uintptr_t callersFrames);

  /// Returns twice or more: in each run with that run's call, and at last in the program with nothing.
  std::optional<weft_call> hold();
  /// The fastest that gave the original's results and needs no generated code.
  const weft_choice* winner() const { return entrants_[winner_].candidate.choice.get(); }

private:
  struct Entrant {
    Entrant(const Description& description, int version)
        : candidate(description, {version, description.space.initial}) {}

    Candidate candidate;
    const weft_choice* choice = nullptr;
  };
  /// It changes between forks, so it lies in shared memory, which isn't compared.
  struct Score {
    Findings findings;
    /// The least so far.
    double seconds, firstSeconds;
    int samples;
    bool isOut;
  };

  void generateCode();
  std::optional<weft_call> supervise();
  std::optional<weft_call> run(size_t entrant, double limitSeconds);
  void judge(size_t entrant, int status, double limitSeconds);
  size_t leader(bool mayBeGenerated = true) const;
  bool isPlainCopy(size_t entrant) const;
  bool isContender(size_t entrant) const;
  bool isLate() const;
  void report(int version, const char* outcome, double value) const;

  const Description& description_;
  StoredInputs inputs_;
  const Order& order_;
  int results_;
  double deadline_;
  std::uintptr_t callersFrames_;
  /// The first is the original.
  std::deque<Entrant> entrants_;
  std::optional<WrittenMemory> memory_;
  /// One for each entrant, and then the reference.
  std::span<Score> scores_;
  size_t winner_ = 0;
};

}  // namespace weft::runtime::trial
