#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tree/Tree.h"

/// Command lines of GCC and Clang. Only what weft acts on is told apart; any other flag is passed on as it
/// is.
namespace weft {

enum class ArgumentRole {
  /// C or C++ that can be woven.
  Source,
  /// Assembly, a header to precompile, standard input, another language.
  OtherSource,
  /// An object, a library or any other file.
  LinkInput,
  /// For compiling and linking alike, such as -O2 or -pthread.
  Flag,
  CompileFlag,
  LinkFlag,
  /// -MD and its family.
  DependencyFlag,
  /// Stops before linking, such as -c.
  Stage,
  Output,
};

struct CompilerArgument {
  ArgumentRole role = ArgumentRole::Flag;
  /// The flag and its separate value, if it has one.
  std::vector<std::string> words;
  /// For a source: what -x said, if anything.
  std::string forcedLanguage;
  /// For a Source.
  Language language = Language::C;

  const std::string& word() const { return words.front(); }
  /// The value if this is `flag`, whether joined to it or separate.
  std::optional<std::string> valueOf(std::string_view flag) const;
};

class CompilerArguments {
public:
  /// `words` don't start with the compiler. One such as g++ reads .c files as C++: `isCppCompiler`.
  explicit CompilerArguments(const std::vector<std::string>& words, bool isCppCompiler = false);

  const std::vector<CompilerArgument>& all() const { return arguments_; }
  std::vector<std::string> wordsOf(std::initializer_list<ArgumentRole> roles) const;
  bool has(std::string_view flag) const;
  std::vector<std::string> valuesOf(std::string_view flag) const;
  /// The flags for compiling a source in `language`, which leave out another language's -std.
  std::vector<std::string> compileFlags(std::optional<Language> language) const;

private:
  std::vector<CompilerArgument> arguments_;
};

/// A compiler's command line: the words that start it, such as `ccache gcc`, and its arguments.
struct CompilerCall {
  explicit CompilerCall(const std::vector<std::string>& words, const std::string& directory = {});

  std::vector<std::string> compiler;
  CompilerArguments arguments;
};

bool takesSeparateValue(std::string_view flag);
/// False for a word with two dashes that neither compiler knows, which was then meant for weft.
bool isCompilerFlag(std::string_view flag);

/// Replaces each `@FILE` by the words in it. As in GCC, one that doesn't exist stays a word.
std::vector<std::string> expandResponseFiles(const std::vector<std::string>& words,
                                             const std::string& directory = {});

/// Splits a command as a shell does, but expands nothing.
std::vector<std::string> splitCommand(std::string_view command);

inline void append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace weft
