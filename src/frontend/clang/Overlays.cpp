#include "frontend/clang/Overlays.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/SourceManagerInternals.h>
#include <clang/Lex/PPCallbacks.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>
#include <map>

#include "frontend/clang/Compilation.h"

namespace weft {
namespace {

namespace vfs = llvm::vfs;

/// Works for a file that doesn't exist, too.
std::string resolveLinks(const vfs::FileSystem& files, const llvm::Twine& name) {
  llvm::SmallString<256> path;
  name.toVector(path);
  if (files.makeAbsolute(path)) return name.str();
  std::error_code failure;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(path.c_str(), failure);
  return failure ? path.c_str() : resolved.string();
}

class OverlaidDisk : public vfs::ProxyFileSystem {
public:
  explicit OverlaidDisk(const ParseRequest& request) : ProxyFileSystem(vfs::createPhysicalFileSystem()) {
    // If the folder is missing, so is the source, which is then reported.
    if (!request.command.directory.empty())
      std::ignore = getUnderlyingFS().setCurrentWorkingDirectory(request.command.directory);
    for (const FileOverlay& overlay : request.overlays) {
      if (const auto onDisk = getUnderlyingFS().status(overlay.path)) {
        replaced_[onDisk->getUniqueID()] = &overlay;
      } else {
        load(overlay);
        hasNewFiles_ = true;
      }
    }
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& name) override {
    const std::string path = pathInMemory(name);
    if (path.empty()) return ProxyFileSystem::status(name);
    return vfs::Status::copyWithNewName(*memory_.status(path), name);
  }

  bool exists(const llvm::Twine& name) override { return static_cast<bool>(status(name)); }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& name) override {
    const std::string path = pathInMemory(name);
    if (path.empty()) return ProxyFileSystem::openFileForRead(name);
    return vfs::File::getWithPath(memory_.openFileForRead(path), name);
  }

private:
  /// Clang needs a copy that ends in a zero, so a file on disk gets one only if this source reads it.
  const std::string& load(const FileOverlay& overlay) {
    if (!memory_.exists(overlay.path))
      memory_.addFile(overlay.path, 0, llvm::MemoryBuffer::getMemBufferCopy(overlay.text, overlay.path));
    return overlay.path;
  }

  /// Empty if the disk has the answer.
  std::string pathInMemory(const llvm::Twine& name) {
    if (replaced_.empty() && !hasNewFiles_) return {};
    if (const auto onDisk = getUnderlyingFS().status(name)) {
      const auto found = replaced_.find(onDisk->getUniqueID());
      return found == replaced_.end() ? std::string() : load(*found->second);
    }
    if (!hasNewFiles_) return {};
    const std::string path = resolveLinks(*this, name);
    return memory_.exists(path) ? path : std::string();
  }

  vfs::InMemoryFileSystem memory_;
  std::map<llvm::sys::fs::UniqueID, const FileOverlay*> replaced_;
  bool hasNewFiles_ = false;
};

class LineMarker : public clang::PPCallbacks {
public:
  LineMarker(const ParseRequest& request, clang::SourceManager& sources)
      : overlays_(request.overlays), sources_(sources) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID,
                        clang::SourceLocation) override {
    if (reason != LexedFileChangeReason::EnterFile || overlays_.empty() || clang::SrcMgr::isSystem(kind))
      return;
    const auto overlay = std::ranges::find(overlays_, resolvedPath(sources_, file), &FileOverlay::path);
    if (overlay == overlays_.end()) return;
    for (const LineMark& mark : overlay->lineMarks) {
      const int name = mark.file.empty() ? -1 : static_cast<int>(sources_.getLineTableFilenameID(mark.file));
      // A note numbers the line after the one that it stands on.
      sources_.AddLineNote(sources_.getComposedLoc(file, mark.offset), mark.line + 1, name, false, false,
                           kind);
      marked_.insert(file);
    }
  }

  /// The note of a file's own #line lands behind the marks, and must move to its place among them.
  void FileChanged(clang::SourceLocation at, FileChangeReason, clang::SrcMgr::CharacteristicKind,
                   clang::FileID) override {
    if (marked_.empty() || !marked_.contains(sources_.getFileID(at))) return;
    for (auto& [file, notes] : sources_.getLineTable()) {
      if (!marked_.contains(file)) continue;
      const auto last = notes.end() - 1;
      std::rotate(std::upper_bound(notes.begin(), last, last->FileOffset), last, notes.end());
    }
  }

private:
  const std::vector<FileOverlay>& overlays_;
  clang::SourceManager& sources_;
  llvm::DenseSet<clang::FileID> marked_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> mountOverlays(const ParseRequest& request) {
  return llvm::makeIntrusiveRefCnt<OverlaidDisk>(request);
}

std::unique_ptr<clang::PPCallbacks> applyLineMarks(const ParseRequest& request,
                                                   clang::SourceManager& sources) {
  return std::make_unique<LineMarker>(request, sources);
}

std::string resolvedPath(const clang::SourceManager& sources, clang::FileID file) {
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  return entry ? resolveLinks(sources.getFileManager().getVirtualFileSystem(), entry->getName())
               : std::string();
}

}  // namespace weft
