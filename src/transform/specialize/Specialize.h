#pragma once

#include "transform/specialize/BoundValue.h"

namespace weft {

/// What a site hands the tuner for a bound value. The last two are code.
struct SiteInput {
  std::string name;
  std::string type;
  std::string value;
};
SiteInput inputOf(const BoundValue& value, bool isCpp);

/// Opens the function's body with the marks of weft/jit.h, under the name `mark`.
///
///   WEFT_SPECIALIZED("fir_length")
///   WEFT_CONSTANT(0, weft_int(taps))
///   WEFT_CONTENTS(1, h, taps)
///
/// Returns the input for each mark, in order: one for each value, and one more if some lie behind pointers.
/// The marks of the first `knobs` parameters follow those.
std::vector<SiteInput> markSpecialized(Program& program, const Handle& function, const std::string& mark,
                                       const std::vector<BoundValue>& values, unsigned knobs);

/// A marked function, and the line of the strategy that asked for it.
struct MarkedFunction {
  std::string mark;
  SourceFile* file;
  Location asked;
};

/// Once the text is final, appends to each source the bitcode of the marked functions in it, with the
/// addresses that generated code needs. That step refuses a function whose bitcode might not mean what its
/// source does.
void embedBitcodeAtFinish(Program& program, std::vector<MarkedFunction> functions);

/// Lets the user's compiler take the values as constants, with no runtime. A scalar has one number and an
/// array a list; a value with no numbers is left out. Returns the condition under which the function may be
/// called.
std::string freezeSpecialized(Program& program, const Handle& function, const std::vector<BoundValue>& values,
                              const std::vector<std::vector<double>>& numbers);

}  // namespace weft
