#include "program/Handle.h"

namespace weft {

Handle::State Handle::stateOf(SourceFile& file, const Node& node) {
  State state{.file = &file, .range = node.range, .kind = node.kind, .node = &node};
  for (const Node* before = &node; before->parent && (--before)->range.begin == node.range.begin;)
    state.ordinal += before->range == node.range && before->kind == node.kind;
  return state;
}

}  // namespace weft
