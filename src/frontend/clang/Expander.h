#pragma once

#include <span>

#include "frontend/clang/FileTokens.h"
#include "frontend/clang/PreprocessorLog.h"
#include "tree/Frontend.h"

namespace weft {

/// Gives `tree` its expanded text, trivia and line marks, from what the preprocessor did in `inclusion`.
/// `others` are the further inclusions of the same file. Returns the tokens of that text.
FileTokens expandMacros(const clang::Preprocessor& preprocessor, const CompileCommand& command,
                        Inclusion& inclusion, std::span<Inclusion* const> others, Tree& tree);

}  // namespace weft
