#pragma once

#include "transform/loops/NumberType.h"
#include "transform/loops/Printing.h"

namespace weft {

/// An expression for several iterations at once: a GNU vector, or one number for all of them.
struct LaneValue {
  Spelled spelled;
  NumberType type;
  bool isVector = false;
};

/// Writes C's arithmetic on vectors so that each lane gets the bits that the scalar code would.
class Lanes {
public:
  /// With `isTrial`, no name is taken from `printing`.
  Lanes(Printing& printing, int count, bool isTrial) : count(count), printing_(printing), isTrial_(isTrial) {}

  std::string typeName(const NumberType& type, bool isVector = true) const;
  /// A vector of what `lane` gives for each lane.
  LaneValue gathered(const NumberType& type, const std::function<std::string(int)>& lane);
  /// The same value in a variable, unless it is in one already.
  LaneValue named(const LaneValue& value);
  /// The same for a value that never changes, so that one variable serves all of its uses.
  LaneValue shared(const LaneValue& value, const std::string& stem);
  LaneValue broadcast(const LaneValue& value);
  LaneValue converted(const LaneValue& value, const NumberType& type);
  LaneValue unary(std::string_view symbol, const LaneValue& operand) const;
  /// Both are converted to `type`. With `wraps`, signed integers don't overflow.
  LaneValue binary(const LaneValue& left, std::string_view symbol, const LaneValue& right,
                   const NumberType& type, bool wraps);
  /// A truth: a scalar 0 or 1, or a vector of 0 and -1.
  LaneValue compared(const LaneValue& left, std::string_view symbol, const LaneValue& right);
  LaneValue chosen(const LaneValue& truth, const LaneValue& first, const LaneValue& second);
  /// A truth as the int that C makes of it.
  LaneValue counted(const LaneValue& truth);

  const int count;
  /// The declarations of the variables made so far, and the statements that the caller has put between them.
  Statements code;

private:
  LaneValue declared(const NumberType& type, bool isVector, const std::string& value,
                     const std::string& stem = "lanes");
  LaneValue quotient(const LaneValue& left, const LaneValue& right);

  Printing& printing_;
  bool isTrial_;
  std::map<std::string, LaneValue> shared_;
};

}  // namespace weft
