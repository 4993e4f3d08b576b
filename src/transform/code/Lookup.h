#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "program/Program.h"

/// Finds nodes by what they name or where they stand, without a walk of the file.
namespace weft {

bool isSameSymbol(const Symbol* a, const Symbol* b);
/// The name that the node declares, refers to or calls; empty if none.
std::string_view nameOf(const Node& node);
/// The declarations, references and calls of that name, in order. The first use indexes the tree.
std::span<const Node* const> nodesNamed(const Tree& tree, std::string_view name);
/// Those that declare, name or call the same symbol as `node`, in the latest tree of every file.
std::vector<const Node*> mentionsOf(Program& program, const Node& node);
std::vector<const Node*> declarationsOf(Program& program, const Node& node);
/// Null if no file of the program defines it.
const Node* definitionOf(Program& program, const Node& node);
/// Parses again each file whose queued edits may add or remove a mention of `name`.
void refreshMentions(Program& program, const std::string& name);

/// The innermost node that holds all of `range`.
const Node& nodeAround(const Tree& tree, Range range);
/// The outermost node that begins next after a comment or directive, within the same parent; null if none.
const Node* nodeAfter(const Tree& tree, Range range);
/// What lies inside a file's include guard, or else all but its byte order mark.
Range contentsOfFile(const Tree& tree);

bool isJump(const Node& node);

/// Whether it is the body of a function, lambda, loop or handler, or a branch of an `if`.
bool isBodyOrBranch(const Node& node);
/// The block, statement, function, record or file in which a declaration is visible.
const Node& scopeOf(const Node& declaration);

}  // namespace weft
