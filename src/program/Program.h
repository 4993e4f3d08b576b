#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/Diagnostic.h"
#include "program/Handle.h"
#include "program/SourceFile.h"
#include "text/EditPlan.h"
#include "tree/Frontend.h"

namespace weft {

struct EditRejected;

/// Who made an edit.
struct Cause {
  /// The strategy's line.
  Location location;
  /// Such as "insert" or "tile".
  std::string action;
};

/// Edits that are printed once, when someone needs the text: a nest plan that several recipes change in turn.
class DeferredEdit {
public:
  virtual ~DeferredEdit() = default;
  /// May use the nodes of the tree that was current when it was deferred.
  virtual EditPlan print() = 0;
};

/// The program being woven: its files, their queued edits, and handles that outlive both.
///
/// Edits are queued against a file's current tree, which stays as it is until the file is parsed again. Only
/// `freshTree`, `freshNode`, and any use of a handle to new or rewritten text do that. It ends the life of
/// the file's nodes, symbols and types, so ask for what must be fresh first, and hold Handles across such
/// calls.
class Program {
public:
  /// Parses the sources, several at a time. Throws Error naming the first that doesn't compile.
  Program(std::vector<CompileCommand> commands, std::shared_ptr<Frontend> frontend);
  ~Program();

  // Files

  /// The sources in order, each followed by those of the project's headers that it is the first to include.
  const std::vector<SourceFile*>& files() const { return files_; }
  SourceFile& fileOf(const Node& node) const;
  SourceFile& fileOf(const Tree& tree) const;
  /// A new source or header, by its extension. A relative path starts at the first source's folder.
  SourceFile& addFile(const std::string& path, std::string_view text);
  /// What the front end needs to read `file`'s translation unit as it is now. Valid until the next edit.
  ParseRequest currentUnit(SourceFile& file);
  Frontend& frontend() const { return *frontend_; }

  // Reading

  /// The latest tree, which doesn't show queued edits.
  const Tree& tree(SourceFile& file);
  /// Parses again if anything is queued. Throws Error, at the strategy's line, if new code doesn't compile.
  const Tree& freshTree(SourceFile& file);

  Handle handleOf(const Node& node);
  /// A handle to text that is no node, such as a comment. Marked text with no node in it becomes one too.
  Handle handleOf(const Tree& tree, Range range);
  /// Where the node or text is in the latest tree. Throws as `node` does.
  Range rangeOf(const Handle& handle);
  /// A handle to text yet to be written with `Snippet::marked(handle.state().mark, ...)`.
  Handle reserveHandle(SourceFile& file);
  /// The node in the latest tree. Throws Error, naming the action that removed it, if it is gone.
  const Node& node(const Handle& handle);
  /// The same, but parses again first if queued edits lie inside the node.
  const Node& freshNode(const Handle& handle);
  /// The same as `node`, but first prints any deferred edit that it lies in or holds.
  const Node& nodeToEdit(const Handle& handle);
  bool isGone(const Handle& handle);

  /// Whether queued or deferred edits lie inside `range`. Text inserted beside it doesn't count.
  bool isEdited(const Tree& tree, Range range) const;
  /// Whether queued edits inside `range` replace anything, or write text that `matters`. Lets a question that
  /// the new text can't affect go without a parse.
  bool isEdited(const Tree& tree, Range range, const std::function<bool(std::string_view)>& matters) const;
  /// Whether queued edits inside `range` write text that `matters`, whatever they remove.
  bool writes(const Tree& tree, Range range, const std::function<bool(std::string_view)>& matters) const;
  /// Whether they write or remove text that `matters`, or rearrange anything.
  bool touches(const Tree& tree, Range range, const std::function<bool(std::string_view)>& matters) const;
  /// The text as the user wrote it, with queued edits inside it. Part of a macro's body reads as it expands.
  std::string textOf(const Tree& tree, Range range);
  std::string textOf(const Node& node) { return textOf(*node.tree, node.range); }
  /// The same for use in an edit, with `changes` made to the copy alone. Refuses as `apply` does.
  Snippet copyOf(const Tree& tree, Range range, const EditPlan& changes = {});
  /// The place in the user's file; for new text, where it was inserted.
  Location locationOf(const Tree& tree, Range range) const;
  Location locationOf(const Node& node) const { return locationOf(*node.tree, node.range); }
  Origin originOf(const Node& node) const;
  /// The white space that starts the line on which `offset` is written.
  std::string indentationAt(const Tree& tree, Offset offset) const;
  /// `wanted`, or that with a number, so that it is no identifier or macro of the program nor given before.
  std::string freshName(const std::string& wanted);

  // Editing

  /// Says who makes the edits from here on. `locate` is called only if one is made.
  void setCause(std::string action, std::function<Location()> locate);
  const Cause& cause(CauseId id) const { return causes_.at(id - 1); }
  /// Queues all of the plan or, throwing, none. An edit inside a macro's body expands that one invocation;
  /// where that would not be exact, it is a Refusal. Each "\n" of new text becomes the file's own line end.
  void apply(const Tree& tree, const EditPlan& plan);
  /// The same for several files: if one's plan is refused, none is queued.
  void applyAll(const std::vector<std::pair<const Tree*, EditPlan>>& plans);
  /// Runs `action` to see whether it throws: its plans are checked and dropped, and it gets no name for good.
  void tryOut(const std::function<void()>& action);
  bool isTryingOut() const;
  /// From now on, the first edit that writes `identifier` in a file also puts `declaration`, hidden, at its
  /// top.
  void declareOnUse(const std::string& identifier, std::string declaration);
  /// Holds back the edits to `range` until its text is read, edited by others, or parsed.
  void defer(const Tree& tree, Range range, std::shared_ptr<DeferredEdit> edit);
  /// The deferred edit whose range holds `handle`'s node, or whose `marks` hold its mark; null if none.
  std::shared_ptr<DeferredEdit> deferredAt(const Handle& handle);
  /// Says that the deferred `edit` will write the text of a reserved handle.
  void promise(const Handle& reserved, const DeferredEdit& edit);
  /// Runs `read` as if the file had no deferred edits, so that their successor can be drafted. It must not
  /// parse.
  void withoutDeferred(SourceFile& file, const std::function<void()>& read);

  /// Remembers the program as it is, which takes a parse of the edited files.
  void save();
  /// Undoes everything since the last `save`, and forgets that. Throws Error if there was none.
  void restore();

  // The result

  /// Flags that the woven program needs. Compile flags also apply to later parses.
  void requireCompileFlag(const std::string& flag);
  void requireLinkFlag(const std::string& flag);
  /// The woven program includes <weft/...> headers and links libweft.
  void requireRuntime();
  const std::vector<std::string>& compileFlags() const { return compileFlags_; }
  const std::vector<std::string>& linkFlags() const { return linkFlags_; }
  bool needsRuntime() const { return needsRuntime_; }

  /// Runs `step` when the strategy has ended: for work that must see the final text, such as bitcode.
  void atFinish(std::function<void()> step);
  /// Says that a step has just compiled this source's unit, so that `finish` need not check it again.
  void noteCompiled(const SourceFile& source);
  /// Runs those steps and checks that what changed compiles.
  void finish();

private:
  struct Parts;

  SourceFile& addToFiles(SourceFile::Identity identity, std::string bytes);
  static void adoptFirstTree(SourceFile& file, std::shared_ptr<const Tree> tree);
  void addHeaders(const CompileCommand& command, const ParseResult& result);
  ParseRequest requestFor(CompileCommand command);
  unsigned editsInUnit(size_t unit) const;
  void parseAgain(SourceFile& file);

  std::optional<CauseId> removerOf(const Handle& handle);
  CauseId currentCause();
  void check(const Tree& tree, const EditPlan& plan) const;
  void queue(SourceFile& file, const EditPlan& plan, CauseId cause);
  Refusal refusalOf(const Tree& tree, const EditRejected& rejected) const;
  void printDeferred(SourceFile& file, std::optional<Range> touching);

  std::shared_ptr<Frontend> frontend_;
  std::vector<SourceFile*> files_;
  std::vector<Cause> causes_;
  std::vector<std::string> compileFlags_;
  std::vector<std::string> linkFlags_;
  bool needsRuntime_ = false;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weft
