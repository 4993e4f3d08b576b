#pragma once

#include "program/Program.h"

/// Sends a call through something new, which is declared above the caller unless the file has it already.
/// Both refuse calls of methods, through pointers, and in templates that don't yet know the callee.
/// The call's handle survives.
namespace weft {

/// `f(a)` becomes `name(a)`, with `static int name(int x) { return f(x); }`.
void wrapCall(Program& program, const Node& call, const std::string& name);

/// `f(a)` becomes `name(a)`, with `static int (*name)(int) = f;`. Returns the variable if it is new.
Handle callThroughVariable(Program& program, const Node& call, const std::string& name);

}  // namespace weft
