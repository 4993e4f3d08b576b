// `%{a [[x]] b}%` becomes `__weft.code("a ", (x), " b")`.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "lara/Parser.h"

namespace weft::lara {
namespace {

constexpr size_t none = std::string_view::npos;

/// Those of C23 and C++23, which may also be written between double underscores.
constexpr std::string_view standardAttributes[] = {
    "assume",    "carries_dependency", "deprecated",        "fallthrough", "indeterminate",
    "likely",    "maybe_unused",       "no_unique_address", "nodiscard",   "noreturn",
    "_Noreturn", "reproducible",       "unlikely",          "unsequenced"};

/// Whether the text between `[[` and `]]` is meant for the C or C++ compiler.
bool isAttribute(std::string_view inside, const Names& parameters) {
  const Token first = tokenAt(inside, 0);
  if (!first.isWord()) return first.kind == Token::Kind::End;
  const Token next = tokenAt(inside, first.end());
  if (inside.substr(next.begin).starts_with("::") || (first.is("using") && next.isWord())) return true;
  if (std::ranges::count(parameters, first.text) > 0) return false;
  std::string_view name = first.text;
  if (name.size() > 4 && name.starts_with("__") && name.ends_with("__"))
    name = name.substr(2, name.size() - 4);
  return std::ranges::count(standardAttributes, name) > 0 &&
         (next.kind == Token::Kind::End || next.is("(") || next.is(","));
}

/// The first `]]` on the line that closes no `[` of the expression, so that `[[a[i]]]` works.
size_t endOfPlaceholder(std::string_view text, size_t begin) {
  int open = 0;
  for (Token token = tokenAt(text, begin); !token.text.empty() && !token.startsLine;
       token = tokenAt(text, token.end())) {
    if (open == 0 && text.substr(token.begin).starts_with("]]")) return token.begin;
    open += token.is("[") - token.is("]");
  }
  return none;
}

std::string withPlainLineEnds(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at)
    if (endsLine(text, at))
      plain += '\n';
    else if (text[at] != '\r')
      plain += text[at];
  return plain;
}

}  // namespace

bool Parser::atCodeLiteral() const { return source_.substr(token_.begin).starts_with("%{"); }

void Parser::codeLiteral(bool trimsLineEnds, const Names& parameters) {
  size_t begin = token_.begin + 2;
  size_t end = source_.find("}%", begin);
  if (end == none) fail(token_, "this code literal isn't closed", "end it with }%");
  rescanAs({.kind = Token::Kind::String,
            .begin = token_.begin,
            .text = source_.substr(token_.begin, end + 2 - token_.begin)});
  if (trimsLineEnds) {
    for (const char byte : {'\r', '\n'}) begin += begin < end && source_[begin] == byte;
    for (const char byte : {'\n', '\r'}) end -= begin < end && source_[end - 1] == byte;
  }
  const Token literal = token_;
  interpolate(literal, begin, end, parameters);
  advance();
}

void Parser::interpolatedString() {
  const Token literal = token_;
  if (literal.text.find("[[") != none) interpolate(literal, literal.begin + 1, literal.end() - 1, {});
  advance();
}

/// Rewrites the literal, whose text lies between `begin` and `end`.
void Parser::interpolate(const Token& literal, size_t begin, size_t end, const Names& parameters) {
  const std::string_view text = source_.substr(0, end);
  const bool isRaw = literal.text.starts_with('%');
  size_t rewritten = literal.begin;
  std::string opening = " __weft.code(";
  const auto writeText = [&](size_t textEnd, size_t gapEnd, std::string_view closing) {
    if (isRaw) {
      rewriter_.replace(rewritten, gapEnd,
                        opening + stringLiteral(withPlainLineEnds(text.substr(begin, textEnd - begin))) +
                            std::string(closing));
    } else {
      rewriter_.replace(rewritten, begin, opening + literal.text[0]);
      rewriter_.replace(textEnd, gapEnd, literal.text[0] + std::string(closing));
    }
  };
  size_t lineEnd = 0;
  for (size_t at = text.find("[[", begin); at != none; at = text.find("[[", at)) {
    while (text.substr(at).starts_with("[[[")) ++at;
    if (lineEnd <= at) lineEnd = std::min(text.find_first_of("\r\n", at), end);
    const std::string_view line = text.substr(0, lineEnd);
    const size_t first = line.find("]]", at);
    if (first == none) {
      at = lineEnd;
    } else if (isAttribute(line.substr(at + 2, first - at - 2), parameters)) {
      at += 2;
    } else {
      const size_t balanced = endOfPlaceholder(line, at + 2);
      const size_t close = balanced == none ? first : balanced;
      writeText(at, at + 2, ", (");
      placeholder(at + 2, close);
      opening = "), ";
      rewritten = close;
      at = begin = close + 2;
    }
  }
  writeText(end, literal.end(), "");
  rewriter_.close(literal.end(), ")");
}

void Parser::placeholder(size_t begin, size_t end) {
  const auto outer = std::tuple(source_, token_, previous_, inPlaceholder_);
  source_ = source_.substr(0, end);
  token_ = tokenAt(source_, begin);
  inPlaceholder_ = true;
  expression();
  if (token_.kind != Token::Kind::End) failExpecting("']]'");
  rewriter_.replace(previous_.end(), end, "");
  std::tie(source_, token_, previous_, inPlaceholder_) = outer;
}

void Parser::codeDefinition() {
  const Token keyword = advance();
  replace(keyword, "function");
  identifier("a name");
  Names parameters;
  if (accept("(")) {
    while (!at(")")) {
      patternElement(parameters);
      if (!accept(",")) break;
    }
    expect(")");
  } else {
    append("()");
  }
  append(" { return (");
  if (!atCodeLiteral()) failExpecting("a code literal, %{ ... }%");
  codeLiteral(true, parameters);
  replace(expectEnd(keyword), "); }");
}

}  // namespace weft::lara
