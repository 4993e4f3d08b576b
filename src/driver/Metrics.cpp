#include "driver/Metrics.h"

#include <fmt/core.h>

#include "driver/LineChanges.h"

namespace weft {
namespace {

/// How often a reader of the text passes from the user's code to the strategy's, or back.
size_t switchesIn(const Text& text) {
  size_t switches = 0;
  std::optional<bool> wasWoven;
  text.forEachPart({0, text.size()}, [&](std::string_view bytes, Origin origin) {
    if (bytes.find_first_not_of(" \t\r\n") == std::string_view::npos) return;
    const bool isWoven = origin.cause != 0;
    if (wasWoven && *wasWoven != isWoven) ++switches;
    wasWoven = isWoven;
  });
  return switches;
}

double ratio(size_t part, size_t whole) {
  return whole ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace

std::string metricsJson(const Program& program, const script::StrategyCounts& counts, double seconds) {
  size_t changedFiles = 0, original = 0, woven = 0, inserted = 0, removed = 0, switches = 0;
  for (const SourceFile* file : program.files()) {
    const LineChanges lines(*file);
    changedFiles += file->isChanged();
    original += lines.before.size();
    woven += lines.after.size();
    switches += switchesIn(file->text());
    for (const LineChanges::Change& change : lines.changes) {
      inserted += change.added.size();
      removed += change.removed.size();
    }
  }
  return fmt::format(R"({{
  "format": 1,
  "aspects": {}, "selects": {}, "applies": {}, "actions": {},
  "join_points": {{"visited": {}, "matched": {}, "advised": {}}},
  "files": {{"read": {}, "changed": {}}},
  "lines": {{"original": {}, "woven": {}, "inserted": {}, "removed": {}, "strategy": {}}},
  "switches": {},
  "tangling": {:.6g},
  "lines_per_strategy_line": {:.6g},
  "weave_seconds": {:.6f}
}}
)",
                     counts.aspects, counts.selects, counts.applies, counts.actions, counts.visited,
                     counts.matched, counts.advised, program.files().size(), changedFiles, original, woven,
                     inserted, removed, counts.lines, switches, ratio(switches, woven),
                     ratio(inserted, counts.lines), seconds);
}

}  // namespace weft
