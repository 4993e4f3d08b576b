#pragma once

#include <map>
#include <optional>

#include "transform/code/Literals.h"

namespace weft {

using KnownValues = std::map<const Symbol*, WideInt>;

/// The value of an integer expression, in its own type, if the known variables decide it and it has no
/// effects. Nothing where C leaves the result undefined.
std::optional<WideInt> evaluate(const Node& expression, const KnownValues& known);

/// The same after the conversion that its parent applies.
std::optional<WideInt> evaluateConverted(const Node& expression, const KnownValues& known);

/// What an assignment, `++` or `--` of a whole-number variable stores, if the known variables decide it.
std::optional<WideInt> evaluateStored(const Node& write, const KnownValues& known);

}  // namespace weft
