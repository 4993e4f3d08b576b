#include "lara/Parser.h"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "base/Spelling.h"

namespace weft::lara {
namespace {

/// Sorted.
constexpr std::string_view reservedWords[] = {
    "break",  "case", "catch",      "class",   "const", "continue", "debugger", "default",  "delete",
    "do",     "else", "export",     "extends", "false", "finally",  "for",      "function", "if",
    "import", "in",   "instanceof", "new",     "null",  "return",   "super",    "switch",   "this",
    "throw",  "true", "try",        "typeof",  "var",   "void",     "while",    "with"};

}  // namespace

std::optional<Dialect> dialectOf(std::string_view path) {
  const std::string extension(path.substr(std::min(path.rfind('.'), path.size())));
  const auto is = [&](const char* known) { return strcasecmp(extension.c_str(), known) == 0; };
  if (is(".lara")) return Dialect::Lara;
  if (is(".js") || is(".mjs")) return Dialect::JavaScript;
  return std::nullopt;
}

Translation translate(const std::string& file, std::string_view source, Dialect dialect) {
  if (source.size() > largestStrategy)
    throw Error(Location{file},
                fmt::format("this strategy is larger than the limit of {} MB", largestStrategy >> 20),
                "keep data in a file of its own, and read it with Io.readFile");
  if (source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF"))
    throw Error(Location{file}, "this strategy is encoded in UTF-16", "save it as UTF-8");
  return Parser(file, source, dialect).run();
}

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') literal += '\\';
    if (static_cast<unsigned char>(byte) < ' ')
      literal += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    else
      literal += byte;
  }
  return literal + '"';
}

std::string joined(const Names& names, std::string_view separator) {
  std::string text;
  for (const std::string& name : names) {
    if (&name != &names.front()) text += separator;
    text += name;
  }
  return text;
}

Parser::Parser(const std::string& file, std::string_view source, Dialect dialect)
    : source_(source), dialect_(dialect), rewriter_(source) {
  result_.map = SourceMap(file, source);
}

Translation Parser::run() {
  const size_t start =
      source_.starts_with("#!") ? std::min(source_.find_first_of("\r\n"), source_.size()) : 0;
  rewriter_.replace(0, start, "");
  token_ = tokenAt(source_, start);
  while (token_.kind != Token::Kind::End) {
    if (moduleItem()) continue;
    if (isLara() && at("aspectdef"))
      aspectDefinition();
    else if (isLara() && at("codedef") && peek().isWord())
      codeDefinition();
    else
      statement();
  }
  for (Export& exported : result_.exports) exported.isMutable = mutableNames_.contains(exported.variable);
  result_.code = rewriter_.finish(result_.map);
  return std::move(result_);
}

Parser::Nested::Nested(Parser& parser) : parser_(parser) {
  if (parser.depth_ == deepestNesting)
    parser.fail(parser.token_,
                fmt::format("this is nested deeper than the limit of {} levels", deepestNesting),
                "move the inner part to a function or a variable");
  ++parser.depth_;
}

Token Parser::advance() {
  if (token_.kind == Token::Kind::Invalid) fail(token_, std::string(token_.problem));
  result_.lines += token_.startsLine + std::ranges::count(token_.text, '\n');
  previous_ = token_;
  token_ = peek();
  return previous_;
}

void Parser::rescanAs(const Token& token) {
  const bool startsLine = token_.startsLine;
  token_ = token;
  token_.startsLine = startsLine;
}

bool Parser::atAny(std::initializer_list<std::string_view> spellings) const {
  for (const std::string_view spelling : spellings)
    if (at(spelling)) return true;
  return false;
}

bool Parser::accept(std::string_view spelling) {
  if (!at(spelling)) return false;
  advance();
  return true;
}

Token Parser::expect(std::string_view spelling) {
  if (!at(spelling)) failExpecting(fmt::format("'{}'", spelling));
  return advance();
}

void Parser::expectClosing(std::string_view spelling, const Token& opening) {
  try {
    expect(spelling);
  } catch (Error& error) {
    if (locationOf(opening).line != error.diagnostic().location.line)
      error.diagnostic().notes.push_back(
          {locationOf(opening), fmt::format("to close this '{}'", opening.text)});
    throw;
  }
}

Token Parser::word(std::string_view what) {
  if (!token_.isWord()) failExpecting(what);
  return advance();
}

Token Parser::identifier(std::string_view what) {
  if (!isIdentifier(token_)) failExpecting(what);
  return advance();
}

bool Parser::isIdentifier(const Token& token) {
  return token.isWord() &&
         !std::binary_search(std::begin(reservedWords), std::end(reservedWords), token.text);
}

bool Parser::isNameOnSameLine(const Token& token) {
  return token.isWord() && !token.startsLine && !token.is("in") && !token.is("instanceof") &&
         !token.is("of") && !token.is("end");
}

void Parser::fail(const Token& where, std::string message, std::string help) const {
  throw Error(locationOf(where), std::move(message), std::move(help));
}

void Parser::failExpecting(std::string_view what) const {
  if (token_.kind == Token::Kind::Invalid) fail(token_, std::string(token_.problem));
  if (token_.kind == Token::Kind::End)
    throw Error(
        result_.map.locationOf(inPlaceholder_ ? token_.begin : previous_.end()),
        fmt::format("expected {} before the end of the {}", what, inPlaceholder_ ? "placeholder" : "file"),
        inPlaceholder_ ? "[[ ]] holds a JavaScript expression; for the brackets themselves write [[\"[[\"]]"
                       : "");
  static const Names keywords = {"aspectdef", "codedef",    "import", "input",  "output",
                                 "static",    "initialize", "check",  "select", "apply",
                                 "condition", "finalize",   "end",    "insert", "call",
                                 "exec",      "before",     "after",  "replace"};
  // A mistyped keyword reads as a variable, so it is the token after it that surprises.
  std::string help;
  if (isLara() && previous_.isWord() && previous_.begin == statementBegin_)
    help = didYouMean(previous_.text, keywords);
  if (!help.empty()) fail(previous_, fmt::format("'{}' is no keyword of LARA", previous_.text), help);
  if (isLara() && token_.isWord()) help = didYouMean(token_.text, keywords);
  if (!isLara() && (previous_.is("aspectdef") || previous_.is("codedef")))
    help = "a file that holds LARA must be named NAME.lara";
  fail(token_,
       fmt::format("expected {}, not '{}'", what, token_.text.substr(0, token_.text.find_first_of("\r\n"))),
       help);
}

std::string Parser::freshVariable(std::string_view role) {
  return fmt::format("__{}{}", role, ++freshVariables_);
}

}  // namespace weft::lara
