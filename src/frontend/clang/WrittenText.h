#pragma once

#include <clang/Basic/TokenKinds.h>

#include <optional>
#include <vector>

#include "frontend/clang/PreprocessorLog.h"
#include "tree/Tree.h"

namespace weft {

/// A token of a file as it is written, or else a comment, a directive or skipped text.
struct Piece {
  Range range;
  clang::tok::TokenKind kind = clang::tok::unknown;
  std::optional<Trivia::Kind> trivia;
};

struct WrittenText {
  std::string_view text;
  std::vector<Piece> pieces;
  std::vector<LineMark> lineMarks;
};

/// Cuts a file into pieces, expanding no macro.
WrittenText readWrittenText(const clang::Preprocessor& preprocessor, const Inclusion& inclusion);

}  // namespace weft
