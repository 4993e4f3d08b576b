#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/Diagnostic.h"

namespace weft::lara {

/// Leads from translated text back to the file that the user wrote.
class SourceMap {
public:
  SourceMap() = default;
  SourceMap(std::string file, std::string_view source);

  /// Says that the translation, from `translated` on, is a copy of the source from `source` on, or stands for
  /// it.
  void add(size_t translated, size_t source, bool isCopy);
  /// Notes where the finished translation's lines start.
  void finish(std::string_view translation);

  size_t translatedLineStart(unsigned line) const;
  Location locationOf(size_t sourceOffset, size_t length = 0) const;
  /// Where the byte at `offset` of the translation comes from. At or just after a name, that is the whole
  /// name.
  Location originOf(size_t offset) const;

private:
  struct Stretch {
    size_t translated;
    size_t source;
    bool isCopy;
  };

  std::string file_;
  std::string source_;
  std::vector<size_t> lineStarts_;
  std::vector<size_t> translatedLineStarts_;
  std::vector<Stretch> stretches_;
};

}  // namespace weft::lara
