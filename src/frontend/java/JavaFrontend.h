#pragma once

#include <map>
#include <mutex>

#include "frontend/java/Jvm.h"
#include "tree/Frontend.h"

namespace weft {

/// Asks for the whole program's classes.
struct JavaCompilation {
  struct WovenFile {
    std::string path;
    std::string text;
    /// The user's line for each of its own, which stack traces will show; empty if they are the same.
    std::vector<unsigned> lines;
  };

  std::vector<WovenFile> files;
  /// An empty one. It also gets weft's runtime, if the classes use that.
  std::string classFolder;
  /// Where to pack them, if anywhere.
  std::string jar;
  /// Empty for the only one that has a main method.
  std::string mainClass;
  /// What the jar's manifest adds to the class path.
  std::vector<std::string> libraries;
};

struct JavaClasses {
  std::vector<ParseMessage> errors;
  /// The one that the jar starts; empty if none.
  std::string mainClass;
  std::vector<std::string> classesWithMain;
};

/// javac, for one program. Each parse sees all of its sources, and reads those that it needs.
class JavaFrontend : public Frontend {
public:
  /// The commands have the same flags. Throws Error if there is no JDK.
  explicit JavaFrontend(const std::vector<CompileCommand>& commands);

  ParseResult parse(const ParseRequest& request) override;
  /// Every error comes with the first result.
  std::vector<ParseResult> parseAll(const std::vector<ParseRequest>& requests) override;
  JavaClasses compile(const JavaCompilation& compilation);

private:
  java::MessageWriter startRequest(const char* verb, const std::vector<FileOverlay>& overlays);
  ParseResult check(const std::vector<FileOverlay>& overlays, const std::vector<std::string>& checked,
                    const std::vector<std::string>& wanted);

  std::mutex asking_;
  java::Jvm jvm_;
  std::vector<std::string> flags_;
  /// The user's files, in order, with their text.
  std::vector<std::pair<std::string, std::string>> originals_;
  /// The text that the JVM has for each path.
  std::map<std::string, std::string> sent_;
};

}  // namespace weft
