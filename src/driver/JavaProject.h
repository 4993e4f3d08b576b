#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/Project.h"

/// Command lines of javac.
namespace weft {

/// Whether the words name a Java source, or a folder that has one.
bool namesJavaSources(const std::vector<std::string>& words);

/// Reads a strategy, Java sources, folders of them and javac's flags, in any order. Throws UsageError if
/// there are sources of another language too.
Project loadJavaProject(const std::vector<std::string>& words);

/// Whether it is a flag of javac's, or --main-class, and has its value in the next word.
bool javaFlagTakesValue(std::string_view flag);
/// Whether a word with two dashes is one of those flags, or --enable-preview.
bool isLongJavaFlag(std::string_view flag);

}  // namespace weft
