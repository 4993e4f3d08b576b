#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "model/Table.h"

namespace weft {
class Handle;
class SourceFile;
}  // namespace weft

namespace weft::model {

/// Numbers join points so that those of one node share a number, across edits and parses too. A script keeps
/// one object for each number, which is what makes `==`, Set and Map work on them. It never causes a parse.
class PointPool {
public:
  using Id = std::uint32_t;

  Id add(const JoinPoint& point);
  /// Stays valid while the pool grows.
  JoinPoint& at(Id id) { return points_.at(id); }

private:
  /// A node's range, then its kind, ordinal and view.
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct KeyHash {
    size_t operator()(const Key& key) const { return key.first * 0x9E3779B97F4A7C15 + key.second; }
  };
  /// Keys hold for one revision, and are worked out again when a point of a later one arrives.
  struct FileIndex {
    unsigned revision = 0;
    std::vector<Id> ids;
    std::unordered_map<Key, Id, KeyHash> byKey;
  };

  /// None while the point's text has yet to be parsed, or once it is gone.
  static std::optional<Key> keyOf(const JoinPoint& point);
  Id append(const JoinPoint& point);
  void reindex(FileIndex& index, unsigned revision);

  std::deque<JoinPoint> points_;
  std::unordered_map<const SourceFile*, FileIndex> files_;
  /// The program, files, types and code that is in no file.
  std::unordered_map<const void*, Id> byAddress_;
  /// Code that was in no file when last seen.
  std::vector<Id> detached_;
};

}  // namespace weft::model
