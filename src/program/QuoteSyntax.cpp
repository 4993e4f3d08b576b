#include "program/QuoteSyntax.h"

#include <fmt/core.h>
#include <utility>

#include <algorithm>

#include "base/Diagnostic.h"
#include "program/QuoteTokens.h"

namespace weft {
namespace {

constexpr unsigned deepestQuote = 64;

bool isSpelled(const QuoteToken& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::find(spellings, token.text) != spellings.end();
}

int bracketStep(const QuoteToken& token) {
  return isSpelled(token, {"(", "[", "{"}) - isSpelled(token, {")", "]", "}"});
}

class QuoteParser {
public:
  explicit QuoteParser(const SourceFile& file) : file_(file), tokens_(quoteTokensOf(file.original())) {}

  std::vector<Quote> run() {
    std::vector<Quote> quotes;
    while (token().kind != QuoteToken::Kind::End) {
      if (token().text == "$<")
        quotes.push_back(quote(1));
      else
        ++at_;
    }
    return quotes;
  }

private:
  /// An open bracket in a splice.
  struct Bracket {
    /// Of the lambda whose body it opens.
    std::optional<Splice::CaptureList> owner;
    /// Of a lambda just inside it, whose body has yet to begin.
    std::optional<Splice::CaptureList> pending;
  };

  const QuoteToken& token(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }

  Error errorAt(const QuoteToken& culprit, std::string message, std::string help = {}) const {
    Location location = file_.locationAt(culprit.range.begin);
    location.length = culprit.range.size();
    return {location, std::move(message), std::move(help)};
  }

  Quote quote(unsigned depth) {
    const QuoteToken& opening = tokens_[at_++];
    if (depth > deepestQuote)
      throw errorAt(opening,
                    fmt::format("quotes nest more than {} deep, which is weft's limit", deepestQuote));
    Quote quote{.number = ++count_, .isStatements = isSpelled(token(), {">$", "{", "#"})};
    std::vector<const QuoteToken*> brackets;
    while (token().text != ">$") {
      if (token().text == "`") {
        quote.splices.push_back(splice(depth));
        continue;
      }
      const int step = bracketStep(token());
      if (token().kind == QuoteToken::Kind::End || token().text == "$<" || (step < 0 && brackets.empty())) {
        Error error = errorAt(opening, "this quote isn't closed", "end it with >$");
        if (!token().text.empty())
          error.diagnostic().notes.push_back(
              {file_.locationAt(token().range.begin),
               step < 0 ? "this closes nothing in it"
                        : "another begins here, which only a splice `(...) may hold"});
        throw Error(error);
      }
      quote.isStatements |= brackets.empty() &&
                            isSpelled(token(), {";", "for", "while", "do", "if", "switch", "try", "return"});
      if (step > 0) brackets.push_back(&token());
      if (step < 0) brackets.pop_back();
      ++at_;
    }
    if (!brackets.empty())
      throw errorAt(*brackets.back(), "this bracket is still open at the end of its quote");
    quote.range = {opening.range.begin, tokens_[at_++].range.end};
    return quote;
  }

  Splice splice(unsigned depth) {
    const QuoteToken& backtick = tokens_[at_++];
    Splice splice;
    if (token().text == "(") {
      expression(splice, depth);
    } else {
      at_ += token().text == "::";
      while (token().kind == QuoteToken::Kind::Word && token(1).text == "::") at_ += 2;
      if (token().kind != QuoteToken::Kind::Word)
        throw errorAt(backtick, "a backtick needs a name or an expression in parentheses",
                      "write `name or `(a + b)");
      ++at_;
    }
    splice.range = {backtick.range.begin, tokens_[at_ - 1].range.end};
    return splice;
  }

  void expression(Splice& splice, unsigned depth) {
    const QuoteToken& opening = tokens_[at_++];
    for (std::vector<Bracket> brackets(1); !brackets.empty();) {
      if (token().kind == QuoteToken::Kind::End || token().text == ">$")
        throw errorAt(opening, "this splice isn't closed", "end it with )");
      if (token().text == "`")
        throw errorAt(token(), "this backtick is in a splice, which already runs in the generator",
                      "leave it out");
      if (token().text == "$<") {
        for (Bracket& bracket : brackets)
          if (const auto owner = std::exchange(bracket.owner, {})) splice.captureLists.push_back(*owner);
        splice.quotes.push_back(quote(depth + 1));
        continue;
      }
      Bracket opened;
      if (isSpelled(token(), {"{", ";"})) opened.owner = std::exchange(brackets.back().pending, {});
      if (startsLambdaWithoutDefault()) brackets.back().pending = {token().range.end, token(1).text == "]"};
      if (bracketStep(token()) > 0) brackets.push_back(opened);
      if (bracketStep(token()) < 0) brackets.pop_back();
      ++at_;
    }
  }

  bool startsLambdaWithoutDefault() const {
    const QuoteToken& before = tokens_[at_ - 1];
    const bool followsOperand =
        before.kind != QuoteToken::Kind::Punctuation || isSpelled(before, {")", "]", "[", "&", ">"});
    const bool hasDefault = isSpelled(token(1), {"&", "="}) && isSpelled(token(2), {",", "]"});
    return token().text == "[" && token(1).text != "[" && !hasDefault &&
           (!followsOperand || before.text == "return");
  }

  const SourceFile& file_;
  std::vector<QuoteToken> tokens_;
  size_t at_ = 0;
  unsigned count_ = 0;
};

}  // namespace

std::vector<Quote> parseQuotes(const SourceFile& file) { return QuoteParser(file).run(); }

}  // namespace weft
