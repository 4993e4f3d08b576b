#pragma once

#include <string>
#include <vector>

#include "driver/Project.h"
#include "driver/Weaving.h"

namespace weft {

/// Compiles the woven units, several at a time, and links them into `output`, which a failure leaves as it
/// was. The compiler's messages go to standard error. Throws Error. The objects are copied to the folder
/// `keptObjects`, if one is named.
void buildProgram(const Project& project, const Weaving& weaving, const std::string& output,
                  const std::string& keptObjects = {});
std::string keptObjectPath(const std::string& folder, size_t unit);

/// Throws unless a program can have this name.
void requireProgramName(const std::string& output);

/// Builds the program as it is woven so far, and leaves it so. Prints nothing: the compiler's messages are
/// the help of the Error that it throws.
void buildTrial(Project project, Program& program, const script::TrialBuild& trial);

/// Builds the program in `folder`, and returns the command that starts it.
std::vector<std::string> buildRunnable(const Project& project, const Weaving& weaving,
                                       const std::string& folder);

}  // namespace weft
