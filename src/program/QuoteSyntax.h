#pragma once

#include <vector>

#include "program/SourceFile.h"

namespace weft {

struct Quote;

/// A backtick with its name or its expression in parentheses.
struct Splice {
  /// The start of the captures of a lambda that has a quote in it and captures nothing by default.
  struct CaptureList {
    Offset offset;
    bool isEmpty;
  };

  Range range;
  /// Not those inside them.
  std::vector<Quote> quotes;
  std::vector<CaptureList> captureLists;
};

struct Quote {
  /// From `$<` to `>$`.
  Range range;
  /// Counts all the quotes of the file.
  unsigned number = 0;
  bool isStatements = false;
  std::vector<Splice> splices;
};

/// The outermost quotes of the user's text. Throws Error for one that is malformed.
std::vector<Quote> parseQuotes(const SourceFile& file);

}  // namespace weft
