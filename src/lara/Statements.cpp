#include "lara/Parser.h"

namespace weft::lara {

void Parser::statement() {
  const Nested nested(*this);
  statementBegin_ = token_.begin;
  if (at("{")) return block();
  if (accept(";") || keywordStatement()) return;
  if (atDeclaration()) {
    declaration();
    return;
  }
  if (isLara()) rejectMisplacedKeyword();
  if (isIdentifier(token_) && peek().is(":")) {
    advance();
    advance();
    return statement();
  }
  expression();
  semicolon();
}

bool Parser::keywordStatement() {
  if (at("if")) {
    ifStatement();
  } else if (at("for")) {
    forStatement();
  } else if (at("switch")) {
    switchStatement();
  } else if (at("try")) {
    tryStatement();
  } else if (at("throw")) {
    throwStatement();
  } else if (accept("while") || accept("with")) {
    parenthesized();
    statement();
  } else if (accept("do")) {
    statement();
    expect("while");
    parenthesized();
    accept(";");
  } else if (accept("return")) {
    if (!atStatementEnd()) expression();
    semicolon();
  } else if (isLara() && atAny({"break", "continue"}) && peek().text.starts_with('#')) {
    stepJump();
  } else if (accept("break") || accept("continue") || accept("debugger")) {
    if (!atStatementEnd()) identifier("a label");
    semicolon();
  } else {
    return false;
  }
  return true;
}

bool Parser::atDeclaration() const {
  if (atAny({"var", "const", "function", "class"})) return true;
  if (at("async")) return peek().is("function") && !peek().startsLine;
  return at("let") && (isIdentifier(peek()) || peek().is("[") || peek().is("{"));
}

Names Parser::declaration() {
  if (atAny({"var", "let", "const"})) {
    Names names = variables(true);
    semicolon();
    return names;
  }
  const Token keyword = token_;
  const std::string name = at("class") ? classDefinition() : function();
  if (name.empty()) fail(keyword, "this declaration needs a name");
  return {name};
}

Names Parser::variables(bool allowIn) {
  const bool isMutable = !advance().is("const");
  Names names;
  do {
    pattern(names);
    if (accept("=")) assignment(allowIn);
  } while (accept(","));
  if (isMutable && functionDepth_ == 0) mutableNames_.insert(names.begin(), names.end());
  return names;
}

void Parser::pattern(Names& names) {
  const Nested nested(*this);
  const Token opening = token_;
  if (accept("[")) {
    while (!at("]")) {
      if (!at(",")) patternElement(names);
      if (!accept(",")) break;
    }
    expectClosing("]", opening);
  } else if (accept("{")) {
    while (!at("}")) {
      if (!at("...") && (!token_.isWord() || peek().is(":"))) {
        propertyName();
        expect(":");
      }
      patternElement(names);
      if (!accept(",")) break;
    }
    expectClosing("}", opening);
  } else {
    names.emplace_back(identifier("a name").text);
  }
}

void Parser::patternElement(Names& names) {
  accept("...");
  pattern(names);
  if (accept("=")) assignment();
}

void Parser::block() {
  const Token opening = expect("{");
  while (!at("}") && token_.kind != Token::Kind::End && !atSectionEnd()) statement();
  expectClosing("}", opening);
}

void Parser::parenthesized() {
  const Token opening = expect("(");
  expression();
  expectClosing(")", opening);
}

void Parser::ifStatement() {
  // A loop, so that a long chain of `else if` doesn't count as nesting.
  while (accept("if")) {
    parenthesized();
    statement();
    if (!accept("else")) return;
  }
  statement();
}

void Parser::forStatement() {
  advance();
  const bool overValues = at("each");
  if (overValues)
    replace(advance(), "");
  else if (accept("await") && functionDepth_ == 0)
    result_.awaits = result_.isModule = true;
  const Token opening = expect("(");
  if (atAny({"var", "let", "const"}) && atDeclaration())
    variables(false);
  else if (!at(";"))
    expression(false);
  if (overValues) {
    replace(expect("in"), "of __weft.values(");
    expression();
    append(")");
  } else if (accept("in") || accept("of")) {
    expression();
  } else {
    expect(";");
    if (!at(";")) expression();
    expect(";");
    if (!at(")")) expression();
  }
  expectClosing(")", opening);
  statement();
}

void Parser::switchStatement() {
  advance();
  parenthesized();
  const Token opening = expect("{");
  while (atAny({"case", "default"})) {
    if (advance().is("case")) expression();
    expect(":");
    while (!atAny({"case", "default", "}"}) && token_.kind != Token::Kind::End) statement();
  }
  expectClosing("}", opening);
}

void Parser::tryStatement() {
  advance();
  block();
  if (!atAny({"catch", "finally"})) failExpecting("'catch' or 'finally'");
  if (accept("catch")) {
    if (accept("(")) {
      Names names;
      pattern(names);
      expect(")");
    }
    block();
  }
  if (accept("finally")) block();
}

/// A thrown string has no stack of its own, so `__weft.thrown` notes the place.
void Parser::throwStatement() {
  replace(advance(), "throw __weft.thrown((");
  expression();
  append("))");
  semicolon();
}

bool Parser::atStatementEnd() const {
  return at(";") || at("}") || token_.kind == Token::Kind::End || token_.startsLine || (aspect_ && at("end"));
}

void Parser::semicolon() {
  if (accept(";")) return;
  if (!atStatementEnd()) failExpecting("';'");
  // The next token may be rewritten to one that would continue this statement.
  if (isLara()) append(";");
}

}  // namespace weft::lara
