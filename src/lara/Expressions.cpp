#include "lara/Parser.h"

namespace weft::lara {
namespace {

constexpr int equalityPrecedence = 6;
constexpr int relationalPrecedence = 7;

/// 0 for what is no binary operator.
int precedenceOf(const Token& token) {
  static constexpr std::pair<std::string_view, int> operators[] = {{"??", 1},
                                                                   {"||", 1},
                                                                   {"&&", 2},
                                                                   {"|", 3},
                                                                   {"^", 4},
                                                                   {"&", 5},
                                                                   {"==", equalityPrecedence},
                                                                   {"!=", equalityPrecedence},
                                                                   {"===", equalityPrecedence},
                                                                   {"!==", equalityPrecedence},
                                                                   {"~=", equalityPrecedence},
                                                                   {"<", relationalPrecedence},
                                                                   {">", relationalPrecedence},
                                                                   {"<=", relationalPrecedence},
                                                                   {">=", relationalPrecedence},
                                                                   {"in", relationalPrecedence},
                                                                   {"instanceof", relationalPrecedence},
                                                                   {"<<", 8},
                                                                   {">>", 8},
                                                                   {">>>", 8},
                                                                   {"+", 9},
                                                                   {"-", 9},
                                                                   {"*", 10},
                                                                   {"/", 10},
                                                                   {"%", 10},
                                                                   {"**", 11}};
  if (token.text.empty() || std::string_view(";,)]}").find(token.text[0]) != std::string_view::npos) return 0;
  for (const auto& [spelling, precedence] : operators)
    if (token.is(spelling)) return precedence;
  return 0;
}

bool isAssignmentOperator(const Token& token) {
  return token.kind == Token::Kind::Punctuation && token.text.ends_with('=') && precedenceOf(token) == 0;
}

/// Whether `token` can be the operand of `await` or `yield`, or the name after `get`, `static` and the like.
bool startsOperand(const Token& token) {
  if (token.kind != Token::Kind::Punctuation)
    return token.kind != Token::Kind::End && precedenceOf(token) == 0;
  return std::string_view("([{`!~+-/%").find(token.text[0]) != std::string_view::npos &&
         !token.text.ends_with('=');
}

}  // namespace

void Parser::expression(bool allowIn) {
  do assignment(allowIn);
  while (accept(","));
}

void Parser::assignment(bool allowIn) {
  const Nested nested(*this);
  if (at("yield") && functionDepth_ > 0 && !peek().startsLine && (peek().is("*") || startsOperand(peek()))) {
    advance();
    accept("*");
    return assignment(allowIn);
  }
  if (at("async") && isIdentifier(peek()) && after(peek()).is("=>")) advance();
  // An arrow's parameters are read as an expression in parentheses, which the engine then checks.
  binary(1, allowIn);
  if (accept("=>")) {
    ++functionDepth_;
    if (at("{"))
      block();
    else
      assignment(allowIn);
    --functionDepth_;
  } else if (accept("?")) {
    assignment();
    expect(":");
    assignment(allowIn);
  } else if (isAssignmentOperator(token_)) {
    advance();
    assignment(allowIn);
  }
}

void Parser::binary(int lowestPrecedence, bool allowIn) {
  const size_t begin = token_.begin;
  unary();
  while (precedenceOf(token_) >= lowestPrecedence && (allowIn || !at("in"))) {
    const Token operation = advance();
    const bool isMatch = operation.is("~=");
    if (isMatch && !isLara())
      fail(operation, "'~=' belongs to LARA", "in JavaScript, write /pattern/.test(text)");
    binary(precedenceOf(operation) + 1, allowIn);
    if (isMatch) {
      rewriter_.open(begin, " __weft.matches(");
      replace(operation, ",");
      append(")");
    }
  }
}

void Parser::comparand() { binary(relationalPrecedence + 1, true); }

void Parser::unary() {
  while (true) {
    if (at("await") && !isLara() && functionDepth_ == 0) result_.awaits = result_.isModule = true;
    if (!atAny({"!", "~", "+", "-", "++", "--", "typeof", "void", "delete"}) &&
        !(at("await") && startsOperand(peek())))
      break;
    advance();
  }
  postfix(true);
  if (atAny({"++", "--"}) && !token_.startsLine) advance();
}

void Parser::postfix(bool allowCalls) {
  const size_t begin = token_.begin;
  primary();
  while (true) {
    if (accept(".")) {
      if (isLara() && atAction(true))
        action(begin, "");
      else
        word("a member's name");
    } else if (accept("?.")) {
      if (!atAny({"(", "["})) word("a member's name");
    } else if (at("[")) {
      const Token opening = advance();
      expression();
      expectClosing("]", opening);
    } else if (at("(") && allowCalls) {
      arguments();
    } else if (at("`")) {
      templateString();
    } else {
      return;
    }
  }
}

void Parser::primary() {
  if (atAny({"/", "/="})) rescanAs(regexAt(source_, token_.begin));
  if (isLara() && laraExpression()) return;
  if (token_.kind == Token::Kind::Number || token_.kind == Token::Kind::String ||
      token_.kind == Token::Kind::Regex)
    advance();
  else if (at("("))
    elements(")");
  else if (at("["))
    elements("]");
  else if (at("{"))
    objectLiteral();
  else if (at("`"))
    templateString();
  else if (!keywordExpression())
    identifier("an expression");
}

bool Parser::keywordExpression() {
  if (atAny({"this", "super", "null", "true", "false"})) {
    advance();
  } else if (at("function") || (at("async") && atDeclaration())) {
    function();
  } else if (at("class")) {
    classDefinition();
  } else if (accept("new")) {
    const Nested nested(*this);
    if (at(".")) return true;
    postfix(false);
    if (at("(")) arguments();
  } else if (at("import")) {
    if (isLara() || !(peek().is("(") || peek().is(".")))
      fail(token_, "an import can only stand at the top level of a file");
    result_.isModule = true;
    const Token keyword = advance();
    replace(keyword, at("(") ? "__weft.importer(__module)" : "__module");
  } else {
    return false;
  }
  return true;
}

/// The list in an array literal or in parentheses.
void Parser::elements(std::string_view closing) {
  const Token opening = advance();
  while (!at(closing)) {
    accept("...");
    if (!at(",") || closing != "]") assignment();
    if (!accept(",")) break;
  }
  expectClosing(closing, opening);
}

void Parser::arguments() {
  const bool areNamed = isLara() && peek().isWord() && after(peek()).is(":");
  if (!areNamed) return elements(")");
  const Token opening = advance();
  append("__weft.named({");
  do {
    word("an argument's name");
    expect(":");
    assignment();
  } while (accept(",") && !at(")"));
  append("})");
  expectClosing(")", opening);
}

void Parser::templateString() {
  while (true) {
    rescanAs(templatePartAt(source_, token_.begin));
    if (advance().text.ends_with('`')) return;
    expression();
    if (!at("}")) failExpecting("'}'");
  }
}

void Parser::objectLiteral() {
  const Token opening = advance();
  while (!at("}")) {
    const bool isSpread = accept("...");
    const bool isWord = !isSpread && propertyName();
    if (!isSpread && at("("))
      parametersAndBody();
    else if (isSpread || accept(":") || accept("="))
      assignment();
    else if (!isWord)
      failExpecting("':'");
    if (!accept(",")) break;
  }
  expectClosing("}", opening);
}

/// Reads a name with its modifiers, and says whether it is a word.
bool Parser::propertyName() {
  while (at("*") || (atAny({"get", "set", "async", "static"}) &&
                     (peek().kind != Token::Kind::Punctuation || peek().is("[") || peek().is("*"))))
    advance();
  if (accept("[")) {
    assignment();
    expect("]");
    return false;
  }
  if (token_.kind != Token::Kind::String && token_.kind != Token::Kind::Number)
    return word("a member's name").isWord();
  advance();
  return false;
}

std::string Parser::function() {
  accept("async");
  expect("function");
  accept("*");
  const std::string name(at("(") ? "" : identifier("a function's name").text);
  parametersAndBody();
  return name;
}

void Parser::parametersAndBody() {
  ++functionDepth_;
  const Token opening = expect("(");
  Names names;
  while (!at(")")) {
    patternElement(names);
    if (!accept(",")) break;
  }
  expectClosing(")", opening);
  block();
  --functionDepth_;
}

std::string Parser::classDefinition() {
  const Nested nested(*this);
  advance();
  const std::string name(isIdentifier(token_) ? advance().text : "");
  if (accept("extends")) postfix(true);
  const Token opening = expect("{");
  while (!at("}") && token_.kind != Token::Kind::End) {
    if (accept(";")) continue;
    if (at("static") && peek().is("{")) {
      advance();
      block();
      continue;
    }
    propertyName();
    if (at("(")) {
      parametersAndBody();
    } else {
      if (accept("=")) assignment();
      semicolon();
    }
  }
  expectClosing("}", opening);
  return name;
}

}  // namespace weft::lara
