#pragma once

#include <string_view>

namespace weft::lara {

struct Token {
  enum class Kind { End, Word, Number, String, Punctuation, Regex, TemplatePart, Invalid };

  Kind kind = Kind::End;
  size_t begin = 0;
  std::string_view text;
  bool startsLine = false;
  /// What is wrong with an invalid token.
  std::string_view problem;

  size_t end() const { return begin + text.size(); }
  bool isWord() const { return kind == Kind::Word; }
  bool is(std::string_view spelling) const { return text == spelling; }
};

bool isWordByte(char byte);
/// Whether the byte at `offset` is the last of a line end: LF, CRLF or CR.
bool endsLine(std::string_view source, size_t offset);

// What `/`, `}` and `%{` start depends on the grammar, so the parser asks for those tokens by name.
// None of these throws: a look ahead may run into text that the parser will read in another way.

/// The first token at or after `offset`.
Token tokenAt(std::string_view source, size_t offset);
/// The regular expression whose `/` is at `offset`.
Token regexAt(std::string_view source, size_t offset);
/// A template string's text from the backtick or `}` at `offset`, up to and with the next backtick or `${`.
Token templatePartAt(std::string_view source, size_t offset);

}  // namespace weft::lara
