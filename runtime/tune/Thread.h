#pragma once

#include <array>
#include <mutex>
#include <unordered_map>

#include "tune/Frame.h"
#include "tune/Tuner.h"

namespace weft::runtime {

/// Set while this thread runs the runtime. A site reached from there, through a tuned allocator, a signal
/// handler or a callback, runs as written.
extern constinit thread_local bool insideRuntime;

/// One thread's lanes and open frames. When the thread ends they pass to the next new thread.
class Thread {
public:
  /// Null if this thread has none yet.
  static Thread* existing();
  static Thread& current();
  static std::mutex& poolMutex();

  /// The quick ways through, which touch nothing that the program could notice. False if there is none.
  bool pass(Tuner& tuner, weft_slot& slot, Inputs inputs, weft_call& call);
  /// Follows a `pass` that found no way.
  weft_call enter(Tuner& tuner, weft_slot& slot, Inputs inputs, std::uintptr_t stack);
  weft_call startRegion(Tuner& tuner, std::uintptr_t stack);

  /// Null if it was taken for abandoned.
  Frame* frameOf(weft_word ticket);
  /// Ends the frame, or returns the original's choice if a check must run that first.
  const weft_choice* leave(weft_word ticket, bool mayRepeat);
  /// Ends a frame whose call threw.
  void abandon(weft_word ticket);
  /// `tuner` is null for the innermost.
  void guardFailed(Tuner* tuner);
  /// So much of the open calls' time went on work that is done only once.
  void excuse(double seconds) {
    for (Frame& frame : frames_) frame.excuse += seconds;
  }
  /// A guard failed in a call that lies in one of the tuner's open regions, if there is one.
  void spoilRegion(const Tuner& tuner);

private:
  static constexpr size_t deepest = 48, mostParked = 12;

  /// Counts the calls of keys that have no scenario. A frequent key wears down the others in its place.
  struct Sighting {
    std::uint32_t tag = 0, count = 0;
  };

  Lane* laneOf(Tuner& tuner, Inputs inputs, std::uint64_t hash) const;
  bool seenOftenEnough(const Tuner& tuner, std::uint64_t hash);
  void settleIn(weft_slot& slot, Inputs keys, Lane& lane);
  std::optional<weft_call> enterAgain(Lane& lane, Inputs inputs, std::uintptr_t stack);
  weft_call decide(Lane& lane, Inputs inputs, std::uintptr_t stack);
  Frame& push(Tuner& tuner, Lane* lane, const Plan& plan, std::uintptr_t stack);
  void abandonFrom(size_t depth);
  /// Returns the depth to note for a new frame of the tuner.
  std::uintptr_t abandonDeeperThan(const Tuner& tuner, std::uintptr_t stack);
  void conclude(Frame& frame, const Outcome& outcome);

  std::unordered_map<std::uint64_t, Lane*> lanes_;
  std::vector<Sighting> sightings_;
  Lane* latest_ = nullptr;
  /// Whether `pass` found that the key it had no lane for has earned a scenario.
  bool admitted_ = true;
  unsigned conflicts_ = 0;
  Random random_{1};

  std::vector<Frame> frames_;
  /// Checked calls that were taken for abandoned. If one ends after all, its caller gets the original's
  /// result.
  std::vector<Frame> parked_;
  weft_word nextTicket_ = 0;
  struct {
    weft_word ticket = 0;
    Lane* lane = nullptr;
  } abandoned_;
};

}  // namespace weft::runtime
