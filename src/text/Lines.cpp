#include "text/Lines.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/Encoding.h"

namespace weft {
namespace {

bool endsLine(std::string_view text, size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n'));
}

bool isBlank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// Follows a text byte by byte, knowing where a directive may stand.
class LineTracker {
public:
  explicit LineTracker(std::string_view text) : text_(text) {}

  void pass(Offset at) {
    if (endsLine(text_, at)) {
      ++line;
      if (last_ == '\\') return void(last_ = 0);
      lineStart = at + 1;
      isLineBlank = true;
      inDirective = false;
    } else if (!isBlank(text_[at])) {
      inDirective |= isLineBlank && text_[at] == '#';
      isLineBlank = false;
      last_ = text_[at];
    }
  }

  /// The line of the user's file that a compiler would take this for.
  unsigned line = 1;
  Offset lineStart = 0;
  bool isLineBlank = true;
  bool inDirective = false;

private:
  std::string_view text_;
  char last_ = 0;
};

LineMark markFor(Offset at, unsigned line, const LineIndex& original, const std::vector<LineMark>& ownMarks) {
  LineMark mark{at, line, {}};
  for (const LineMark& own : ownMarks) {
    const unsigned ownLine = original.lineOf(own.offset);
    if (ownLine > line) break;
    mark.line = own.line + (line - ownLine);
    if (!own.file.empty()) mark.file = own.file;
  }
  return mark;
}

std::string directive(unsigned line, const std::string& file) {
  if (file.empty()) return fmt::format("#line {}\n", line);
  std::string escaped;
  for (char byte : file) {
    if (byte == '"' || byte == '\\' || byte == '?' || byte == '\n') escaped += '\\';
    escaped += byte == '\n' ? 'n' : byte;
  }
  return fmt::format("#line {} \"{}\"\n", line, escaped);
}

}  // namespace

LineIndex::LineIndex(std::string_view text) : starts_{0} {
  for (size_t at = 0; at < text.size(); ++at)
    if (text[at] <= '\r' && endsLine(text, at)) starts_.push_back(static_cast<Offset>(at + 1));
}

unsigned LineIndex::lineOf(Offset offset) const {
  return static_cast<unsigned>(std::ranges::upper_bound(starts_, offset) - starts_.begin());
}

std::vector<LineMark> marksKeepingLines(const Text& woven, const LineIndex& original,
                                        const std::vector<LineMark>& ownMarks) {
  const std::string& text = woven.str();
  std::vector<LineMark> marks;
  LineTracker tracker(text);
  for (const Text::Segment& segment : woven.segments()) {
    const Range range = woven.rangeOf(segment);
    // Only a segment's first token can be out of step, and only there are we surely between tokens.
    bool pending = true;
    for (Offset at = range.begin; at < range.end; tracker.pass(at++)) {
      if (!pending || isBlank(text[at]) || tracker.inDirective) continue;
      pending = false;
      const Origin origin = woven.originAt(at);
      const unsigned line = original.lineOf(origin.offset);
      if (line == tracker.line || !(origin.verbatim || tracker.isLineBlank)) continue;
      marks.push_back(markFor(tracker.isLineBlank ? tracker.lineStart : at, line, original, ownMarks));
      tracker.line = line;
    }
  }
  return marks;
}

std::string withLineDirectives(std::string_view text, const std::vector<LineMark>& marks,
                               const std::string& name) {
  size_t copied = text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  std::string result = std::string(text.substr(0, copied)) + directive(1, name);
  for (const LineMark& mark : marks) {
    if (mark.offset > copied) result += text.substr(copied, mark.offset - copied);
    copied = std::max<size_t>(copied, mark.offset);
    if (result.back() != '\n') result += '\n';
    result += directive(mark.line, mark.file);
  }
  return result += text.substr(copied);
}

}  // namespace weft
