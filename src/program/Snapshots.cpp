// Going back to an earlier state of the program.
#include <unordered_set>

#include "program/ProgramParts.h"

namespace weft {

Revision::Saved Revision::save() const {
  Saved saved{written_, tree_, editCount_, {}};
  for (const auto& watched : handles_)
    if (const auto state = watched.lock()) saved.handles.emplace_back(watched, *state);
  return saved;
}

void Revision::restore(const Saved& saved, CauseId cause) {
  if (editCount_ == saved.editCount && tree_ == saved.tree && deferred.empty()) return;
  ++number_;
  ++editCount_;
  std::vector<std::weak_ptr<Handle::State>> kept;
  std::unordered_set<const Handle::State*> restored;
  for (const auto& [watched, before] : saved.handles)
    if (const auto state = watched.lock()) {
      *state = before;
      restored.insert(state.get());
      kept.push_back(watched);
    }
  for (const auto& watched : handles_) {
    const auto state = watched.lock();
    if (!state || restored.contains(state.get())) continue;
    if (tree_ == saved.tree && state->mark == 0)
      kept.push_back(watched);
    else
      *state = {.file = state->file, .removedBy = cause};
  }
  for (const auto& watched : kept) watched.lock()->revision = number_;
  handles_ = std::move(kept);
  deferred.clear();
  rendering_.reset();
  queue_.reset();
  macros_.reset();
  written_ = saved.written;
  tree_ = saved.tree;
}

void Program::save() {
  // A parse may find more headers.
  for (size_t done = 0; done < files_.size();) freshTree(*files_[done++]);
  Parts::Snapshot snapshot{{},
                           parts_->units,
                           compileFlags_,
                           linkFlags_,
                           needsRuntime_,
                           parts_->finishSteps.size(),
                           parts_->declarationsOnUse};
  for (SourceFile* file : files_)
    snapshot.files.push_back({file, file->revision_->save(), file->replacements_.size()});
  parts_->snapshots.push_back(std::move(snapshot));
}

void Program::restore() {
  if (parts_->snapshots.empty()) throw Error("there is no saved state of the program to go back to");
  const Parts::Snapshot snapshot = std::move(parts_->snapshots.back());
  parts_->snapshots.pop_back();
  for (const SourceFile* file : files_) parts_->byPath.erase(file->path());
  files_.clear();
  for (const auto& [file, revision, replacements] : snapshot.files) {
    file->revision_->restore(revision, currentCause());
    file->replacements_.resize(replacements);
    files_.push_back(file);
    parts_->byPath.emplace(file->path(), file);
  }
  parts_->units = snapshot.units;
  parts_->earlyTrees.clear();
  parts_->finishSteps.resize(snapshot.finishSteps);
  parts_->declarationsOnUse = snapshot.declarationsOnUse;
  compileFlags_ = snapshot.compileFlags;
  linkFlags_ = snapshot.linkFlags;
  needsRuntime_ = snapshot.needsRuntime;
}

}  // namespace weft
