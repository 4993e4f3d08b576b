#pragma once

#include <map>

#include "analysis/Nest.h"

/// What a nest's text holds besides its code: comments, pragmas and directives.
namespace weft {

/// The pragmas that stand just above a statement.
std::vector<std::string_view> pragmasAbove(const Node& statement);

/// Throws Obstacle if the nest's statements can't be written out again in another place, and more than once.
void requireRewritable(const Nest& nest);

/// The comments and harmless pragmas between a nest's statements, so that they can stay with them.
struct NestComments {
  /// By the loop, or the first node of the statement, that they stand above.
  std::map<const Node*, std::vector<Range>> above;
  /// By the first node of the statement that they follow.
  std::map<const Node*, std::vector<Range>> after;
};
NestComments commentsOf(const Nest& nest);

/// Whether `node` can be replaced: no macro around it would read differently once expanded in place.
bool isEditable(const Node& node);

}  // namespace weft
