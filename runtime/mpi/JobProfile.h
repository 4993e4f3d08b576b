#pragma once

#include "tune/Json.h"

/// `weft profile` shares its memory only with the ranks on its own machine. The others trace into memory of
/// their own, and send rank 0 their totals when the job ends.
namespace weft::runtime {

/// The times of this rank's concepts so far; null if `weft profile` has them already.
Json profileToSend(int rank);
/// Adds to a list of profiles. Beyond a few dozen, ranks are summed.
void addProfile(Json& profiles, Json profile);
/// Gives it a lane in the shared memory.
void receiveProfile(const Json& profile);

}  // namespace weft::runtime
