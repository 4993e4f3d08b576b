#pragma once

#include "transform/code/Stretch.h"
#include "transform/sites/Site.h"
#include "transform/sites/Versions.h"

/// What differs in Java, for the other files of this folder and for marks.
namespace weft::java {

/// Where a call stands.
enum class CallContext : std::uint8_t {
  /// It is all of a statement, for which a block may stand.
  Statement,
  /// A lambda's body or a clause of a `for`, where only some expressions may stand.
  Alone,
  Operand,
};
CallContext contextOf(const Node& call);

/// Adds what only Java has to the facts of a site, or refuses it.
void completeSite(Program& program, Site& site);

/// Code that holds the expressions, each after its label and in parentheses, at `place`.
EditPlan planProbes(const Node& place, const std::vector<std::pair<std::string, std::string>>& labelled);
/// An expression of that type; empty for void.
std::string standInFor(const Type* type);

/// The member of a top-level class that `node` is or lies in.
Range outermostMemberAround(const Program& program, const Node& node);
/// How a method of the same class as `method` is called from anywhere.
Callee calleeBeside(const Symbol& method, const std::string& name);
/// `name` without its class, if `user` is in that class.
std::string shortened(const std::string& name, const Node& user);

/// A private method that does what the statement does. It may return one local, which `callee` then assigns.
OutlinedCopy outlineCopy(Program& program, const Node& statement, const std::string& name,
                         const std::string& leadingParameters);

/// Runs `code.opened` before the stretch, and `code.end` however it is left. That may run twice.
void guardStretch(Program& program, const Node& first, const Node& last, const StretchCode& code);

}  // namespace weft::java
