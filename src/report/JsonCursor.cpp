#include "report/JsonCursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace weft::report {
namespace {

/// Far more than a report needs, and far less than would overflow the stack.
constexpr int deepestJson = 64;

/// Counts the values that begin before `wanted` does. Returns whether it was found.
bool countValuesBefore(const Json& wanted, const Json& value, size_t& count) {
  if (&value == &wanted) return true;
  ++count;
  return value.is_structured() && std::ranges::any_of(value, [&](const Json& child) {
           return countValuesBefore(wanted, child, count);
         });
}

/// The parser keeps no positions, so a second parse looks at its stream when it gets to the value.
size_t offsetOfValue(const std::string& text, size_t ordinal) {
  std::istringstream stream(text);
  size_t offset = 0, seen = 0;
  auto watch = [&](int, Json::parse_event_t event, const Json& value) {
    using Event = Json::parse_event_t;
    bool begins = event == Event::value || event == Event::object_start || event == Event::array_start;
    // A number ends only at the byte after it.
    if (begins && seen++ == ordinal)
      offset = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in) -
               std::streamoff(value.is_number() ? 2 : 1);
    return true;
  };
  std::ignore = Json::parse(stream, watch, false);
  return offset;
}

/// The library's message, without its code and position.
std::string causeOf(const Json::exception& error) {
  std::string message = error.what();
  size_t start = message.find(" - ");
  message.erase(0, start == std::string::npos ? message.find("] ") + 2 : start + 3);
  if (size_t quote = message.find("; last read"); quote != std::string::npos) message.resize(quote);
  return message;
}

}  // namespace

Location Document::at(size_t offset) const {
  offset = std::min(offset, text.size());
  size_t lineStart = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  return {path, static_cast<unsigned>(1 + std::count(text.begin(), text.begin() + offset, '\n')),
          static_cast<unsigned>(1 + offset - lineStart)};
}

Json Document::parseJson() const {
  std::istringstream stream(text);
  auto here = [&] {
    return at(std::max<std::streamoff>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in), 1) - 1);
  };
  try {
    return Json::parse(stream, [&](int depth, Json::parse_event_t, const Json&) {
      if (depth > deepestJson)
        throw Error(here(), fmt::format("the JSON is nested more than {} deep", deepestJson));
      return true;
    });
  } catch (const Json::exception& error) {
    throw Error(here(), "malformed JSON: " + causeOf(error));
  }
}

void JsonCursor::fail(const std::string& message, std::string help) const {
  size_t ordinal = 0;
  countValuesBefore(value_, root_, ordinal);
  throw Error(document_.at(offsetOfValue(document_.text, ordinal)), message, std::move(help));
}

void JsonCursor::expect(bool holds, const char* what) const {
  if (!holds) fail(fmt::format("{} should be {}", name_, what));
}

std::optional<JsonCursor> JsonCursor::find(const std::string& name) const {
  expect(value_.is_object(), "an object");
  auto found = value_.find(name);
  if (found == value_.end()) return std::nullopt;
  return JsonCursor(*this, *found, "'" + name + "'");
}

JsonCursor JsonCursor::operator[](const std::string& name) const {
  std::optional<JsonCursor> found = find(name);
  if (!found) fail(fmt::format("{} has no '{}'", name_, name));
  return *found;
}

std::vector<JsonCursor> JsonCursor::elements() const {
  expect(value_.is_array(), "a list");
  std::vector<JsonCursor> cursors;
  for (const Json& element : value_) cursors.push_back({*this, element, "an element of " + name_});
  return cursors;
}

std::vector<std::pair<std::string, JsonCursor>> JsonCursor::members() const {
  expect(value_.is_object(), "an object");
  std::vector<std::pair<std::string, JsonCursor>> cursors;
  for (auto member = value_.begin(); member != value_.end(); ++member)
    cursors.emplace_back(member.key(), JsonCursor(*this, *member, "'" + member.key() + "'"));
  return cursors;
}

double JsonCursor::number() const {
  expect(value_.is_number(), "a number");
  return value_;
}

std::uint64_t JsonCursor::count() const {
  expect(value_.is_number_unsigned(), "a whole number, zero or more");
  return value_;
}

bool JsonCursor::truth() const {
  expect(value_.is_boolean(), "true or false");
  return value_;
}

std::string JsonCursor::text() const {
  expect(value_.is_string(), "a string");
  return value_;
}

}  // namespace weft::report
