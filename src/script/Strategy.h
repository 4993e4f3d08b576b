#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/Diagnostic.h"

namespace weft {
class Program;
}

namespace weft::script {

/// A build that the strategy asks for while it runs.
struct TrialBuild {
  std::string output;
  /// If not empty, the path of the one source to compile. The output is then its assembly.
  std::string source;
  /// If not empty, in place of the user's.
  std::string compiler;
  /// For that one source, after all others.
  std::vector<std::string> flags;
};

struct StrategyOptions {
  /// A .lara, .js or .mjs file.
  std::string path;
  /// Searched by `import a.b.C;`, after the strategy's own folder and before weft's library.
  std::vector<std::string> includeFolders;
  /// The entry aspect's inputs, as `--arg name=value` gives them.
  std::vector<std::pair<std::string, std::string>> arguments;
  /// Empty for the file's first aspect.
  std::string entryAspect;
  /// What `Clava.getWeavingFolder()` answers.
  std::string outputFolder;
  bool warnAboutEmptySelects = true;
  /// For the library, which reads them as `host.settings`.
  std::map<std::string, std::string> settings;
  /// A module of the library that is loaded once the entry aspect has run. With one, `path` may be empty.
  std::string lastModule;
  /// Where `println` writes.
  std::FILE* output = stdout;
  /// Builds the program as it is woven so far. Throws Error, whose help holds the compiler's messages.
  std::function<void(Program&, const TrialBuild&)> compile;
};

struct StrategyCounts {
  std::uint64_t aspects = 0;
  /// Searches of weaver.Query count too.
  std::uint64_t selects = 0;
  std::uint64_t applies = 0;
  std::uint64_t actions = 0;
  /// Join points that a select looked at, that ended one of its tuples, and that an action was run on.
  std::uint64_t visited = 0;
  std::uint64_t matched = 0;
  std::uint64_t advised = 0;
  /// The lines of the user's strategy files that hold more than white space and comments.
  std::uint64_t lines = 0;
};

struct StrategyResult {
  StrategyCounts counts;
  /// The strategy and the user's files that it imported.
  std::vector<std::string> files;
};

/// Runs the strategy, which queues its edits in `program`; the caller then calls Program::finish.
/// Throws Error at the strategy's line, or UsageError for an input or entry aspect that doesn't exist.
/// `parse` gives that program. It runs on another thread, while the engine starts and the strategy loads.
StrategyResult runStrategy(const std::function<Program&()>& parse, const StrategyOptions& options);

struct Match {
  Location location;
  /// One line, such as "function blur".
  std::string summary;
};

/// The last join point of each tuple of `chain`, which is what stands between `select` and `end`.
/// Warns if there is none.
std::vector<Match> runQuery(Program& program, const std::string& chain);

}  // namespace weft::script
