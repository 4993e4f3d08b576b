#pragma once

#include "report/profile/Analyses.h"

namespace weft::report {

/// What an analysis found, in words that the terminal and the page share.
struct Finding {
  std::string heading;
  std::vector<std::string> lines;
};

std::vector<Finding> findingsOf(const Profile& profile, const Analyses& analyses);
/// "1.20 s, 2 threads, sampled".
std::string runSummary(const Profile& profile);

/// For the terminal.
std::string profileText(const Profile& profile, const Analyses& analyses);
std::string profileJson(const Profile& profile, const Analyses& analyses);
/// Valgrind's Callgrind format, version 1, with a function for each concept.
std::string callgrindText(const Profile& profile);
/// Chromium's Trace Event format.
std::string traceEventJson(const Profile& profile);
std::string profilePage(const Profile& profile, const Analyses& analyses);

}  // namespace weft::report
