#pragma once

#include <map>
#include <string>
#include <vector>

#include "transform/functions/Outline.h"
#include "transform/sites/Substitutes.h"

/// The copies of a site's code that a tuner's versions are. The site itself is not changed.
namespace weft {

struct VersionOptions {
  struct Parameter {
    std::string type;
    std::string name;
  };

  /// Made unique.
  std::string name;
  /// Knobs that a function takes before its other parameters.
  std::vector<Parameter> leading;
  /// For the name of a function that the code calls, the one to call instead. A function that lies between
  /// the code and such a call is copied too.
  std::map<std::string, FunctionChoice> replacements;
};

struct FunctionVersion {
  Handle function;
  /// How the site calls it.
  Callee callee;
};

/// Each throws Error if the code never calls what is to be replaced, or the replacement doesn't fit.
FunctionVersion copyFunctionFor(Program& program, const Handle& site, const Handle& function,
                                const VersionOptions& options);
/// A block, just before `statement`, that holds a copy of it. The statement must stand in a block.
Handle copyStatementFor(Program& program, const Handle& statement, const VersionOptions& options);
/// A function that does what `statement` does.
OutlinedCopy outlineStatementFor(Program& program, const Handle& statement, const VersionOptions& options);

}  // namespace weft
