#include "program/Handle.h"

namespace weft {

Handle::State Handle::stateOf(SourceFile& file, const Node& node) {
  State state{.file = &file, .range = node.range, .kind = node.kind, .node = &node};
  for (const Node* at = &node; at->parent && at[-1].range.begin == node.range.begin; --at)
    state.ordinal += at[-1].range == node.range && at[-1].kind == node.kind;
  return state;
}

}  // namespace weft
