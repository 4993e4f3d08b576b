#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tree/Tree.h"

namespace weft {

/// How one source file is compiled.
struct CompileCommand {
  /// As the user named it; relative to `directory` unless absolute.
  std::string file;
  std::string directory;
  /// The user's flags, without the compiler, the file, -c and -o. Some may be known to GCC alone.
  std::vector<std::string> flags;
  Language language = Language::C;
  /// The program that will compile it, after any launchers. The front end takes the `#if` branches that it
  /// will.
  std::vector<std::string> compiler;
};

/// The woven text of a file, which the front end reads in place of what is on disk, if anything is.
struct FileOverlay {
  /// Absolute, with links resolved.
  std::string path;
  std::string_view text;
  /// Keeps __LINE__ what it will be in the build, as if #line directives stood there.
  std::vector<LineMark> lineMarks;
};

struct ParseRequest {
  CompileCommand command;
  std::vector<FileOverlay> overlays;
  /// Asked once for the source file and for each header that is not the system's, by absolute path with links
  /// resolved: should it get a tree? Left empty, the parse only checks for errors.
  std::function<bool(const std::string& path)> wantsTree;
};

/// A place in the text that was parsed.
struct ParseMessage {
  /// Absolute, with links resolved; empty for a fault in the flags.
  std::string path;
  Offset offset = 0;
  std::string text;
  bool isNote = false;
};

struct IncludedFile {
  std::string path;
  /// As the compiler names it, and so as __FILE__ reads.
  std::string name;
};

struct ParseResult {
  /// None if there are errors.
  std::vector<std::shared_ptr<const Tree>> trees;
  /// The headers read that are not the system's, in order.
  std::vector<IncludedFile> headers;
  /// Each error is followed by its notes.
  std::vector<ParseMessage> errors;
};

struct BitcodeRequest;
struct BitcodeResult;

/// Asks a language's real compiler. Several threads may call it at once.
class Frontend {
public:
  virtual ~Frontend() = default;
  virtual ParseResult parse(const ParseRequest& request) = 0;
  /// The same for several units, which have the same overlays: side by side, or in one run of the compiler.
  virtual std::vector<ParseResult> parseAll(const std::vector<ParseRequest>& requests);
  /// See tree/Bitcode.h.
  virtual BitcodeResult emitBitcode(const BitcodeRequest& request);
};

}  // namespace weft
