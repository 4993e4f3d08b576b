#pragma once

#include <optional>
#include <string>

#include "tree/Symbol.h"

namespace weft {

class Program;
struct Universe;

/// A type that a vector can hold.
struct NumberType {
  bool isFloating = false;
  bool isSigned = true;
  unsigned size = sizeof(int);

  /// Nothing for any other type, or a volatile one.
  static std::optional<NumberType> of(const Type* type);
  /// The type in which C computes with it and `other`.
  NumberType commonWith(const NumberType& other) const;
  /// That of a comparison between two of its vectors.
  NumberType mask() const { return {false, true, size}; }
  std::string spelling() const;
  /// The name of a GNU vector of it, which may lie at any address. It is declared where the name is used.
  std::string vectorOf(Program& program, int lanes) const;

  bool operator==(const NumberType&) const = default;
};

/// The size of the widest vectors of the processor that the file is compiled for.
int vectorBytesOf(const Universe& universe);

}  // namespace weft
