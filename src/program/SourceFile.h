#pragma once

#include <string>

#include "text/Text.h"
#include "tree/Frontend.h"

namespace weft {

/// A source or header of the program, and its revisions.
class SourceFile {
public:
  /// As the user or the compiler names it.
  const std::string& name() const;
  /// Absolute, with links resolved.
  const std::string& path() const;
  bool isHeader() const;
  /// Made by the strategy.
  bool isNew() const;
  /// For a header, that of the first source to include it.
  const CompileCommand& command() const;
  /// The user's bytes.
  const std::string& original() const;
  /// The latest committed revision, with each byte's origin: after Program::finish, the woven text.
  const Text& text() const;
  bool isChanged() const;
  /// `text` with #line directives, so that a compiler sees the user's file name and lines.
  std::string textWithLineDirectives(const std::string& shownName) const;
};

}  // namespace weft
