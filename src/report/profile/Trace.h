#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace weft::report {

/// What a run recorded, and all that its reports are made from. Times are in ticks since it began, and marks
/// are places in `marks`, whose first is `unmarked`. runtime/trace/Lane.h explains the parts.
struct Trace {
  struct Mark {
    std::string name;
    /// "concept", "function", "loop", "value" or "trips".
    std::string kind;
    /// Empty for the runtime's own.
    std::string file;
    unsigned line = 0, column = 0, endLine = 0;
    /// It proved too small to time, and was switched off from then on.
    bool wasCut = false;

    bool isAutomatic() const { return kind == "function" || kind == "loop"; }
  };

  struct Times {
    std::uint64_t mark, count, outermost, self, total, groupTotal;
  };
  struct Link {
    std::uint64_t parent, previous, mark, count, total;
  };
  struct Span {
    std::uint64_t start, end, mark;
  };

  struct Thread {
    std::string name;
    std::uint64_t process = 0, id = 0;
    /// `spans` has only those that cross a multiple of 2^shift.
    unsigned shift = 0;
    std::vector<Times> times;
    std::vector<Link> links;
    /// By their starts, the outer first.
    std::vector<Span> spans;
  };

  /// Values are spelled as in JSON, which keeps every digit of an integer.
  struct Values {
    std::uint64_t mark = 0, count = 0;
    std::string least, most, mean = "null";
    /// The most frequent first, each with the least number of times that it was seen.
    std::vector<std::pair<std::string, std::uint64_t>> common;
  };

  std::string command;
  bool isSampled = false;
  /// False if the program was ended by a signal or the file is cut short.
  bool isComplete = true;
  double secondsPerTick = 1e-9;
  std::uint64_t length = 0;
  /// What the reader must know, such as that the program crashed.
  std::vector<std::string> remarks;
  std::vector<Mark> marks;
  std::vector<Thread> threads;
  std::vector<Values> values;
  /// The text of each marked file.
  std::map<std::string, std::string> sources;
};

/// One JSON value a line: the totals first, and then the timelines and the sources.
std::string traceFileText(const Trace& trace);
/// Reads a file that is cut short as far as it goes, and adds a remark. Throws Error if it is no trace.
Trace readTrace(const std::string& path);

}  // namespace weft::report
