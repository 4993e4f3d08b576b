#pragma once

#include <string>
#include <vector>

#include "program/Program.h"

namespace weft {

/// Moves the statements from `first` to `last` into a new function, and calls it in their place.
///
///   for (i = 0; i < n; i++) sum += a[i];
///
/// becomes `add_up(a, n, &sum);` and
///
///   static void add_up(const int *a, int n, int *sum_at) {
///     int i;
///     int sum = *sum_at;
///     for (i = 0; i < n; i++) sum += a[i];
///     *sum_at = sum;
///   }
///
/// A `return`, `break`, `continue` or `goto` that leaves the statements comes back as a number, and the
/// caller makes the jump. Refuses statements that are jumped into, use the caller's frame or a type local to
/// the function, or declare an object that must outlive them. Returns the function; handles into the
/// statements are gone.
Handle outline(Program& program, const Node& first, const Node& last, const std::string& name);

/// A function that does what some statements do, and how to call it from where they are.
struct OutlinedCopy {
  Handle function;
  /// Its name, with any template arguments.
  std::string callee;
  /// Those after the leading ones.
  std::vector<std::string> arguments;
};

/// The same, but leaves the statements as they are. Also refuses jumps that leave them, variables that they
/// declare for later statements, and static variables. `leadingParameters` come before its own.
OutlinedCopy outlineCopy(Program& program, const Node& first, const Node& last, const std::string& name,
                         const std::string& leadingParameters = {});

}  // namespace weft
