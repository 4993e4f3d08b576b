#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "tree/Frontend.h"

namespace clang {
class PPCallbacks;
class Preprocessor;
}  // namespace clang

namespace weft {

/// Which compiler will build the program.
struct CompilerIdentity {
  /// Its predefined macros whose values are numbers. None if it is not known.
  std::map<std::string, std::string> macros;

  bool isClang() const { return macros.contains("__clang__"); }
  bool isGcc() const { return macros.contains("__GNUC__") && !isClang(); }
};

/// Runs the command's compiler to ask, once in a process.
const CompilerIdentity& identifyCompiler(const CompileCommand& command);

/// Whether the text may test which compiler reads it.
bool asksForCompiler(std::string_view text);

/// Makes the preprocessor count __LINE__ as the user's compiler does and, if `withItsMacros`, take that
/// compiler's branches in the user's files. The system's headers still see Clang, as they must to be parsed.
/// The compiler is run only for a source that could tell the difference. `command` must outlive the result.
std::unique_ptr<clang::PPCallbacks> poseAsCompiler(clang::Preprocessor& preprocessor,
                                                   const CompileCommand& command, bool withItsMacros);

}  // namespace weft
