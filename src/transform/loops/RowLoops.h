#pragma once

#include "transform/loops/Printing.h"

namespace weft {

/// Writes a guard's loops over the rows of an area.
class RowLoops {
public:
  explicit RowLoops(Printing& printing) : printing_(printing) {}

  /// Gives the statement for one row, from what holds there.
  using Visit = std::function<std::string(const Set& context)>;
  /// One statement that visits each row that is touched; or just the area, if it has no rows and is touched.
  Snippet over(const Area& area, const Set& context, const std::string& indentation, const Visit& visit,
               std::size_t level = 0);

  /// The `long long` counters that C must declare before them.
  const std::vector<std::string>& counters() const { return counters_; }

private:
  Printing& printing_;
  std::vector<std::string> counters_;
};

}  // namespace weft
