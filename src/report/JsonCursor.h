#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/Diagnostic.h"

namespace weft::report {

using Json = nlohmann::ordered_json;

/// A file that is being read, for errors that point into it.
struct Document {
  std::string path, text;

  Location at(size_t offset) const;
  /// Throws Error at a mistake in the syntax.
  Json parseJson() const;
};

/// A value of a document that knows where it is. Each accessor throws Error there if it is something else.
class JsonCursor {
public:
  JsonCursor(const Document& document, const Json& root) : document_(document), root_(root), value_(root) {}

  const Json& json() const { return value_; }
  JsonCursor operator[](const std::string& name) const;
  std::optional<JsonCursor> find(const std::string& name) const;
  std::vector<JsonCursor> elements() const;
  std::vector<std::pair<std::string, JsonCursor>> members() const;

  double number() const;
  std::uint64_t count() const;
  bool truth() const;
  std::string text() const;

  [[noreturn]] void fail(const std::string& message, std::string help = {}) const;

private:
  JsonCursor(const JsonCursor& parent, const Json& value, std::string name)
      : document_(parent.document_), root_(parent.root_), value_(value), name_(std::move(name)) {}

  void expect(bool holds, const char* what) const;

  const Document& document_;
  const Json &root_, &value_;
  /// As a message calls it.
  std::string name_ = "the file";
};

/// Names come from source files, which needn't be UTF-8.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace weft::report
