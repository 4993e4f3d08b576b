#pragma once

#include "program/Program.h"

namespace weft {

/// Renames what `declaration` declares, in all its declarations and uses, in every file. Refuses a name that
/// would hide, or be hidden by, another. All handles survive.
void renameDeclaration(Program& program, const Handle& declaration, const std::string& name);
/// Makes one call, reference or member access name something else.
void renameUse(Program& program, const Node& use, const std::string& name);
/// The edit that puts `text` in place of the name that `node` declares, refers to or calls.
void planRename(EditPlan& plan, const Node& node, const std::string& text);
/// Throws Error unless `name` can be declared.
void checkIdentifier(const std::string& name);

}  // namespace weft
