#pragma once

#include "program/Program.h"
#include "transform/code/Code.h"

/// Adds declarations. All handles survive.
namespace weft {

/// After the includes that open the file, unless it is among them.
void addInclude(Program& program, SourceFile& file, const std::string& name, bool isAngled);
/// As early in the file as the names that it uses allow.
Handle addGlobal(Program& program, SourceFile& file, const Code& declaration);
/// The same for one variable of the whole program: one source defines it, and the other files that it is
/// added to declare it `extern`. The linker merges a weak one with those of other weaves.
Handle addSharedGlobal(Program& program, SourceFile& file, const std::string& name, const Type& type,
                       const std::string& value, bool isWeak);
/// Last in a record, but before a flexible array.
Handle addMember(Program& program, const Node& record, const Code& declaration);
/// Last in each declaration of `function`; a default value goes in the first alone. Unless `argument` is
/// empty, every call passes it.
void addParameter(Program& program, const Handle& function, const std::string& parameter,
                  const std::string& argument = {});
/// Replaces the parameters in each declaration of `function`.
void setParameters(Program& program, const Node& function, const std::vector<std::string>& parameters);
void addArgument(Program& program, const Node& call, const std::string& argument);

}  // namespace weft
