#pragma once

#include <clang/Basic/SourceLocation.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tree/Frontend.h"

namespace clang {
class CompilerInstance;
class FrontendAction;
class SourceManager;
}  // namespace clang

namespace weft {

/// One run of Clang over a request's source, with its flags, working folder, overlays and line marks.
struct Compilation {
  /// Follow the user's flags, and are not filtered.
  std::vector<std::string> extraFlags;
  /// May change the compiler's options just before it runs.
  std::function<void(clang::CompilerInstance&)> configure;

  /// Whether the user's files see the version macros of the user's compiler, or else Clang's.
  bool posesAsCompiler = true;

  /// Runs `action`, on a stack that is deep enough, and returns the errors. Neither callback may throw.
  std::vector<ParseMessage> run(const ParseRequest& request, clang::FrontendAction& action) const;
};

/// The absolute path, with links resolved, of a file that a Compilation reads; empty for Clang's own buffers.
std::string resolvedPath(const clang::SourceManager& sources, clang::FileID file);

}  // namespace weft
