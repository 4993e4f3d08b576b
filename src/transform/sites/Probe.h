#pragma once

#include <memory>
#include <string>
#include <vector>

#include "program/Program.h"

namespace weft {

/// What the compiler makes of an expression.
struct Probed {
  /// Why it isn't valid. If any expression has one, nothing is known of the others.
  std::string error;
  std::string help;
  /// The expression in the parse that tried it, which this keeps alive. Null if it took no parse.
  std::shared_ptr<const Node> node;
  std::shared_ptr<const Type> type;
  bool isObject = false;
  /// It names a parameter that is passed by value.
  bool isCopy = false;
  /// It assigns to something.
  bool hasEffects = false;
};

/// Tries expressions at the start of a function's body, or just before a statement or an expression. The
/// program is not changed. Parameters and whole-number arithmetic on them cost no parse, and any others one
/// for all. With `withResult`, the name `result` stands for what the function or call returns.
std::vector<Probed> probe(Program& program, const Handle& place, const std::vector<std::string>& expressions,
                          bool withResult = false);

}  // namespace weft
