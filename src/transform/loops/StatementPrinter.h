#pragma once

#include "transform/loops/Registers.h"

namespace weft {

/// Where in the printed nest something stands.
struct Surroundings {
  /// What is known of the parameters and of the variables of the loops around.
  Set context;
  std::string indentation;
  /// The names that those loops have given their counters.
  std::set<std::string> counters;
  bool isParallel = false;
};

/// Prints statements that stand side by side in `body`, each under its condition and with the derived
/// variables that it uses. The storage that one of them declares is taken out of `undeclared`.
Statements printStatements(Printing& printing, std::span<const PlanNode> leaves, const Surroundings& around,
                           const Registers& registers, const PlanNode& body, std::vector<int>& undeclared);

/// The comments that stood above a loop or a statement.
Statements commentsAbove(Printing& printing, const Node& node);

/// The value of a derived variable, for an initializer or an assignment.
std::string valueText(const Printing& printing, const DerivedValue& binding, const Set& context);

}  // namespace weft
