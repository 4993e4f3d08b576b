#pragma once

#include <memory>

#include "transform/code/Tokens.h"

namespace weft {

/// Text that a strategy inserts, and what can be told about it without a parse.
class Code {
public:
  /// Drops the blank lines around `text`, and the indentation that its lines share.
  Code(std::string_view text);
  Code(const std::string& text) : Code(std::string_view(text)) {}
  Code(const char* text) : Code(std::string_view(text)) {}

  const std::string& text() const { return *text_; }
  /// Without comments and directives.
  const std::vector<CodeToken>& tokens() const { return tokens_; }
  /// With every line but the first indented.
  std::string indented(std::string_view indentation) const;

  /// Nothing but comments and directives.
  bool isRemark() const { return tokens_.empty(); }
  /// Ends in a directive or a `//` comment, which would swallow what follows on its line.
  bool endsOpen() const { return endsOpen_; }
  bool endsInPragma() const { return endsInPragma_; }
  /// Can stand in the middle of a line.
  bool fitsInLine() const { return !endsOpen_ && text_->find('\n') == std::string::npos; }
  bool mentions(std::initializer_list<std::string_view> words) const;
  /// Whether it may leave by `return`, `goto`, `break` or `continue`.
  bool jumps() const;
  /// The names that its outermost statements seem to declare.
  std::vector<std::string_view> declaredNames() const;
  bool declares() const { return !declaredNames().empty(); }
  bool mayDeclareFunction() const;
  /// One statement that can be a branch without braces, whatever follows.
  bool isSimpleStatement() const;
  /// An expression that needs no parentheses as an operand.
  bool isPrimaryExpression() const;

private:
  /// Shared, so that the tokens of a copy stay valid.
  std::shared_ptr<const std::string> text_;
  std::vector<CodeToken> tokens_;
  bool endsOpen_ = false;
  bool endsInPragma_ = false;
};

}  // namespace weft
