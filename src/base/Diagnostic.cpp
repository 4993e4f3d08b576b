#include "base/Diagnostic.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace weft {
namespace {

constexpr size_t longestQuotedLine = 300;

std::string lineAt(const Location& location) {
  std::ifstream in(location.file, std::ios::binary);
  std::string line;
  for (unsigned number = 0; number < location.line; ++number)
    if (!std::getline(in, line)) return {};
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

std::string quote(const Location& location) {
  const std::string line = lineAt(location);
  if (line.empty() || line.size() > longestQuotedLine) return {};
  if (location.column == 0 || location.column > line.size() + 1) return line + '\n';
  const size_t first = location.column - 1;
  std::string underline;
  for (char byte : line.substr(0, first))
    if (!continuesCharacter(byte)) underline += byte == '\t' ? '\t' : ' ';
  underline += '^';
  for (size_t at = first + 1; at < std::min<size_t>(first + location.length, line.size()); ++at)
    if (!continuesCharacter(line[at])) underline += '~';
  return fmt::format("{}\n{}\n", line, underline);
}

std::string entry(const Location& location, std::string_view label, const std::string& message) {
  return fmt::format("{}: {}: {}\n{}", location.file.empty() ? "weft" : toString(location), label, message,
                     quote(location));
}

}  // namespace

std::string toString(const Location& location) {
  if (location.line == 0) return location.file;
  if (location.column == 0) return fmt::format("{}:{}", location.file, location.line);
  return fmt::format("{}:{}:{}", location.file, location.line, location.column);
}

std::string render(const Diagnostic& diagnostic) {
  std::string text = entry(diagnostic.location, diagnostic.severity == Severity::Error ? "error" : "warning",
                           diagnostic.message);
  for (const Note& note : diagnostic.notes) text += entry(note.location, "note", note.message);
  if (!diagnostic.help.empty()) text += fmt::format("help: {}\n", diagnostic.help);
  return text;
}

void print(const Diagnostic& diagnostic) { fmt::print(stderr, "{}", render(diagnostic)); }

Error::Error(std::string message, std::string help)
    : Error(Location{}, std::move(message), std::move(help)) {}

Error::Error(Location location, std::string message, std::string help)
    : diagnostic_{.location = std::move(location), .message = std::move(message), .help = std::move(help)} {}

Refusal::Refusal(std::string message, std::vector<Note> notes, std::string help)
    : Error(Diagnostic{.message = std::move(message), .notes = std::move(notes), .help = std::move(help)}) {}

}  // namespace weft
