#pragma once

#include <clang/Lex/Token.h>

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "text/Range.h"

namespace clang {
class Preprocessor;
}

namespace weft {

/// A token that came out of a macro.
struct MacroToken {
  /// What the token would do if it were written in the file.
  enum class Rescan : std::uint8_t { Stays, Expands, ExpandsBeforeParenthesis };

  clang::Token token;
  Rescan rescan = Rescan::Stays;
  /// Set for a whole _Pragma operator, which counts as one token.
  const std::string* pragma = nullptr;
  /// The macro that it stands for, if only the user's compiler knows its true value: __FILE__, __GNUC__.
  const clang::IdentifierInfo* keptName = nullptr;
};

/// A macro invocation that ends in the file's own text, perhaps within another's argument.
struct MacroInvocation {
  Range written;
  /// How many macro tokens the file had yielded before it.
  std::uint32_t firstToken = 0;
  /// The arguments that the macro itself uses once, and neither quotes nor pastes.
  std::vector<Range> plainArguments;
  /// Like __LINE__, it has no definition.
  bool isBuiltIn = false;
};

/// Says that a macro invoked from `user` quotes, pastes, repeats or drops what was written at `written`.
/// So no argument that holds `written` but not `user` can be kept.
struct Tampering {
  Offset written;
  Offset user;
};

/// Something that forbids expanding in place the invocation that holds `at`.
struct MacroHazard {
  Offset at;
  std::string reason;
};

/// What the preprocessor did in one inclusion of one of the user's files.
struct Inclusion {
  clang::FileID file;
  std::vector<MacroToken> tokens;
  std::vector<MacroInvocation> invocations;
  std::vector<Tampering> tamperings;
  std::vector<MacroHazard> hazards;
  /// From a directive's # to the end of the directive that ends the skipping.
  std::vector<Range> skipped;
};

struct PreprocessorLog {
  /// Of the source and the headers that are not the system's, in the order in which they were entered.
  std::deque<Inclusion> inclusions;
  std::deque<std::string> pragmas;
};

struct LogSettings {
  /// Without this, only the inclusions are listed.
  bool withMacros = true;
  /// The files see Clang's version macros, so they may define others than for the user's compiler.
  bool distrustsCompilerTests = false;
};

/// Notes in `log` what the preprocessor does. Returns the function that must
/// be shown each token that the parser gets.
std::function<void(const clang::Token&)> keepLog(clang::Preprocessor& preprocessor, PreprocessorLog& log,
                                                 LogSettings settings);

}  // namespace weft
