#pragma once

#include <optional>
#include <string>
#include <vector>

#include "program/Program.h"

namespace weft {

/// What the code that chooses among a site's candidates must know of it.
struct Site {
  /// What the site passes on to a candidate.
  struct Argument {
    std::string text;
    /// The same where it may be needed a second time; empty if it can't be.
    std::string kept;
  };

  /// A function's definition, a call or a statement.
  const Node* node = nullptr;
  std::string name;
  bool isRecursive = false;
  bool isVoid = true;
  bool isRvalueReference = false;
  /// It can run twice with the same arguments.
  bool isRepeatable = true;
  /// Empty where it has no plain spelling.
  std::string resultType;
  std::vector<Argument> arguments;
  /// What stands before a method's name in a call of it.
  std::string object;
  std::string templateArguments;
  /// Of a call whose value a statement expression would copy: the type that a lambda around it returns.
  std::string lambdaResult;
  /// The function that versions are copies of.
  const Node* definition = nullptr;
  /// Of a statement: the locals that it changes, and whose old or new value matters.
  std::vector<std::string> carried;
  /// Of those, in Java: the ones that may have no value before it.
  std::vector<std::string> unset;
  const Node* exit = nullptr;
};

/// A prototype or a function's body stands for the function's definition; nothing if the program has none.
/// Gives names to parameters that have none. Refuses code that can't be entered and left in one place.
/// `isOnlyMeasured` says that it will get no candidates.
std::optional<Site> examineSite(Program& program, const Node& node, bool isOnlyMeasured);

}  // namespace weft
