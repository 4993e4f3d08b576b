#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>

#include "tree/Frontend.h"

namespace clang {
class PPCallbacks;
class SourceManager;
}  // namespace clang

namespace llvm::vfs {
class FileSystem;
}

namespace weft {

/// The disk as seen from the request's folder, with its overlays in place under every name that leads to
/// them.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> mountOverlays(const ParseRequest& request);

/// Applies each overlay's line marks as its file is entered. `request` must outlive the result.
std::unique_ptr<clang::PPCallbacks> applyLineMarks(const ParseRequest& request,
                                                   clang::SourceManager& sources);

}  // namespace weft
