#pragma once

#include "model/Entry.h"

/// What the families' actions share.
namespace weft::model {

/// The arguments from `index` on, a line each. A join point that is an expression or a variable gets the
/// semicolon that makes it a statement.
std::string statementsFrom(const Call& call, std::size_t index);
/// The join point of the code that argument `index` has become. A detached argument stands for it from now
/// on.
Value inserted(const Call& call, std::size_t index, const Handle& handle, const std::string& code);
/// First or last inside the receiver, which is a scope, record or file.
Value insertInside(const Call& call, Side side, std::size_t index);
/// At every exit of `body`.
Value insertOnLeaving(const Call& call, const JoinPoint& body, std::size_t index);
/// Puts argument 0 in place of the receiver's child in that role.
void replacePart(const Call& call, Role role);
/// Code that is in no file, cut around its name where it has one.
Detached detachedCode(std::string code, const std::string& name = {});

}  // namespace weft::model
