// An aspect becomes a constructor and its definition, section by section and in place:
//
//   function A() { return __weft.instantiate(A, arguments); } __weft.define(A, function (__aspect) {
//     __aspect.input("n", (n, total) => 4);
//     var shared = 0;
//     __aspect.body({accessors of shared}, function (__run, n, total) { __run.share({accessors of n, total});
//     ... });
//   });
//
// Inputs and outputs are the body's parameters, and the instance's fields are accessors of those.

#include <fmt/core.h>

#include <algorithm>

#include "lara/Parser.h"

namespace weft::lara {
namespace {

constexpr std::string_view sectionOrder =
    "an aspect's sections come in this order: input, output and static, then initialize, check, the body, "
    "finalize";

std::string accessorsOf(const Names& names) {
  std::string text;
  for (const std::string& name : names)
    text += fmt::format("get {0}() {{ return {0}; }}, set {0}(__value) {{ {0} = __value; }}, ", name);
  return '{' + text + '}';
}

}  // namespace

void Parser::aspectDefinition() {
  aspect_.emplace().keyword = advance();
  const Token name = identifier("the aspect's name");
  if (std::ranges::count(result_.aspects, name.text) > 0)
    fail(name, fmt::format("this file already has an aspect '{}'", name.text));
  result_.aspects.emplace_back(name.text);
  ++functionDepth_;
  while (atSection("input") || atSection("output") || atSection("static"))
    at("static") ? statics() : fields();
  aspectBody();
  --functionDepth_;
  for (const size_t offset : aspect_->defaults)
    rewriter_.open(offset, fmt::format("({}) => (", joined(aspect_->fields)));
  rewriter_.replace(aspect_->keyword.begin, name.end(),
                    fmt::format("function {0}() {{ return __weft.instantiate({0}, arguments); }} "
                                "__weft.define({0}, function (__aspect) {{ {1}",
                                name.text, aspect_->chains));
  aspect_.reset();
}

void Parser::fields() {
  const Token keyword = advance();
  replace(keyword, "");
  while (!at("end") || peek().is(",") || peek().is("=")) {
    if (at("var")) replace(advance(), "");
    const Token name = identifier("a name or 'end'");
    if (std::ranges::count(aspect_->fields, name.text) > 0)
      fail(name, fmt::format("this aspect already has an input or output '{}'", name.text));
    aspect_->fields.emplace_back(name.text);
    if (accept(":")) {
      do word("a type");
      while (accept("."));
      while (accept("[")) expect("]");
    }
    const bool hasDefault = accept("=");
    replaceFrom(name.begin, fmt::format(" __aspect.{}({}{}", keyword.text, stringLiteral(name.text),
                                        hasDefault ? "," : ""));
    if (hasDefault) {
      aspect_->defaults.push_back(token_.begin);
      assignment();
    }
    append(hasDefault ? "));" : ");");
    if (!atAny({",", ";"})) break;
    replace(advance(), "");
  }
  replace(expectEnd(keyword), "");
}

void Parser::statics() {
  const Token keyword = advance();
  replace(keyword, "");
  while (!atSectionEnd() && token_.kind != Token::Kind::End) {
    if (!atDeclaration()) {
      statement();
      continue;
    }
    for (std::string& name : declaration()) aspect_->statics.push_back(std::move(name));
  }
  replace(expectEnd(keyword), "");
}

void Parser::aspectBody() {
  const size_t begin = previous_.end();
  if (atSection("initialize")) {
    const Token keyword = advance();
    replace(keyword, "");
    sectionBody(keyword);
    replace(previous_, "");
  }
  if (atSection("check")) checks();
  while (!atSectionEnd() && token_.kind != Token::Kind::End && !atSection("finalize"))
    if (!selectApplyOrCondition()) statement();
  const bool finalizes = at("finalize");
  if (finalizes) {
    const Token keyword = advance();
    replace(keyword, "function __finalize() {");
    sectionBody(keyword);
    replace(previous_, "}");
  }
  replace(expectEnd(aspect_->keyword), "}); });");
  writeApplyHeaders();
  rewriter_.close(begin, fmt::format(" __aspect.body({}, function (__run, {}) {{ __run.share({}{});",
                                     accessorsOf(aspect_->statics), joined(aspect_->fields),
                                     accessorsOf(aspect_->fields), finalizes ? ", __finalize" : ""));
}

void Parser::checks() {
  const Token keyword = advance();
  replace(keyword, "if (!(this.checked = true");
  while (!atSectionEnd()) {
    const size_t begin = token_.begin;
    expression();
    rewriter_.open(begin, " && !!(");
    append(")");
    if (at(";"))
      replace(advance(), "");
    else if (!token_.startsLine)
      break;
  }
  replace(expectEnd(keyword), ")) return;");
}

void Parser::sectionBody(const Token& keyword) {
  while (!atSectionEnd() && token_.kind != Token::Kind::End) statement();
  expectEnd(keyword);
}

/// Whether the keyword opens a section, rather than being a variable that starts a statement.
bool Parser::atSection(std::string_view keyword) const {
  if (!at(keyword)) return false;
  const Token next = peek();
  if (next.kind != Token::Kind::Punctuation || next.startsLine) return !next.is(".") && !next.is("=");
  const bool isSpaced = next.begin > token_.end();
  return next.is("!") || (next.is("(") && (isSpaced || keyword == "select" || keyword == "condition")) ||
         (isSpaced && (next.is("[") || next.is("{") || next.is("++") || next.is("--") || next.is("/")));
}

bool Parser::atSectionEnd() const {
  if (!aspect_ || !at("end")) return false;
  const Token next = peek();
  return next.kind != Token::Kind::Punctuation || next.startsLine || next.is(";");
}

Token Parser::expectEnd(const Token& keyword) {
  expectClosing("end", keyword);
  return previous_;
}

void Parser::rejectMisplacedKeyword() {
  if (at("end") && !aspect_ && (peek().isWord() || peek().kind == Token::Kind::End))
    fail(token_, "this 'end' closes nothing");
  if (!token_.isWord() || !peek().isWord() || peek().is("in") || peek().is("instanceof")) return;
  const auto failUnclosed = [&](const std::string& message, std::string help) {
    fail(token_, fmt::format("'{}' {}", token_.text, message), std::move(help));
  };
  if (atAny({"aspectdef", "codedef"}))
    failUnclosed("can only stand at the top level of a file", "is an 'end' missing before it?");
  if (atAny({"select", "apply", "condition"}))
    failUnclosed("can only stand at the top level of an aspect",
                 "is an 'end' missing before it? Inside a block, call another aspect or use Query.search");
  if (aspect_ && atAny({"input", "output", "static", "initialize", "check", "finalize"}) && !peek().is("end"))
    failUnclosed("can't stand here", std::string(sectionOrder));
}

}  // namespace weft::lara
