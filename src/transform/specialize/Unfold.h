#pragma once

#include <map>
#include <string>

#include "program/Program.h"
#include "transform/code/Literals.h"

namespace weft {

/// Writes out the loop nests whose every trip count follows from what some parameters hold on entry, after
/// inlining the callees that have such nests. Other names in `parameters` are ignored.
///
///   for (int i = 0; i < n; i++) sum += a[i];
///
/// becomes, for n = 2,
///
///   { int i = 0; sum += a[i]; i++; sum += a[i]; i++; (void)(i < n); }
///
/// Only the tests go, so every variable keeps its values and the compiler does the folding. A compiler can't
/// be asked to do this: GCC unrolls inner loops first, before it knows their bounds. The gain is that arrays
/// become registers and the loop around the nest is vectorized. Nests that may vectorize as they are, or that
/// are too large, stay. Never refuses.
void unfoldDecidedLoops(Program& program, const Handle& function,
                        const std::map<std::string, WideInt>& parameters);

}  // namespace weft
