#pragma once

#include "program/Program.h"

/// Changes parts of a declaration. Handles to it survive.
namespace weft {

/// Gives a variable, parameter, field or alias another type, or a function another result, in each of its
/// declarations. Words such as `static` stay, and `int a, b;` is split in two. For a cast, its written type.
void setDeclaredType(Program& program, const Handle& declaration, const Type& type);
/// An empty `value` removes the initializer, and with `dropsConst` also a `const` that needs one.
void setInitializer(Program& program, const Node& variable, const std::string& value,
                    bool dropsConst = false);
/// `storage` is "none", "static", "extern", "register" or "auto".
void setStorageClass(Program& program, const Node& declaration, const std::string& storage);

}  // namespace weft
