#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "driver/Project.h"
#include "program/Program.h"
#include "script/Strategy.h"

namespace weft {

/// The project's sources, parsed and unchanged.
std::unique_ptr<Program> parseProject(const Project& project);

/// Finds out before anything is written what writing `path` last of all would find out too late.
void requireWritableFile(const std::string& path);

struct WeaveSettings {
  /// With no path, no strategy runs.
  script::StrategyOptions strategy;
  /// Empty for no metrics.
  std::string metricsFile;
};

/// A project after its strategy has run. Nothing has been written yet.
class Weaving {
public:
  Weaving(const Project& project, const WeaveSettings& settings);

  const Program& program() const { return *program_; }
  /// The strategy, the user's files that it imported, and the report that it froze.
  const std::vector<std::string>& strategyFiles() const { return strategy_.files; }
  /// Throws UsageError if writing `output` would destroy a file that was read.
  void refuseOverwritingInput(const std::string& output) const;
  /// Writes the metrics file, if one was asked for. Comes last, so that a failure leaves none.
  void writeMetrics() const;

private:
  std::unique_ptr<Program> program_;
  script::StrategyResult strategy_;
  /// Each file that was read, by device and inode, so that links are seen through.
  std::set<std::pair<std::uint64_t, std::uint64_t>> inputs_;
  std::string metricsFile_;
  double seconds_ = 0;
};

}  // namespace weft
