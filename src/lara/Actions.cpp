#include <fmt/core.h>

#include "base/Spelling.h"
#include "lara/Parser.h"

namespace weft::lara {
namespace {

bool isInsertPosition(const Token& token) {
  return token.is("before") || token.is("after") || token.is("replace") || token.is("around");
}

}  // namespace

bool Parser::laraExpression() {
  if (atCodeLiteral()) {
    codeLiteral();
  } else if (atAction(false)) {
    if (!aspect_ || aspect_->cursor.empty())
      fail(token_, fmt::format("outside an apply, '{}' needs a join point", token_.text),
           fmt::format("write '$joinPoint.{} ...'", token_.text));
    action(token_.begin, aspect_->cursor + ".target.");
  } else if (at("call") && isNameOnSameLine(peek())) {
    aspectCall();
  } else if (at("cmd") && (isNameOnSameLine(peek()) || (peek().is("(") && token_.begin == statementBegin_))) {
    command();
  } else if (at("run") && isNameOnSameLine(peek())) {
    fail(token_, "weft has no configured tools to 'run'",
         "start a program with cmd or lara.util.ProcessExecutor");
  } else {
    return false;
  }
  return true;
}

bool Parser::atAction(bool hasReceiver) const {
  if (!atAny({"insert", "replace", "exec", "def"})) return false;
  const Token next = peek();
  // Elsewhere `insert(...)` may be a function of the user's.
  const bool isCall = next.is("(") && (hasReceiver ? at("insert") : aspect_ && !aspect_->cursor.empty());
  if (at("insert")) return isCall || isInsertPosition(next) || isNameOnSameLine(next);
  if (at("replace"))
    return isCall || isNameOnSameLine(next) || (next.kind == Token::Kind::String && !next.startsLine) ||
           source_.substr(next.begin).starts_with("%{");
  return isNameOnSameLine(next) || (at("def") && isCall);
}

/// `begin` is where the receiver starts. `receiver` is written first, and is empty if the user wrote one.
void Parser::action(size_t begin, const std::string& receiver) {
  const Token keyword = advance();
  if (keyword.is("exec")) {
    resultVariable(begin);
    replaceFrom(keyword.begin, receiver);
    word("an action");
    if (!atCodeLiteral()) return optionalArguments();
    append("(");
    codeLiteral();
    append(")");
  } else if (!keyword.is("def")) {
    insertAction(keyword, receiver);
  } else if (at("(")) {
    replace(keyword, receiver + "def");
  } else {
    const Token attribute = word("an attribute");
    expect("=");
    replaceFrom(keyword.begin, fmt::format("{}def({},", receiver, stringLiteral(attribute.text)));
    assignment();
    append(")");
  }
}

void Parser::insertAction(const Token& keyword, const std::string& receiver) {
  if (keyword.is("insert") && at("(")) {
    replace(keyword, receiver + "insert");
    if (peek().is(")") || after(peek()).is(":")) return arguments();
    const Token opening = advance();
    do insertedCode();
    while (accept(",") && !at(")"));
    return expectClosing(")", opening);
  }
  if (keyword.is("insert") && !isInsertPosition(token_)) {
    const std::string near = didYouMean(token_.text, {"before", "after", "replace"});
    fail(token_, fmt::format("expected 'before', 'after' or 'replace', not '{}'", token_.text), near);
  }
  const Token position = keyword.is("insert") ? advance() : keyword;
  replaceFrom(keyword.begin, fmt::format("{}insert({},", receiver,
                                         stringLiteral(position.is("around") ? "replace" : position.text)));
  insertedCode();
  append(")");
}

/// A quoted string has placeholders only if it is the whole operand.
void Parser::insertedCode() {
  const Token next = peek();
  const bool standsAlone =
      next.kind != Token::Kind::Punctuation || next.is(";") || next.is(")") || next.is("}");
  if (token_.kind == Token::Kind::String && standsAlone)
    interpolatedString();
  else
    assignment();
}

void Parser::resultVariable(size_t begin) {
  if (begin != statementBegin_ || !token_.isWord() || !peek().is(":")) return;
  rewriter_.open(begin, fmt::format("var {} = ", identifier("a variable").text));
  advance();
}

void Parser::aspectCall() {
  const Token keyword = advance();
  resultVariable(keyword.begin);
  replaceFrom(keyword.begin, "__weft.runner(");
  do word("an aspect");
  while (accept("."));
  append(")");
  optionalArguments();
}

void Parser::command() {
  const Token keyword = advance();
  resultVariable(keyword.begin);
  replaceFrom(keyword.begin, "cmd");
  if (!at("(")) failExpecting("'('");
  elements(")");
  if (!at(">")) return;
  const size_t parenthesis = previous_.begin;
  advance();
  replaceFrom(parenthesis, ", __weft.named({output: ");
  assignment();
  append("}))");
}

void Parser::optionalArguments() {
  if (at("("))
    arguments();
  else
    append("()");
}

}  // namespace weft::lara
