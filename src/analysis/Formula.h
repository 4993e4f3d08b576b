#pragma once

#include "analysis/Polyhedra.h"

namespace weft {

/// An expression that computes an Affine or tests a Set, in no particular language.
struct Formula {
  enum class Operation {
    Constant,
    Variable,
    Negate,
    Add,
    Subtract,
    Multiply,
    /// Rounds toward zero.
    Divide,
    Remainder,
    FloorDivide,
    Minimum,
    Maximum,
    Select,
    Less,
    LessOrEqual,
    Equal,
    GreaterOrEqual,
    Greater,
    And,
    Or,
  };

  Operation operation = Operation::Constant;
  std::vector<Formula> operands;
  std::int64_t constant = 0;
  std::string variable;
};

/// A formula that is right wherever `context` holds and `value` is defined.
Formula formulaOf(const Affine& value, const Set& context);
Formula formulaOf(const Set& condition, const Set& context);
/// What an arithmetic formula computes; nothing for one with a Select in it.
std::optional<Affine> valueOf(const Formula& formula);

}  // namespace weft
