#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/Text.h"

namespace weft {

/// Finds the line of an offset. Lines end in LF, CRLF or CR, as they do for a compiler.
class LineIndex {
public:
  explicit LineIndex(std::string_view text);

  /// From 1.
  unsigned lineOf(Offset offset) const;
  Offset startOf(unsigned line) const { return starts_[line - 1]; }

private:
  std::vector<Offset> starts_;
};

/// A #line directive: the line that begins at `offset` of the written text counts as `line` of `file`.
struct LineMark {
  Offset offset;
  unsigned line;
  /// Empty for the file that was in force.
  std::string file;
};

/// Where `woven` needs a #line directive for the user's text to keep its numbers, and for new text to take
/// those of the place where it was inserted. `ownMarks` are the directives of the user's file.
/// A mark lies in the middle of a line only where text from two lines has come to share one.
std::vector<LineMark> marksKeepingLines(const Text& woven, const LineIndex& original,
                                        const std::vector<LineMark>& ownMarks);

/// `text` with a directive for each mark, and one at the top that gives it `name`.
std::string withLineDirectives(std::string_view text, const std::vector<LineMark>& marks,
                               const std::string& name);

}  // namespace weft
