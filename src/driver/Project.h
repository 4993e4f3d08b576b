#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/CompilerArguments.h"
#include "tree/Frontend.h"

namespace weft {

/// One object of the program, and what it is made from.
struct BuildUnit {
  enum class Kind {
    Woven,
    /// Compiled as it is, like assembly.
    Plain,
    /// Already compiled.
    Object,
  };

  Kind kind = Kind::Woven;
  CompileCommand command;
  /// The value of -x, if the file's name doesn't tell its language.
  std::string forcedLanguage;
};

/// What the user asked weft to weave and build.
struct Project {
  /// Empty if none was named.
  std::string strategy;
  std::vector<BuildUnit> units;
  /// The compiler that links, with its own flags.
  std::vector<std::string> linker;
  /// Flags and libraries, in order.
  std::vector<std::string> linkFlags;
  struct {
    /// Empty if none was named.
    std::string mainClass;
    /// The class path that the program runs with.
    std::vector<std::string> libraries;
    /// javac's -d.
    std::string classFolder;
  } java;

  std::vector<CompileCommand> wovenCommands() const;
  bool isJava() const { return !units.empty() && units.front().command.language == Language::Java; }
  /// Throws UsageError if it has one.
  void setStrategy(const std::string& file);
};

/// Reads a strategy, sources, objects and compiler flags, in any order. With a `database`
/// (compile_commands.json or its folder) the sources choose among its entries, all if there are none, and the
/// flags are added to each. Throws UsageError if there is nothing to weave, and Error for a file that is
/// missing.
Project loadProject(const std::vector<std::string>& words, const std::string& database = {});

/// The unit for `source`, one of `call`'s arguments, when `call` runs in `directory`.
BuildUnit unitFor(const CompilerArgument& source, const CompilerCall& call, const std::string& directory);

/// $CC or $CXX, with any arguments in it.
CompilerCall compilerFromEnvironment(Language language);

bool isStrategyFile(const std::string& path);

}  // namespace weft
