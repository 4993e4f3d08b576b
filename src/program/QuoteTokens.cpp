#include "program/QuoteTokens.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace weft {
namespace {

class QuoteLexer {
public:
  explicit QuoteLexer(std::string_view source) : source_(source) {}

  std::vector<QuoteToken> run() {
    std::vector<QuoteToken> tokens;
    while (true) {
      skipBlanks();
      const size_t begin = at_;
      const QuoteToken::Kind kind = scan();
      at_ = std::min(at_, source_.size());
      tokens.push_back(
          {kind, {static_cast<Offset>(begin), static_cast<Offset>(at_)}, source_.substr(begin, at_ - begin)});
      if (kind == QuoteToken::Kind::End) return tokens;
    }
  }

private:
  unsigned char peek(size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : 0;
  }
  bool isAt(std::string_view text) const {
    return at_ < source_.size() && source_.substr(at_).starts_with(text);
  }
  bool isAtLineEnd() const { return at_ >= source_.size() || peek() == '\n' || peek() == '\r'; }

  bool isWordPart(size_t ahead = 0) const {
    const unsigned char one = peek(ahead);
    return std::isalnum(one) || one == '_' || one >= 0x80 || (one == '$' && peek(ahead + 1) != '<');
  }

  bool skip(std::string_view text) { return isAt(text) && (at_ += text.size()); }
  bool skipContinuation() { return skip("\\\r\n") || skip("\\\n") || skip("\\\r"); }

  void skipPast(std::string_view end) {
    at_ = std::min(source_.find(end, at_), source_.size());
    skip(end);
  }

  void skipBlanks() {
    while (true) {
      if (skip("//")) {
        while (!isAtLineEnd())
          if (!skipContinuation()) ++at_;
      } else if (skip("/*")) {
        skipPast("*/");
      } else if (std::isspace(peek())) {
        ++at_;
      } else if (!skipContinuation()) {
        return;
      }
    }
  }

  /// One that is left open, as by an apostrophe in a skipped block, ends with its line.
  void skipLiteral() {
    const std::string_view delimiter = source_.substr(at_++, 1);
    while (!isAtLineEnd() && !skip(delimiter))
      if (!skipContinuation()) at_ += peek() == '\\' ? 2 : 1;
  }

  void skipRawString() {
    const size_t delimiter = ++at_;
    skipPast("(");
    skipPast(')' + std::string(source_.substr(delimiter, at_ - 1 - delimiter)) + '"');
  }

  QuoteToken::Kind scan() {
    using enum QuoteToken::Kind;
    if (at_ >= source_.size()) return End;
    if (peek() == '"' || peek() == '\'') return skipLiteral(), Literal;
    if (std::isdigit(peek())) {
      while (isWordPart() || peek() == '.' || (peek() == '\'' && isWordPart(1))) ++at_;
      return Literal;
    }
    if (isWordPart()) {
      const size_t begin = at_;
      while (isWordPart()) ++at_;
      for (const char* prefix : {"R", "LR", "uR", "UR", "u8R"})
        if (peek() == '"' && source_.substr(begin, at_ - begin) == prefix) return skipRawString(), Literal;
      return Word;
    }
    if (!skip("$<") && !skip("::") && (isWordPart(2) || !skip(">$"))) ++at_;
    return Punctuation;
  }

  std::string_view source_;
  size_t at_ = 0;
};

}  // namespace

std::vector<QuoteToken> quoteTokensOf(std::string_view source) { return QuoteLexer(source).run(); }

}  // namespace weft
