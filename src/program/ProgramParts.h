#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "program/HeaderReadings.h"
#include "program/Program.h"
#include "program/Revision.h"

namespace weft {

struct Program::Parts {
  /// A source file and the headers that it includes.
  struct Unit {
    CompileCommand command;
    SourceFile* source;
    std::vector<std::string> headers;
    /// How many plans its files had queued when it last compiled.
    unsigned editsWhenChecked = 0;
  };
  /// What a file needs once it uses an identifier.
  struct OnUse {
    std::string declaration;
    std::unordered_set<const SourceFile*> declaredIn;
  };
  /// A tree that came with another file's parse, and waits until someone asks for it.
  struct EarlyTree {
    std::shared_ptr<const Tree> tree;
    unsigned editCount;
  };
  struct Snapshot {
    struct File {
      SourceFile* file;
      Revision::Saved revision;
      size_t replacements;
    };
    std::vector<File> files;
    std::vector<Unit> units;
    std::vector<std::string> compileFlags;
    std::vector<std::string> linkFlags;
    bool needsRuntime;
    size_t finishSteps;
    std::map<std::string, OnUse> declarationsOnUse;
  };

  /// Refuses a plan for a header that would force one source's reading of a macro on the others.
  void checkSameForAllReaders(const Program& program, const SourceFile& file, const EditPlan& plan);

  HeaderReadings headerReadings;
  /// Before their first trees, readies a source that uses weft/stage.hpp and those of its headers that are
  /// known. Returns whether that changed anything.
  static bool stage(Program& program, SourceFile& source, const std::vector<IncludedFile>& headers);

  /// The files whose quotes were made plain C++.
  std::unordered_set<const SourceFile*> translated;
  std::vector<Snapshot> snapshots;
  std::vector<std::unique_ptr<SourceFile>> owned;
  std::unordered_map<std::string, SourceFile*> byPath;
  std::vector<Unit> units;
  std::unordered_map<const SourceFile*, EarlyTree> earlyTrees;

  std::string action;
  std::function<Location()> locate;
  /// That of the current action, once it has made an edit.
  CauseId currentCause = 0;
  CauseId lastEditCause = 0;
  Mark lastMark = 0;
  bool isTryingOut = false;
  std::unordered_set<std::string> givenNames;
  /// The last number that was put after each wanted name.
  std::unordered_map<std::string, unsigned> nameNumbers;
  std::map<std::string, OnUse> declarationsOnUse;
  std::vector<std::function<void()>> finishSteps;
};

}  // namespace weft
