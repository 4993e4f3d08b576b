#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "program/SourceFile.h"

namespace weft {

/// How a woven file differs from the user's, line by line. Lines are counted from 0 and keep their ends.
struct LineChanges {
  /// Lines `removed` of the user's file became lines `added` of the woven one. Either may be empty.
  struct Change {
    Range removed;
    Range added;
    std::set<CauseId> causes;
  };

  explicit LineChanges(const SourceFile& file);

  std::vector<std::string_view> before;
  std::vector<std::string_view> after;
  std::vector<Change> changes;
};

}  // namespace weft
