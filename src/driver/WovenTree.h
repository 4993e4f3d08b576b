#pragma once

#include <string>
#include <vector>

#include "driver/Weaving.h"

namespace weft {

/// Where each of a program's files goes in the woven tree.
struct WovenTree {
  struct Entry {
    const SourceFile* file;
    /// Relative to `root`.
    std::string path;
  };

  /// The user's folder that the tree stands for: the current one if it holds every file, else the nearest
  /// that does. An unchanged header that an -I flag finds elsewhere is another project's, and is left out.
  std::string root;
  std::vector<Entry> entries;
};

WovenTree layOutTree(const Program& program);

/// Throws UsageError if `folder` holds one of the sources.
void refuseOutputOntoSources(const Project& project, const std::string& folder);

/// Writes every file or, throwing, none. Other files in `folder` stay, as do the times of those that are the
/// same.
void writeTree(const Weaving& weaving, const WovenTree& tree, const std::string& folder);

}  // namespace weft
