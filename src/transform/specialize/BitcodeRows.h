#pragma once

#include <map>

#include "program/Program.h"
#include "tree/Bitcode.h"

namespace weft {

/// As string literals of one line each.
std::string bytesAsLiteral(std::string_view bytes);

/// Writes bitcode, and the addresses of what it shares with the program, as a table for the end of a source.
class BitcodeRows {
public:
  /// `symbolType` is a struct of a name and an address.
  BitcodeRows(Program& program, std::string symbolType)
      : program_(program), symbolType_(std::move(symbolType)) {}

  /// A row of `first`, the instance, the bytes, their size, the symbols, and whether the layouts agree.
  void add(const std::string& first, const FunctionBitcode& bitcode);
  /// The definition of the array `name`, which ends with a row of zeros, and then `uses`.
  std::string text(const std::string& rowType, const std::string& name, const std::string& uses) const;

private:
  std::string addressOf(const SharedSymbol& symbol);

  Program& program_;
  std::string symbolType_;
  std::map<std::string, std::string> aliases_;
  std::string declarations_;
  std::string rows_;
};

/// Adds `text` at the end of the source, where selects don't see it.
void appendHidden(Program& program, SourceFile& source, const std::string& text);

}  // namespace weft
