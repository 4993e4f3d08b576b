#pragma once

#include "transform/loops/StatementPrinter.h"

namespace weft {

/// Prints `loop` as a kernel, if it is one: ordinary loops around loops over lanes, one inside the other,
/// around statements that have a form on vectors and run for every lane.
///
///   for (k) for (i: 2 lanes) for (j: 4 lanes) c[i][j] += a[i][k] * b[k][j];
///
/// becomes
///
///   weft_f64x4 c_0 = *(const weft_f64x4 *)&c[i][j], c_1 = *(const weft_f64x4 *)&c[i + 1][j];
///   for (k) {
///     c_0 = c_0 + a[i][k] * *(const weft_f64x4 *)&b[k][j];
///     c_1 = c_1 + a[i + 1][k] * *(const weft_f64x4 *)&b[k][j];
///   }
///   *(weft_f64x4 *)&c[i][j] = c_0; ...
std::optional<Statements> printKernel(Printing& printing, const PlanNode& loop, const Surroundings& around);

}  // namespace weft
