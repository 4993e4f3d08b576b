#pragma once

#include <llvm/ADT/SmallVector.h>

#include <string>
#include <string_view>

#include "frontend/clang/PreprocessorLog.h"

namespace weft {

struct Spelling {
  std::string_view text;
  bool dependsOnCompiler = false;
};

/// How to write a token that came out of a macro. What only the user's compiler can say, such as __FILE__ or
/// __GNUC__, keeps its name. The text may lie in `buffer`.
Spelling spell(const clang::Preprocessor& preprocessor, const MacroToken& token,
               llvm::SmallVectorImpl<char>& buffer);

/// Why GCC might not take the token, if it might not.
std::string portabilityHazard(const MacroToken& token);

/// Whether a token that ends in `last` and one that starts with `next` need a space between them.
bool wouldJoin(char last, bool isNumber, char next);

}  // namespace weft
