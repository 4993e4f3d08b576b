#pragma once

#include "report/Report.h"

/// The phrases that the terminal and the page share.
namespace weft::report {

/// Three digits and a unit: "1.25 ms".
std::string duration(double seconds);
/// "1 call", "12,345 calls".
std::string counted(std::uint64_t count, const std::string& noun);
/// "tiled block=64".
std::string label(const Choice& choice);
/// "k = 3, n / 1024 = 2"; "all calls" where there are no keys.
std::string label(const Scenario& scenario);
/// "network, 370 times as fast as written".
std::string outcome(const Scenario& scenario);
/// "settled; 912 calls; 18 trials, which lost 3.1 ms".
std::string progress(const Scenario& scenario);
/// What is to be said of the tuner as a whole.
std::vector<std::string> remarks(const Tuner& tuner);

struct CandidateTable {
  struct Row {
    /// Its place in the scenario.
    size_t candidate;
    std::vector<std::string> cells;
  };

  /// The first column and the last are text, and those between are numbers.
  std::vector<std::string> headings;
  /// The best first, and then by time.
  std::vector<Row> rows;
};

CandidateTable tabulate(const Scenario& scenario);

/// The places of the scenarios that took the most time, in their own order.
std::vector<size_t> busiest(const Tuner& tuner, size_t most);

}  // namespace weft::report
