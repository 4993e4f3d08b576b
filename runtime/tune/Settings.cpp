#include "tune/Settings.h"

#include <unistd.h>
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

namespace weft::runtime {
namespace {

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

/// The program may change its folder before the path is used.
std::string absolutePath(std::string path) {
  std::array<char, 4096> folder{};
  if (path.empty() || path.starts_with('/') || !getcwd(folder.data(), folder.size())) return path;
  return std::string(folder.data()) + "/" + path;
}

std::optional<double> numberIn(std::string_view text) {
  double value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

Settings readSettings() {
  Settings read{.force = variable("WEFT_FORCE"),
                .reportPath = absolutePath(variable("WEFT_REPORT")),
                .pointsPath = absolutePath(variable("WEFT_POINTS")),
                .waitForCode = variable("WEFT_WAIT") == "1"};
  if (std::string mode = variable("WEFT_MODE"); mode == "best" || mode == "off")
    read.mode = mode == "best" ? Mode::Best : Mode::Off;
  else if (!mode.empty() && mode != "tune")
    warn("WEFT_MODE is '" + mode + "', not tune, best or off; tuning as usual");
  if (std::string share = variable("WEFT_BUDGET"); numberIn(share).value_or(-1) >= 0)
    read.budgetShare = std::min(*numberIn(share), 1e9);
  else if (!share.empty())
    warn("WEFT_BUDGET is '" + share + "', not a share of the run such as 0.05; it is ignored");
  return read;
}

/// What follows the tuner's name in its entry.
std::optional<std::string> entryFor(const Description& description, const std::string& force) {
  std::string entries = "," + force + ",";
  for (const std::string& name : {description.name, description.plainName, std::string("*")}) {
    size_t at = entries.find("," + name + ":");
    if (at == std::string::npos) continue;
    at += name.size() + 2;
    // That is the scope of another tuner's name.
    if (entries[at] != ':') return entries.substr(at, entries.find(',', at) - at);
  }
  return std::nullopt;
}

std::optional<double> knobValue(const Knob& knob, const std::string& text) {
  if (auto name = std::ranges::find(knob.names, text); name != knob.names.end())
    return name - knob.names.begin();
  if (knob.type == WEFT_BOOL && (text == "true" || text == "false")) return text == "true";
  return knob.names.empty() ? numberIn(text) : std::nullopt;
}

}  // namespace

Settings& settings() {
  static auto* read = new Settings(readSettings());
  return *read;
}

bool isForced(const Description& description, const std::string& force) {
  return entryFor(description, force).has_value();
}

std::optional<Forced> forcedChoice(const Description& description, const std::string& force) {
  std::optional<std::string> entry = entryFor(description, force);
  if (!entry) return std::nullopt;
  auto refuse = [&](const std::string& problem) {
    warn("WEFT_FORCE is ignored for '" + description.name + "': " + problem);
    return std::nullopt;
  };
  // A version's own name may hold colons, so the knobs are taken from the end.
  Forced forced;
  while ((forced.version = indexOfName(description.versions, *entry)) < 0) {
    size_t colon = entry->rfind(':'), equals = entry->rfind('=');
    if (colon == std::string::npos || equals == std::string::npos || equals < colon) {
      std::string names;
      for (const Version& version : description.versions) names += (names.empty() ? "" : ", ") + version.name;
      return refuse("it has no version '" + *entry + "', only " + names);
    }
    std::string name = entry->substr(colon + 1, equals - colon - 1), text = entry->substr(equals + 1);
    int knob = indexOfName(description.knobs, name);
    if (knob < 0) return refuse("it has no knob '" + name + "'");
    std::optional<double> value = knobValue(description.knobs[knob], text);
    if (!value || !(description.shape || description.space.axes[knob].spans(*value)))
      return refuse("'" + text + "' is no value of that knob");
    forced.knobs.emplace_back(knob, *value);
    entry->resize(colon);
  }
  return forced;
}

void warn(const std::string& message) {
  std::string line = "weft: " + message + "\n";
  [[maybe_unused]] ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

}  // namespace weft::runtime
