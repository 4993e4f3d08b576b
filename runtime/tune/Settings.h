#pragma once

#include <optional>
#include <string>

#include "tune/Description.h"

namespace weft::runtime {

enum class Mode { Tune, Best, Off };

/// What the environment said when the library was loaded.
struct Settings {
  Mode mode = Mode::Tune;
  std::string force, reportPath, pointsPath;
  std::optional<double> budgetShare;
  /// Whether generators wait for their compiles, so that every request may as well be made.
  bool waitForCode = false;
};

Settings& settings();

/// A WEFT_FORCE entry: `tuner:version`, then any number of `:knob=value`.
struct Forced {
  int version = 0;
  std::vector<std::pair<int, double>> knobs;
};

/// Nothing where no entry names this tuner, or where the entry is wrong, which is then a warning.
std::optional<Forced> forcedChoice(const Description& description, const std::string& force);

/// Whether an entry of WEFT_FORCE names this tuner.
bool isForced(const Description& description, const std::string& force);

/// Tells the user, on standard error, of a mistake in how weft was set up.
void warn(const std::string& message);

}  // namespace weft::runtime
