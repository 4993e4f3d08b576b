#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lara/Lexer.h"
#include "lara/Rewriter.h"
#include "lara/Translate.h"

namespace weft::lara {

using Names = std::vector<std::string>;

std::string joined(const Names& names, std::string_view separator = ", ");

/// A recursive-descent parser of JavaScript and LARA. It builds no tree: each rule asks the rewriter for the
/// changes that its construct needs, and plain JavaScript needs none. LARA's keywords aren't reserved; each
/// is known by the token after it.
class Parser {
public:
  Parser(const std::string& file, std::string_view source, Dialect dialect);
  Translation run();

private:
  struct Select {
    std::string label;
    /// The variable that holds its tuples.
    std::string variable;
    /// The join point variables that it binds.
    Names bindings;
  };
  struct Apply {
    std::string label;
    /// The text from its label up to its body.
    size_t begin = 0;
    size_t end = 0;
    Select source;
    /// The function that tests its condition, if it has one.
    std::string condition;
    /// As arguments of __weft.dynamic. The first is empty unless it is an `apply dynamic`.
    std::string dynamicBody, conditionSource;
  };
  struct Aspect {
    Token keyword;
    Names fields;
    Names statics;
    /// Declares the chains, so that they are checked when the file is loaded.
    std::string chains;
    std::vector<Select> selects;
    std::vector<Apply> applies;
    /// The variable that steps through the tuples of the apply being parsed.
    std::string cursor;
    /// Where a default value starts: each becomes a function of all fields.
    std::vector<size_t> defaults;
  };
  /// A chain's steps become data, while the expressions in it stay where they are, as arguments.
  struct Chain {
    Names steps;
    Names bindings;
    std::vector<std::pair<size_t, size_t>> expressions;
  };
  /// Counts one level of nesting while it lives.
  class Nested {
  public:
    explicit Nested(Parser& parser);
    ~Nested() { --parser_.depth_; }

  private:
    Parser& parser_;
  };

  // Parser.cpp
  Token advance();
  void rescanAs(const Token& token);
  Token after(const Token& token) const { return tokenAt(source_, token.end()); }
  Token peek() const { return after(token_); }
  bool at(std::string_view spelling) const { return token_.is(spelling); }
  bool atAny(std::initializer_list<std::string_view> spellings) const;
  bool accept(std::string_view spelling);
  Token expect(std::string_view spelling);
  void expectClosing(std::string_view spelling, const Token& opening);
  Token word(std::string_view what);
  Token identifier(std::string_view what);
  static bool isIdentifier(const Token& token);
  /// Whether `token` is a name on the line of the one before, which no JavaScript operand can be followed by.
  static bool isNameOnSameLine(const Token& token);
  bool isLara() const { return dialect_ == Dialect::Lara; }
  Location locationOf(const Token& token) const {
    return result_.map.locationOf(token.begin, token.text.size());
  }
  [[noreturn]] void fail(const Token& where, std::string message, std::string help = {}) const;
  [[noreturn]] void failExpecting(std::string_view what) const;
  void replace(const Token& token, std::string text) {
    rewriter_.replace(token.begin, token.end(), std::move(text));
  }
  /// Replaces from `begin` to the end of the last token read.
  void replaceFrom(size_t begin, std::string text) {
    rewriter_.replace(begin, previous_.end(), std::move(text));
  }
  void append(std::string text) { rewriter_.close(previous_.end(), std::move(text)); }
  std::string freshVariable(std::string_view role);

  // Statements.cpp
  void statement();
  bool keywordStatement();
  bool atDeclaration() const;
  /// Returns the names declared.
  Names declaration();
  Names variables(bool allowIn);
  void pattern(Names& names);
  void patternElement(Names& names);
  void block();
  void parenthesized();
  void ifStatement();
  void forStatement();
  void switchStatement();
  void tryStatement();
  void throwStatement();
  bool atStatementEnd() const;
  void semicolon();

  // Expressions.cpp
  void expression(bool allowIn = true);
  void assignment(bool allowIn = true);
  void binary(int lowestPrecedence, bool allowIn);
  /// An operand of a comparison.
  void comparand();
  void unary();
  void postfix(bool allowCalls);
  void primary();
  bool keywordExpression();
  void elements(std::string_view closing);
  void arguments();
  void templateString();
  void objectLiteral();
  bool propertyName();
  /// Returns the name, if there is one.
  std::string function();
  void parametersAndBody();
  std::string classDefinition();

  // Modules.cpp
  bool moduleItem();
  void importDeclaration();
  void dottedImport();
  void exportDeclaration();
  void exportDefault(const Token& keyword);
  std::vector<ImportedName> nameList();
  void moduleSpecifier(Import::Form form, std::vector<ImportedName> names);

  // Aspects.cpp
  void aspectDefinition();
  void fields();
  void statics();
  void aspectBody();
  void checks();
  void sectionBody(const Token& keyword);
  bool atSection(std::string_view keyword) const;
  bool atSectionEnd() const;
  Token expectEnd(const Token& keyword);
  void rejectMisplacedKeyword();

  // Selects.cpp
  bool selectApplyOrCondition();
  void select(size_t begin, const std::string& label);
  void step(Chain& chain);
  std::string filter(Chain& chain);
  std::string filterTest(Chain& chain);
  std::string place(const Token& token) const;
  Select join();
  void apply(size_t begin, const std::string& label);
  void condition();
  std::string quotedSource(const Token& first, size_t end) const;
  void stepJump();
  void writeApplyHeaders();

  // Actions.cpp
  bool laraExpression();
  bool atAction(bool hasReceiver) const;
  void action(size_t begin, const std::string& receiver);
  void insertAction(const Token& keyword, const std::string& receiver);
  void insertedCode();
  /// Reads the `r :` of `call r : A()`, `exec r : act()` and `cmd r : (...)`.
  void resultVariable(size_t begin);
  void aspectCall();
  void command();
  void optionalArguments();

  // CodeLiterals.cpp
  bool atCodeLiteral() const;
  void codeLiteral(bool trimsLineEnds = false, const Names& parameters = {});
  void codeDefinition();
  void interpolatedString();
  void interpolate(const Token& literal, size_t begin, size_t end, const Names& parameters);
  void placeholder(size_t begin, size_t end);

  /// Ends early while a placeholder is parsed.
  std::string_view source_;
  Dialect dialect_;
  Rewriter rewriter_;
  Translation result_;
  Token token_;
  Token previous_;
  size_t statementBegin_ = 0;
  unsigned depth_ = 0;
  unsigned functionDepth_ = 0;
  unsigned freshVariables_ = 0;
  bool inPlaceholder_ = false;
  std::set<std::string> mutableNames_;
  std::optional<Aspect> aspect_;
};

}  // namespace weft::lara
