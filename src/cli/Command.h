#pragma once

#include <map>
#include <string>
#include <vector>

namespace weft {

struct CommandOption {
  /// "-o" or "--diff".
  std::string name;
  /// What its value is called in the help, such as "DIR"; empty for a switch.
  std::string value;
  std::string help;
  bool repeats = false;
};

/// A command line, sorted by a Command's description.
struct Invocation {
  /// The values of each option that was given; a switch has one that means nothing.
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> operands;
  /// What follows `--`.
  std::vector<std::string> programArguments;

  bool has(const std::string& option) const { return options.contains(option); }
  std::vector<std::string> values(const std::string& option) const;
  /// Empty if the option wasn't given.
  std::string value(const std::string& option) const;
  /// Throws UsageError unless the value is a number above zero.
  double positiveNumber(const std::string& option, double otherwise) const;
};

/// One of weft's commands. To add one, write its file, declare it below and list it in Main.cpp.
struct Command {
  enum class Operands {
    /// Words that don't start with a dash. The command checks their number.
    Plain,
    /// All that isn't the command's own option: sources and compiler flags, with response files expanded.
    CompilerArguments,
    /// A strategy and then a whole command line, where weft's options end.
    Launcher,
  };

  std::string name;
  /// What follows the name, such as "FILE [--html OUT]".
  std::string usage;
  /// One line.
  std::string summary;
  /// Ends the help: an example, or what a user must know.
  std::string details;
  std::vector<CommandOption> options;
  Operands operands = Operands::Plain;
  /// Whether `-- ARGS` may end the line.
  bool takesProgramArguments = false;
  /// Returns the exit status, or throws Error or UsageError.
  int (*run)(const Invocation&) = nullptr;
};

/// Runs the command that `words` name, or prints the help that they ask for. Returns the exit status.
int runCommandLine(const std::vector<Command>& commands, std::vector<std::string> words);

Command autoCommand();
Command weaveCommand();
Command buildCommand();
Command runCommand();
Command ccCommand();
Command queryCommand();
Command explainCommand();
Command referenceCommand();
Command reportCommand();
Command tuneCommand();

}  // namespace weft
