#include "frontend/clang/FileTokens.h"

#include <clang/Basic/SourceManager.h>

namespace weft {
namespace {

constexpr Offset blockBytes = 32;

}  // namespace

FileTokens::FileTokens(const clang::SourceManager& sources, clang::FileID file)
    : sources_(sources),
      file_(file),
      start_(sources.getLocForStartOfFile(file)),
      fileSize_(sources.getFileIDSize(file)) {}

void FileTokens::reserve(std::size_t written, std::size_t fromMacros) {
  tokens_.reserve(written + fromMacros);
  fromMacros_.reserve(fromMacros);
}

void FileTokens::add(const Token& token, clang::SourceLocation at) {
  while (blocks_.size() <= token.written / blockBytes) blocks_.push_back(size());
  if (at.isValid()) fromMacros_[at] = size();
  tokens_.push_back(token);
}

std::optional<TokenIndex> FileTokens::find(clang::SourceLocation at) const {
  if (at.isInvalid()) return std::nullopt;
  if (at.isMacroID()) return findInMacro(at);
  const Offset offset = at.getRawEncoding() - start_.getRawEncoding();
  if (offset <= fileSize_) return findWritten(offset);
  const clang::SourceLocation inclusion = sources_.getIncludeLoc(sources_.getFileID(at));
  return inclusion.isValid() ? find(sources_.getExpansionLoc(inclusion)) : std::nullopt;
}

std::optional<TokenIndex> FileTokens::findWritten(Offset offset) const {
  const std::size_t block = offset / blockBytes;
  const auto startOf = [&](std::size_t index) {
    return tokens_.data() + (index < blocks_.size() ? blocks_[index] : size());
  };
  const Token* after = std::partition_point(startOf(block), startOf(block + 1),
                                            [&](const Token& token) { return token.written <= offset; });
  if (after == tokens_.data()) return std::nullopt;
  const Token& token = after[-1];
  if (token.isInMacro || offset >= token.written + token.range.size()) return std::nullopt;
  return static_cast<TokenIndex>(&token - tokens_.data());
}

std::optional<TokenIndex> FileTokens::findInMacro(clang::SourceLocation at) const {
  if (const auto found = fromMacros_.find(at); found != fromMacros_.end()) return found->second;
  // The parser splits a `>>` that closes two templates. The first half is made to look like an expansion.
  const clang::CharSourceRange expansion = sources_.getImmediateExpansionRange(at);
  if (expansion.isCharRange()) return find(expansion.getBegin());
  const auto whole = fromMacros_.find(at.getLocWithOffset(-1));
  if (whole != fromMacros_.end() && tokens_[whole->second].kind == clang::tok::greatergreater)
    return whole->second;
  const clang::SourceLocation written = sources_.getExpansionLoc(at);
  return sources_.isInFileID(written, file_) ? std::nullopt : find(written);
}

}  // namespace weft
