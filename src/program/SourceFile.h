#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "text/Text.h"
#include "tree/Frontend.h"

namespace weft {

class Revision;

/// A source or header of the program, and its current revision.
class SourceFile {
public:
  struct Identity {
    std::string name;
    std::string path;
    CompileCommand command;
    bool isHeader = false;
    bool isNew = false;
  };

  /// Text that an action replaced, moved or removed: its first and last byte in the user's file.
  struct Replacement {
    Offset first;
    Offset last;
    CauseId cause;
  };

  SourceFile(Identity identity, std::string original);
  ~SourceFile();

  /// As the user or the compiler names it.
  const std::string& name() const { return identity_.name; }
  /// Absolute, with links resolved.
  const std::string& path() const { return identity_.path; }
  bool isHeader() const { return identity_.isHeader; }
  /// Made by the strategy.
  bool isNew() const { return identity_.isNew; }
  /// For a header, that of the first source to include it.
  const CompileCommand& command() const { return identity_.command; }
  /// The user's bytes.
  const std::string& original() const { return original_; }
  /// The woven text so far, with each byte's origin. Valid until the next edit.
  const Text& text() const;
  bool isChanged() const;
  const std::vector<Replacement>& replacements() const { return replacements_; }
  /// `text` with #line directives, so that a compiler sees the user's file name and lines.
  std::string textWithLineDirectives(const std::string& shownName) const;
  /// Where those directives go.
  std::vector<LineMark> lineMarks() const;
  /// The place of a byte of the user's text.
  Location locationAt(Offset original) const;

private:
  friend class Program;

  const LineIndex& lines() const;
  /// `range` is one of the current tree.
  void noteReplacement(Range range, CauseId cause);

  Identity identity_;
  std::string original_;
  mutable std::optional<LineIndex> lines_;
  /// The #line directives that the user wrote.
  std::vector<LineMark> ownLineMarks_;
  std::vector<Replacement> replacements_;
  std::unique_ptr<Revision> revision_;
};

}  // namespace weft
