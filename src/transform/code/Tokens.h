#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "text/Range.h"

/// A lexer for text that no front end has parsed, such as code about to be inserted. It accepts anything.
namespace weft {

struct CodeToken {
  enum class Kind { Word, Number, Quoted, Punctuation, Comment, Directive };
  Kind kind;
  std::string_view text;
  Range range;
  /// How many brackets of any sort enclose it; a bracket doesn't enclose itself.
  int depth = 0;

  bool isWord() const { return kind == Kind::Word; }
  bool is(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::find(spellings, text) != spellings.end();
  }
};

/// Ranges count from `base`.
std::vector<CodeToken> allTokensOf(std::string_view text, Offset base = 0);
/// Without comments and directives.
std::vector<CodeToken> tokensOf(std::string_view text, Offset base = 0);
/// The index of the bracket that closes `tokens[open]`, which may be a `<`; the size if there is none.
std::size_t closingBracket(const std::vector<CodeToken>& tokens, std::size_t open);
/// The parts between commas that no bracket encloses, trimmed.
std::vector<std::string> splitAtCommas(std::string_view text);

bool isIdentifier(std::string_view text);
bool isKeyword(std::string_view word);
bool isBlankText(std::string_view text);
std::string_view withoutSpace(std::string_view text);
std::string joinedWith(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace weft
