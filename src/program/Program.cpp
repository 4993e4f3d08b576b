#include "program/Program.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/Encoding.h"
#include "base/Installation.h"
#include "program/ProgramParts.h"

namespace weft {
namespace {

void addOnce(std::vector<std::string>& flags, const std::string& flag) {
  if (std::ranges::find(flags, flag) == flags.end()) flags.push_back(flag);
}

bool writesText(const EditPlan& plan, const std::string& text) {
  return std::ranges::any_of(plan.edits(), [&](const Edit& edit) {
    return (edit.before + edit.replacement.value_or("") + edit.after).flatText().find(text) !=
           std::string::npos;
  });
}

}  // namespace

SourceFile& Program::fileOf(const Node& node) const { return fileOf(*node.tree); }

SourceFile& Program::fileOf(const Tree& tree) const {
  const auto known = parts_->byPath.find(tree.path);
  if (known == parts_->byPath.end()) throw Error("this file is no longer in the program");
  SourceFile& file = *known->second;
  if (file.revision_->tree() != &tree)
    throw std::logic_error("a tree was used after its file was parsed again");
  return file;
}

const Tree& Program::tree(SourceFile& file) {
  if (!file.revision_->tree()) parseAgain(file);
  return *file.revision_->tree();
}

const Tree& Program::freshTree(SourceFile& file) {
  if (file.revision_->hasEdits()) parseAgain(file);
  return tree(file);
}

Handle Program::handleOf(const Node& node) {
  SourceFile& file = fileOf(node);
  const Handle handle(Handle::stateOf(file, node));
  file.revision_->track(handle);
  return handle;
}

Handle Program::handleOf(const Tree& tree, Range range) {
  const Handle handle({.file = &fileOf(tree), .range = range, .kind = Kind::Empty, .isText = true});
  handle.file().revision_->track(handle);
  return handle;
}

Handle Program::reserveHandle(SourceFile& file) {
  const Handle handle({.file = &file, .mark = ++parts_->lastMark});
  file.revision_->track(handle);
  return handle;
}

std::optional<CauseId> Program::removerOf(const Handle& handle) {
  const Handle::State& state = handle.state();
  if (state.mark) parseAgain(handle.file());
  if (state.removedBy || state.kind == Kind::File || !handle.file().revision_->hasEdits())
    return state.removedBy;
  const EditQueue::Fate fate = handle.file().revision_->queue().fateOf(state.range);
  if (fate.kind == EditQueue::Fate::Kind::Removed) return fate.cause;
  // The node lives on in text that has yet to be read.
  if (fate.kind == EditQueue::Fate::Kind::Rewritten && fate.replaced != state.range)
    parseAgain(handle.file());
  return state.removedBy;
}

bool Program::isGone(const Handle& handle) { return removerOf(handle).has_value(); }

const Node& Program::node(const Handle& handle) {
  rangeOf(handle);
  if (handle.state().isText) throw Error("this join point is only comments or directives");
  return *handle.state().node;
}

Range Program::rangeOf(const Handle& handle) {
  const std::optional<CauseId> remover = removerOf(handle);
  if (!remover) return handle.state().range;
  Diagnostic gone{.message = "this join point is no longer in the program",
                  .help = "select it again, or use what the action returned"};
  if (*remover)
    gone.notes.push_back({cause(*remover).location, fmt::format("'{}' removed it", cause(*remover).action)});
  throw Error(std::move(gone));
}

const Node& Program::freshNode(const Handle& handle) {
  const Node& known = node(handle);
  if (isEdited(*known.tree, known.range)) parseAgain(handle.file());
  return node(handle);
}

const Node& Program::nodeToEdit(const Handle& handle) {
  printDeferred(handle.file(), node(handle).range);
  return node(handle);
}

bool Program::isEdited(const Tree& tree, Range range) const {
  return isEdited(tree, range, [](std::string_view) { return true; });
}

bool Program::isEdited(const Tree& tree, Range range,
                       const std::function<bool(std::string_view)>& matters) const {
  const Revision& revision = *fileOf(tree).revision_;
  if (!revision.hasEdits()) return false;
  if (std::ranges::any_of(revision.deferred,
                          [&](const auto& deferred) { return deferred.range.overlaps(range); }))
    return true;
  return revision.queue().anyInside(range, [&](const QueuedEdit& edit) {
    return edit.replacement || !edit.moves.empty() || matters((edit.before + " " + edit.after).flatText());
  });
}

bool Program::writes(const Tree& tree, Range range,
                     const std::function<bool(std::string_view)>& matters) const {
  const Revision& revision = *fileOf(tree).revision_;
  return revision.hasEdits() && revision.queue().anyInside(range, [&](const QueuedEdit& edit) {
    return matters((edit.before + " " + edit.replacement.value_or(Snippet()) + " " + edit.after).flatText());
  });
}

bool Program::touches(const Tree& tree, Range range,
                      const std::function<bool(std::string_view)>& matters) const {
  const Revision& revision = *fileOf(tree).revision_;
  if (!revision.hasEdits()) return false;
  const auto isHeldBack = [&](const Revision::Deferred& deferred) { return deferred.range.overlaps(range); };
  return std::ranges::any_of(revision.deferred, isHeldBack) || writes(tree, range, matters) ||
         revision.queue().anyInside(range, [&](const QueuedEdit& edit) {
           return !edit.moves.empty() || (edit.replacement && matters(tree.textOf(edit.anchor)));
         });
}

std::string Program::textOf(const Tree& tree, Range range) {
  SourceFile& file = fileOf(tree);
  printDeferred(file, range);
  return file.revision_->render(range, {}, 0).str();
}

Snippet Program::copyOf(const Tree& tree, Range range, const EditPlan& changes) {
  SourceFile& file = fileOf(tree);
  printDeferred(file, range);
  parts_->checkSameForAllReaders(*this, file, changes);
  try {
    file.revision_->queue().checkCopyable(range);
    return Snippet::copied(
        file.revision_->render(range, changes, changes.edits().empty() ? 0 : currentCause()));
  } catch (const EditRejected& rejected) {
    throw refusalOf(tree, rejected);
  }
}

Location Program::locationOf(const Tree& tree, Range range) const {
  const SourceFile& file = fileOf(tree);
  const Revision& revision = *file.revision_;
  const Offset begin = revision.macros().writtenOffset(range.begin),
               end = revision.macros().writtenEnd(range.end);
  if (file.isNew()) return SourceFile({.name = file.name()}, revision.written().str()).locationAt(begin);
  const Origin origin = revision.written().originAt(begin);
  Location location = file.locationAt(origin.offset);
  if (origin.verbatim && end > begin) location.length = end - begin;
  return location;
}

Origin Program::originOf(const Node& node) const {
  const Revision& revision = *fileOf(node).revision_;
  if (revision.editCount() == 0 && revision.tree()->expanded->expansions.empty())
    return revision.written().originAt(node.range.begin);
  return revision.written().originAt(revision.macros().writtenOffset(node.range.begin));
}

std::string Program::indentationAt(const Tree& tree, Offset offset) const {
  const Revision& revision = *fileOf(tree).revision_;
  const std::string& text = revision.written().str();
  const Offset written = revision.macros().writtenOffset(offset);
  const size_t lineStart = written == 0 ? 0 : text.find_last_of("\r\n", written - 1) + 1;
  return text.substr(lineStart, text.find_first_not_of(" \t", lineStart) - lineStart);
}

std::string Program::freshName(const std::string& wanted) {
  const auto isTaken = [&](const std::string& name) {
    return parts_->givenNames.contains(name) ||
           std::ranges::any_of(parts_->units, [&](const Parts::Unit& unit) {
             const Tree* tree = unit.source->revision_->tree();
             return tree &&
                    (tree->universe->identifiers.contains(name) || tree->universe->macros.contains(name));
           });
  };
  std::string name = wanted;
  for (unsigned& number = parts_->nameNumbers.emplace(wanted, 1).first->second; isTaken(name);)
    name = fmt::format("{}_{}", wanted, ++number);
  parts_->givenNames.insert(name);
  return name;
}

void Program::setCause(std::string action, std::function<Location()> locate) {
  parts_->action = std::move(action);
  parts_->locate = std::move(locate);
  parts_->currentCause = 0;
}

CauseId Program::currentCause() {
  if (parts_->currentCause == 0) {
    causes_.push_back({parts_->locate ? parts_->locate() : Location{}, parts_->action});
    parts_->currentCause = static_cast<CauseId>(causes_.size());
  }
  return parts_->currentCause;
}

Refusal Program::refusalOf(const Tree& tree, const EditRejected& rejected) const {
  if (rejected.inexact)
    return Refusal("can't edit inside this macro: " + rejected.inexact->inexact,
                   {{locationOf(tree, rejected.inexact->expanded), "the macro is used here"}},
                   "leave out join points where isInMacro is true, or write the code out in the source");
  const Cause& earlier = cause(rejected.earlier);
  return Refusal("can't edit code that an earlier action has replaced or moved",
                 {{locationOf(tree, rejected.range), "this is the code"},
                  {earlier.location, fmt::format("'{}' changed it", earlier.action)}},
                 "select it again after that action");
}

void Program::declareOnUse(const std::string& identifier, std::string declaration) {
  parts_->declarationsOnUse.emplace(identifier, Parts::OnUse{std::move(declaration), {}});
}

void Program::Parts::checkSameForAllReaders(const Program& program, const SourceFile& file,
                                            const EditPlan& plan) {
  if (!file.isHeader()) return;
  std::vector<const CompileCommand*> readers;
  for (const Unit& unit : units)
    if (std::ranges::count(unit.headers, file.path()) > 0) readers.push_back(&unit.command);
  const Revision& revision = *file.revision_;
  if (const Expansion* disputed =
          headerReadings.findDisputed(program.frontend(), file, revision, readers, plan))
    throw Refusal(
        "can't change code with this macro: it means something else in another source that includes the "
        "header",
        {{program.locationOf(*revision.tree(), disputed->expanded), "the macro is used here"}},
        "'weft cc' weaves each source, with its headers, by itself");
}

void Program::queue(SourceFile& file, const EditPlan& plan, CauseId cause) {
  parts_->checkSameForAllReaders(*this, file, plan);
  EditPlan declared;
  std::vector<Parts::OnUse*> needed;
  for (auto& [identifier, onUse] : parts_->declarationsOnUse) {
    if (onUse.declaredIn.contains(&file) || !writesText(plan, identifier)) continue;
    const Offset top = file.revision_->written().str().starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
    declared.insert({top, top}, Side::Before, Snippet::hidden(onUse.declaration + "\n"));
    needed.push_back(&onUse);
  }
  try {
    file.revision_->add(needed.empty() ? plan : (declared += plan), cause);
    for (Parts::OnUse* onUse : needed) onUse->declaredIn.insert(&file);
    parts_->lastEditCause = cause;
    for (const Edit& edit : plan.edits())
      if (edit.replacement && !edit.anchor.empty()) file.noteReplacement(edit.anchor, cause);
  } catch (const EditRejected& rejected) {
    throw refusalOf(*file.revision_->tree(), rejected);
  }
}

void Program::apply(const Tree& tree, const EditPlan& plan) {
  if (plan.edits().empty()) return;
  SourceFile& file = fileOf(tree);
  if (isTryingOut()) return check(tree, plan);
  for (const Edit& edit : plan.edits()) {
    const auto isDisturbed = [&](const Revision::Deferred& deferred) {
      return deferred.range.overlaps(edit.anchor) &&
             (edit.replacement || !edit.anchor.contains(deferred.range));
    };
    if (std::ranges::any_of(file.revision_->deferred, isDisturbed)) printDeferred(file, edit.anchor);
  }
  queue(file, plan, currentCause());
}

void Program::applyAll(const std::vector<std::pair<const Tree*, EditPlan>>& plans) {
  for (const auto& [tree, plan] : plans) check(*tree, plan);
  for (const auto& [tree, plan] : plans) apply(*tree, plan);
}

void Program::check(const Tree& tree, const EditPlan& plan) const {
  parts_->checkSameForAllReaders(*this, fileOf(tree), plan);
  try {
    fileOf(tree).revision_->queue().check(plan);
  } catch (const EditRejected& rejected) {
    throw refusalOf(tree, rejected);
  }
}

void Program::tryOut(const std::function<void()>& action) {
  const auto undo = [this,
                     before = std::tuple(parts_->isTryingOut, parts_->givenNames, parts_->nameNumbers,
                                         compileFlags_, linkFlags_, needsRuntime_, parts_->finishSteps)] {
    std::tie(parts_->isTryingOut, parts_->givenNames, parts_->nameNumbers, compileFlags_, linkFlags_,
             needsRuntime_, parts_->finishSteps) = before;
  };
  parts_->isTryingOut = true;
  try {
    action();
  } catch (...) {
    undo();
    throw;
  }
  undo();
}

bool Program::isTryingOut() const { return parts_->isTryingOut; }

void Program::defer(const Tree& tree, Range range, std::shared_ptr<DeferredEdit> edit) {
  if (isTryingOut()) return;
  SourceFile& file = fileOf(tree);
  std::vector<Revision::Deferred>& all = file.revision_->deferred;
  // Deferring an edit again moves its bounds.
  std::vector<Mark> promised;
  if (const auto known = std::ranges::find(all, edit, &Revision::Deferred::edit); known != all.end()) {
    promised = std::move(known->promised);
    all.erase(known);
  }
  printDeferred(file, range);
  all.push_back({range, std::move(edit), currentCause(), std::move(promised)});
}

std::shared_ptr<DeferredEdit> Program::deferredAt(const Handle& handle) {
  const Handle::State& state = handle.state();
  if (state.removedBy) return nullptr;
  for (const Revision::Deferred& deferred : handle.file().revision_->deferred)
    if (state.mark ? std::ranges::count(deferred.promised, state.mark) > 0
                   : deferred.range.contains(state.range))
      return deferred.edit;
  return nullptr;
}

void Program::promise(const Handle& reserved, const DeferredEdit& edit) {
  if (isTryingOut()) return;
  for (Revision::Deferred& deferred : reserved.file().revision_->deferred)
    if (deferred.edit.get() == &edit) return deferred.promised.push_back(reserved.state().mark);
  throw std::logic_error("a handle was promised by an edit that is not deferred");
}

void Program::withoutDeferred(SourceFile& file, const std::function<void()>& read) {
  std::vector<Revision::Deferred> aside = std::exchange(file.revision_->deferred, {});
  try {
    read();
  } catch (...) {
    file.revision_->deferred = std::move(aside);
    throw;
  }
  file.revision_->deferred = std::move(aside);
}

void Program::printDeferred(SourceFile& file, std::optional<Range> touching) {
  std::vector<Revision::Deferred>& all = file.revision_->deferred;
  const auto isWanted = [&](const Revision::Deferred& one) {
    return !touching || one.range.overlaps(*touching);
  };
  for (auto next = all.begin(); (next = std::ranges::find_if(all, isWanted)) != all.end();) {
    const Revision::Deferred deferred = std::move(*next);
    all.erase(next);
    const CauseId interrupted = std::exchange(parts_->currentCause, deferred.cause);
    try {
      queue(file, deferred.edit->print(), deferred.cause);
    } catch (Error& error) {
      parts_->currentCause = interrupted;
      if (error.diagnostic().location.file.empty())
        error.diagnostic().location = cause(deferred.cause).location;
      throw;
    }
    parts_->currentCause = interrupted;
  }
}

void Program::requireCompileFlag(const std::string& flag) { addOnce(compileFlags_, flag); }

void Program::requireLinkFlag(const std::string& flag) { addOnce(linkFlags_, flag); }

void Program::requireRuntime() {
  needsRuntime_ = true;
  requireCompileFlag("-I" + installedPath("include"));
}

void Program::atFinish(std::function<void()> step) { parts_->finishSteps.push_back(std::move(step)); }

}  // namespace weft
