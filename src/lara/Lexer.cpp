#include "lara/Lexer.h"

#include <algorithm>

#include "base/Encoding.h"

namespace weft::lara {
namespace {

/// Longest first.
constexpr std::string_view longPunctuation[] = {
    ">>>=", "...", "===", "!==", "**=", "<<=", ">>=", ">>>", "&&=", "||=", "?\?=", "=>",
    "==",   "!=",  "<=",  ">=",  "&&",  "||",  "??",  "?.",  "++",  "--",  "+=",   "-=",
    "*=",   "/=",  "%=",  "&=",  "|=",  "^=",  "<<",  ">>",  "**",  "~="};
constexpr std::string_view shortPunctuation = "{}()[];,<>+-*/%&|^!~?:=.`";
/// The byte order mark and the no-break space.
constexpr std::string_view wideSpaces[] = {byteOrderMark, "\xC2\xA0"};

bool isDigit(char byte) { return byte >= '0' && byte <= '9'; }
bool isLineEnd(char byte) { return byte == '\n' || byte == '\r'; }
char byteAt(std::string_view source, size_t offset) { return offset < source.size() ? source[offset] : '\0'; }

size_t spaceAt(std::string_view source, size_t offset) {
  const char byte = source[offset];
  if (byte == ' ' || (byte >= '\t' && byte <= '\r')) return 1;
  if (static_cast<unsigned char>(byte) < 0x80) return 0;
  for (const std::string_view space : wideSpaces)
    if (source.substr(offset).starts_with(space)) return space.size();
  return 0;
}

Token tokenOf(Token::Kind kind, std::string_view source, size_t begin, size_t end) {
  return {.kind = kind, .begin = begin, .text = source.substr(begin, end - begin)};
}

Token invalidToken(std::string_view source, size_t begin, std::string_view problem) {
  return {.kind = Token::Kind::Invalid, .begin = begin, .text = source.substr(begin, 0), .problem = problem};
}

size_t endOfWord(std::string_view source, size_t at) {
  while (at < source.size() && isWordByte(source[at]) && spaceAt(source, at) == 0) ++at;
  return at;
}

Token numberAt(std::string_view source, size_t begin) {
  size_t at = begin;
  while (isDigit(byteAt(source, at)) || byteAt(source, at) == '_') ++at;
  if (byteAt(source, at) == '.') ++at;
  at = endOfWord(source, at);
  const bool isHex = (byteAt(source, begin + 1) | ' ') == 'x';
  if (!isHex && (source[at - 1] | ' ') == 'e' && (byteAt(source, at) == '+' || byteAt(source, at) == '-'))
    at = endOfWord(source, at + 1);
  return tokenOf(Token::Kind::Number, source, begin, at);
}

Token stringAt(std::string_view source, size_t begin) {
  for (size_t at = begin + 1; at < source.size() && !isLineEnd(source[at]); ++at) {
    if (source[at] == source[begin]) return tokenOf(Token::Kind::String, source, begin, at + 1);
    if (source[at] == '\\') at += source.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  }
  return invalidToken(source, begin, "this string isn't closed on its line");
}

Token tokenStartingAt(std::string_view source, size_t at) {
  const char byte = source[at];
  if (isDigit(byte) || (byte == '.' && isDigit(byteAt(source, at + 1)))) return numberAt(source, at);
  if (isWordByte(byte) || (byte == '#' && isWordByte(byteAt(source, at + 1))))
    return tokenOf(Token::Kind::Word, source, at, endOfWord(source, at + 1));
  if (byte == '"' || byte == '\'') return stringAt(source, at);
  if (shortPunctuation.find(byte) == std::string_view::npos)
    return invalidToken(source, at, "this character can only stand in a string or a comment");
  if (std::string_view("=>&|?.+-<*").find(byteAt(source, at + 1)) != std::string_view::npos)
    for (const std::string_view spelling : longPunctuation)
      if (spelling[0] == byte && source.substr(at).starts_with(spelling) &&
          !(spelling == "?." && isDigit(byteAt(source, at + 2))))
        return tokenOf(Token::Kind::Punctuation, source, at, at + spelling.size());
  return tokenOf(Token::Kind::Punctuation, source, at, at + 1);
}

}  // namespace

bool isWordByte(char byte) {
  return isDigit(byte) || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || byte == '_' || byte == '$' ||
         static_cast<unsigned char>(byte) >= 0x80;
}

bool endsLine(std::string_view source, size_t offset) {
  return source[offset] == '\n' || (source[offset] == '\r' && byteAt(source, offset + 1) != '\n');
}

Token tokenAt(std::string_view source, size_t offset) {
  bool startsLine = offset == 0;
  while (offset < source.size()) {
    if (const size_t space = spaceAt(source, offset)) {
      startsLine |= isLineEnd(source[offset]);
      offset += space;
    } else if (source[offset] == '/' && byteAt(source, offset + 1) == '/') {
      while (offset < source.size() && !isLineEnd(source[offset])) ++offset;
    } else if (source[offset] == '/' && byteAt(source, offset + 1) == '*') {
      const size_t close = source.find("*/", offset + 2);
      if (close == std::string_view::npos) return invalidToken(source, offset, "this comment isn't closed");
      startsLine |= std::ranges::any_of(source.substr(offset, close - offset), isLineEnd);
      offset = close + 2;
    } else {
      break;
    }
  }
  Token token = offset < source.size() ? tokenStartingAt(source, offset)
                                       : tokenOf(Token::Kind::End, source, source.size(), source.size());
  token.startsLine = startsLine;
  return token;
}

Token regexAt(std::string_view source, size_t offset) {
  bool inClass = false;
  for (size_t at = offset + 1; at < source.size() && !isLineEnd(source[at]); ++at) {
    if (source[at] == '/' && !inClass)
      return tokenOf(Token::Kind::Regex, source, offset, endOfWord(source, at + 1));
    if (source[at] == '[' || source[at] == ']') inClass = source[at] == '[';
    if (source[at] == '\\') ++at;
  }
  return invalidToken(source, offset, "this regular expression isn't closed on its line");
}

Token templatePartAt(std::string_view source, size_t offset) {
  for (size_t at = offset + 1; at < source.size(); ++at) {
    if (source[at] == '`') return tokenOf(Token::Kind::TemplatePart, source, offset, at + 1);
    if (source[at] == '$' && byteAt(source, at + 1) == '{')
      return tokenOf(Token::Kind::TemplatePart, source, offset, at + 2);
    if (source[at] == '\\') ++at;
  }
  return invalidToken(source, offset, "this template string isn't closed");
}

}  // namespace weft::lara
