#pragma once

#include <string>
#include <vector>

#include "program/Program.h"

namespace weft {

/// One entry of `specialize: [...]`: a scalar such as "image->width", or an array such as "h[taps]".
struct BoundValue {
  /// How the tuner holds a scalar, or an array's elements.
  enum class Form { Signed, Unsigned, Boolean, Float, Double, Address, Dependent, Bytes };

  /// As the strategy wrote it.
  std::string name;
  Form form = Form::Signed;
  /// Of an array: a pointer to its first element, and how many there are. Empty for a scalar.
  std::string elements;
  std::string count;
  /// Of an array: the array or container itself, and the bytes of each number in it.
  std::string whole;
  unsigned numberSize = 1;
  bool isContainer = false;
  bool isPointer = false;
  /// How many subscripts reach a number, and how many numbers each element holds; 0 if that varies.
  unsigned rank = 1;
  std::uint64_t rowLength = 1;
  /// The pointers that must not be null for it to be read, in order.
  std::vector<std::string> pointers;

  bool isArray() const { return !elements.empty(); }
};

/// What the names mean at the start of `function`.
///
/// Refuses what is volatile or atomic, and an array that the function or
/// one of its callees plainly writes. Whether it is written in other ways is found out when code is
/// generated.
std::vector<BoundValue> resolveBoundValues(Program& program, const Handle& function,
                                           const std::vector<std::string>& names);

/// `text` in parentheses, unless it is a name or a number.
std::string asOperand(const std::string& text);

}  // namespace weft
