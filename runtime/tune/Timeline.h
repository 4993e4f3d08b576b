#pragma once

#include <vector>

#include "tune/Candidate.h"

namespace weft::runtime {

/// A scenario's timed calls, for the report. A long run is thinned evenly, trials and other calls apart.
class Timeline {
public:
  struct Call {
    float at, seconds;
    const Candidate* candidate;
  };

  /// `room` is how many more calls all of the tuner's timelines may hold.
  void add(Call call, bool trial, size_t& room) {
    Track& track = trial ? trials_ : others_;
    if (track.seen++ % track.stride != 0 || room == 0) return;
    track.calls.push_back(call);
    --room;
    if (track.calls.size() < trackLength) return;
    for (size_t at = 0; at < trackLength / 2; ++at) track.calls[at] = track.calls[2 * at];
    track.calls.resize(trackLength / 2);
    room += trackLength / 2;
    // Odd, so that a round of two or four candidates doesn't show only one of them.
    track.stride = 2 * track.stride + 1;
  }

  const std::vector<Call>& trials() const { return trials_.calls; }
  const std::vector<Call>& others() const { return others_.calls; }

private:
  static constexpr size_t trackLength = 1024;

  struct Track {
    std::vector<Call> calls;
    std::uint64_t seen = 0, stride = 1;
  };

  Track trials_, others_;
};

}  // namespace weft::runtime
