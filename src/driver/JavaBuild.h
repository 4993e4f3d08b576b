#pragma once

#include <string>
#include <vector>

#include "driver/Weaving.h"

/// Builds of Java programs. Their stack traces show the user's lines.
namespace weft {

/// Writes a jar or, if `output` is a folder or ends in a slash, class files. A failure leaves it as it was.
void buildJava(const Project& project, const Weaving& weaving, const std::string& output);

/// Writes `jar`, and returns the command that runs it. Throws Error unless it is clear which class starts it.
std::vector<std::string> buildRunnableJava(const Project& project, const Weaving& weaving,
                                           const std::string& jar);

/// Does what the `javac` command `words` would, with the woven sources. Returns the exit status.
int launchJavac(const std::vector<std::string>& words, WeaveSettings settings);

/// The jar that the woven code needs on its class path; empty if it needs none.
std::string javaRuntimeNeededBy(const Program& program);

}  // namespace weft
