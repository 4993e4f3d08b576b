#pragma once

#include <string_view>
#include <vector>

#include "text/Range.h"

namespace weft {

/// As much of a C++ token as finding quotes takes. Punctuation comes a character at a time, but for `$<`,
/// `>$` and `::`.
struct QuoteToken {
  enum class Kind : std::uint8_t { Word, Literal, Punctuation, End };
  Kind kind;
  Range range;
  std::string_view text;
};

/// Without comments. The last token is End.
std::vector<QuoteToken> quoteTokensOf(std::string_view source);

}  // namespace weft
