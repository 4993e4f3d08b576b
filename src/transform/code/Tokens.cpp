#include "transform/code/Tokens.h"

#include <cctype>
#include <unordered_set>

namespace weft {
namespace {

constexpr std::string_view spaceCharacters = " \t\r\n\f\v";

bool isWordCharacter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) || c == '_' || c == '$' || byte >= 0x80;
}

bool isDigitAt(std::string_view text, std::size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at]));
}

std::size_t endOfMarker(std::string_view text, std::size_t from, std::string_view marker) {
  const std::size_t at = text.find(marker, from);
  return at == std::string_view::npos ? text.size() : at + marker.size();
}

/// A backslash continues the line.
std::size_t endOfLogicalLine(std::string_view text, std::size_t at) {
  for (; at < text.size() && text[at] != '\n' && text[at] != '\r'; ++at)
    if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  return std::min(at, text.size());
}

std::size_t endOfQuoted(std::string_view text, std::size_t open) {
  std::size_t at = open + 1;
  for (; at < text.size() && text[at] != text[open] && text[at] != '\n'; ++at)
    if (text[at] == '\\') ++at;
  return std::min(at + 1, text.size());
}

/// Java's; 0 if none opens there. In C the third quote would open a string that its line doesn't close.
std::size_t endOfTextBlock(std::string_view text, std::size_t open) {
  constexpr std::string_view quotes = R"(""")";
  if (!text.substr(open).starts_with(quotes)) return 0;
  std::size_t at = text.find_first_not_of(" \t", open + quotes.size());
  if (at == std::string_view::npos || (text[at] != '\n' && text[at] != '\r')) return 0;
  while (at < text.size() && !text.substr(at).starts_with(quotes)) at += text[at] == '\\' ? 2 : 1;
  return std::min(at + quotes.size(), text.size());
}

std::size_t endOfNumber(std::string_view text, std::size_t at) {
  for (++at; at < text.size(); ++at) {
    const bool isSign =
        (text[at] == '+' || text[at] == '-') && std::string_view("eEpP").find(text[at - 1]) < 4;
    const bool isSeparator = text[at] == '\'' && at + 1 < text.size() && isWordCharacter(text[at + 1]);
    if (!isWordCharacter(text[at]) && text[at] != '.' && !isSign && !isSeparator) break;
  }
  return at;
}

std::pair<CodeToken::Kind, std::size_t> scanToken(std::string_view text, std::size_t at, bool startsLine) {
  using Kind = CodeToken::Kind;
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return {Kind::Comment, endOfLogicalLine(text, at)};
  if (rest.starts_with("/*")) return {Kind::Comment, endOfMarker(text, at + 2, "*/")};
  if (rest[0] == '#' && startsLine) return {Kind::Directive, endOfLogicalLine(text, at)};
  if (const std::size_t end = endOfTextBlock(text, at)) return {Kind::Quoted, end};
  if (rest[0] == '"' || rest[0] == '\'') return {Kind::Quoted, endOfQuoted(text, at)};
  if (isDigitAt(text, at) || (rest[0] == '.' && isDigitAt(text, at + 1)))
    return {Kind::Number, endOfNumber(text, at)};
  if (isWordCharacter(rest[0])) {
    const std::size_t length = std::ranges::find_if_not(rest, isWordCharacter) - rest.begin();
    const CodeToken word{Kind::Word, rest.substr(0, length)};
    if (!rest.substr(length).starts_with('"') || !word.is({"R", "LR", "uR", "UR", "u8R"}))
      return {Kind::Word, at + length};
    const std::string_view delimiter = rest.substr(length + 1, rest.find('(') - length - 1);
    return {Kind::Quoted, endOfMarker(text, at + length, ")" + std::string(delimiter) + "\"")};
  }
  for (const std::string_view pair : {"::", "->", "++", "--", "&&", "||", "==", "!=", "<=", "<<",
                                      "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ">="})
    if (rest.starts_with(pair)) return {Kind::Punctuation, at + 2};
  return {Kind::Punctuation, at + (rest.starts_with("...") ? 3 : 1)};
}

}  // namespace

std::vector<CodeToken> allTokensOf(std::string_view text, Offset base) {
  std::vector<CodeToken> tokens;
  int depth = 0;
  for (std::size_t last = 0, at = 0; (at = text.find_first_not_of(spaceCharacters, last)) < text.size();) {
    const bool startsLine = last == 0 || text.substr(last, at - last).find('\n') != std::string_view::npos;
    const auto [kind, end] = scanToken(text, at, startsLine);
    const char bracket = kind == CodeToken::Kind::Punctuation ? text[at] : ' ';
    if (bracket == ')' || bracket == ']' || bracket == '}') --depth;
    tokens.push_back({kind, text.substr(at, end - at), {Offset(base + at), Offset(base + end)}, depth});
    if (bracket == '(' || bracket == '[' || bracket == '{') ++depth;
    last = end;
  }
  return tokens;
}

std::vector<CodeToken> tokensOf(std::string_view text, Offset base) {
  std::vector<CodeToken> tokens = allTokensOf(text, base);
  std::erase_if(tokens, [](const CodeToken& token) { return token.kind >= CodeToken::Kind::Comment; });
  return tokens;
}

std::size_t closingBracket(const std::vector<CodeToken>& tokens, std::size_t open) {
  const bool isAngle = tokens[open].text == "<";
  int angles = 1;
  for (std::size_t i = open + 1; i < tokens.size(); ++i) {
    if (tokens[i].depth > tokens[open].depth) continue;
    if (!isAngle) return i;
    if (tokens[i].is({";", "||"})) break;
    if (tokens[i].text == "<") ++angles;
    if (tokens[i].text == ">" && --angles == 0) return i;
  }
  return tokens.size();
}

std::vector<std::string> splitAtCommas(std::string_view text) {
  std::vector<std::string> parts;
  const std::vector<CodeToken> tokens = tokensOf(text);
  Offset begin = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text == "<" && closingBracket(tokens, i) < tokens.size()) i = closingBracket(tokens, i);
    if (tokens[i].depth > 0 || tokens[i].text != ",") continue;
    parts.emplace_back(withoutSpace(text.substr(begin, tokens[i].range.begin - begin)));
    begin = tokens[i].range.end;
  }
  if (!tokens.empty()) parts.emplace_back(withoutSpace(text.substr(begin)));
  return parts;
}

bool isIdentifier(std::string_view text) {
  return !text.empty() && !isDigitAt(text, 0) && std::ranges::all_of(text, isWordCharacter);
}

bool isKeyword(std::string_view word) {
  static const std::unordered_set<std::string_view> keywords = {
      "auto",  "bool",     "break",  "case",     "char",   "const",   "continue", "default",
      "do",    "double",   "else",   "enum",     "extern", "false",   "float",    "for",
      "goto",  "if",       "inline", "int",      "long",   "nullptr", "register", "return",
      "short", "signed",   "sizeof", "static",   "struct", "switch",  "true",     "typedef",
      "union", "unsigned", "void",   "volatile", "while"};
  return keywords.contains(word);
}

bool isBlankText(std::string_view text) {
  return text.find_first_not_of(spaceCharacters) == std::string_view::npos;
}

std::string_view withoutSpace(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaceCharacters), text.size()));
  return text.substr(0, text.find_last_not_of(spaceCharacters) + 1);
}

std::string joinedWith(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

}  // namespace weft
