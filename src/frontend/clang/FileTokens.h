#pragma once

#include <clang/Basic/SourceLocation.h>
#include <clang/Basic/TokenKinds.h>
#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <vector>

#include "text/Range.h"

namespace weft {

using TokenIndex = std::uint32_t;

/// The tokens of a file's expanded text, and the way from Clang's locations to them.
class FileTokens {
public:
  /// An #include stands for all the tokens that it brings.
  static constexpr clang::tok::TokenKind include = clang::tok::hash;
  /// A macro that expands to nothing.
  static constexpr clang::tok::TokenKind blank = clang::tok::unknown;

  struct Token {
    /// In the expanded text.
    Range range;
    /// Where it, or the outermost invocation that it comes from, is written.
    Offset written;
    clang::tok::TokenKind kind;
    bool isInMacro = false;
    /// Like __GNUC__, it stands for another value under the user's compiler.
    bool dependsOnCompiler = false;
  };

  FileTokens(const clang::SourceManager& sources, clang::FileID file);

  void reserve(std::size_t written, std::size_t fromMacros);
  /// In order. `at` is needed only for a token that came out of a macro.
  void add(const Token& token, clang::SourceLocation at = {});

  const Token& operator[](TokenIndex index) const { return tokens_[index]; }
  TokenIndex size() const { return static_cast<TokenIndex>(tokens_.size()); }
  /// None for a place in a directive, or in a file that this one doesn't include.
  std::optional<TokenIndex> find(clang::SourceLocation at) const;

private:
  std::optional<TokenIndex> findWritten(Offset offset) const;
  std::optional<TokenIndex> findInMacro(clang::SourceLocation at) const;

  const clang::SourceManager& sources_;
  clang::FileID file_;
  clang::SourceLocation start_;
  Offset fileSize_;
  std::vector<Token> tokens_;
  /// For each block of the written text, the first token that is written in it or later.
  std::vector<TokenIndex> blocks_;
  llvm::DenseMap<clang::SourceLocation, TokenIndex> fromMacros_;
};

}  // namespace weft
