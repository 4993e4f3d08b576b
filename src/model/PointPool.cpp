#include "model/PointPool.h"

#include "model/Subject.h"

namespace weft::model {
namespace {

const Handle* pooledHandle(const JoinPoint& point) {
  if (const auto* node = held<NodeRef>(point)) return &node->handle;
  if (const auto* trivia = held<TriviaRef>(point)) return &trivia->handle;
  return nullptr;
}

const void* pooledAddress(const JoinPoint& point) {
  if (SourceFile** file = held<SourceFile*>(point)) return *file;
  if (const auto* type = held<TypeRef>(point)) return type->get();
  return held<std::monostate>(point) ? nullptr : point.subject.get();
}

}  // namespace

std::optional<PointPool::Key> PointPool::keyOf(const JoinPoint& point) {
  const Handle* handle = pooledHandle(point);
  if (!handle || handle->state().mark != 0 || handle->state().removedBy) return std::nullopt;
  const Handle::State& state = handle->state();
  const auto* node = held<NodeRef>(point);
  const std::uint64_t view = node ? static_cast<std::uint64_t>(node->view) + 1 : 0;
  return Key{std::uint64_t{state.range.begin} << 32 | state.range.end,
             std::uint64_t{state.ordinal} << 16 | static_cast<std::uint64_t>(state.kind) << 8 | view};
}

PointPool::Id PointPool::add(const JoinPoint& point) {
  const Handle* handle = pooledHandle(point);
  if (!handle) {
    const auto [known, isNew] = byAddress_.try_emplace(pooledAddress(point), points_.size());
    if (!isNew) return known->second;
    if (held<Detached>(point)) detached_.push_back(known->second);
    return append(point);
  }
  FileIndex& index = files_[&handle->file()];
  if (const std::optional<Key> key = keyOf(point)) {
    if (index.revision != handle->state().revision) reindex(index, handle->state().revision);
    const auto [known, isNew] = index.byKey.try_emplace(*key, points_.size());
    // A handle to replaced code may have come to name a node of another type.
    const JoinPointType* type = isNew ? nullptr : points_[known->second].type;
    if (!isNew && (!type || !point.type || type == point.type)) return known->second;
    known->second = points_.size();
  }
  index.ids.push_back(points_.size());
  return append(point);
}

PointPool::Id PointPool::append(const JoinPoint& point) {
  points_.push_back(point);
  return points_.size() - 1;
}

void PointPool::reindex(FileIndex& index, unsigned revision) {
  std::erase_if(detached_, [&](Id id) {
    const Handle* inserted = pooledHandle(points_[id]);
    if (inserted) files_[&inserted->file()].ids.push_back(id);
    return !held<Detached>(points_[id]);
  });
  index.revision = revision;
  index.byKey.clear();
  for (const Id id : index.ids) {
    const std::optional<Key> key = keyOf(points_[id]);
    // Code that was moved to another file is no longer this index's.
    if (key && &files_[&pooledHandle(points_[id])->file()] == &index) index.byKey.try_emplace(*key, id);
  }
}

}  // namespace weft::model
