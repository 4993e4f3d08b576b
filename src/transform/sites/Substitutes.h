#pragma once

#include <string>
#include <variant>

#include "program/Program.h"

/// Functions that are called in another's place: a tuner's algorithms, and the replacements of a version.
namespace weft {

/// A function as a strategy gives it: by name, qualified or not, or as a join point.
using FunctionChoice = std::variant<std::string, Handle>;

struct Substitute {
  /// Its definition if the program has one. None for a function of a system header.
  Handle function;
  std::string name;
};

/// Parses whatever the strategy has written that may declare the function. Call it before `findSubstitute`.
void refreshFor(Program& program, const FunctionChoice& wanted);

/// The program's functions of that name, each once, those of `near`'s file first.
std::vector<const Node*> functionsNamed(Program& program, const Node& near, const std::string& name);

/// The function that can be called wherever `model`, a function or a use of one, is; among overloads, the one
/// with its signature. Throws Error, with a near name or both signatures, if there is none.
Substitute findSubstitute(Program& program, const Handle& model, const FunctionChoice& wanted);

/// Whether running the substitute may call `function`.
bool mayCall(Program& program, const Substitute& substitute, const Node& function);

struct Callee {
  std::string name;
  /// A method of the same class, which is called on the same object.
  bool isMember = false;
  /// It takes the same template arguments.
  bool isTemplate = false;
};

/// How `user`, a function or code in one, calls `function`. Declares it first if it comes later or from
/// another file, and refuses one that is private to another file. `atFileScope` is for code above `user`.
Callee declareFor(Program& program, const Node& user, const Node& function, bool atFileScope = false);

}  // namespace weft
