#pragma once

#include "model/Entry.h"

/// Walks the tree of join points: the nodes, their views, and the comments and directives between them.
/// Scaffolding is left out. A file is parsed again only if its edits could change the answer.
namespace weft::model {

using Points = std::vector<JoinPoint>;

Points childrenOf(Program& program, const JoinPoint& point);
std::optional<JoinPoint> parentOf(Program& program, const JoinPoint& point);
/// The nearest that is a `type`.
std::optional<JoinPoint> ancestorOf(Program& program, const JoinPoint& point, std::string_view type);

struct Search {
  std::string_view type = "joinpoint";
  /// Narrows it to nodes that pass, and leaves out views.
  bool (*accepts)(const Node&) = nullptr;
  /// Leaves out the methods of a function's local classes, which are selected as functions of their own.
  bool staysInFunction = false;
};
/// In the order of the source.
Points descendantsOf(Program& program, const JoinPoint& point, const Search& search);

/// Gives `owner` a select of its descendants for each of `types`, named as the type is.
void addSearches(Table& table, std::string_view owner, std::initializer_list<std::string_view> types);
/// Gives `owner` the selects `stmt` and `childStmt`.
void addStatementSearches(Table& table, std::string_view owner);
/// The receiver's children that are a `type`.
Points childrenOfType(const Call& call, std::string_view type);
/// The receiver's child in a role. If that was replaced or may be new, the file is parsed first.
const Node* partAt(const Call& call, Role role);
std::vector<const Node*> partsAt(const Call& call, Role role);
/// Throws Error, with a near name, unless there is a join point type of that name.
const JoinPointType& checkedType(std::string_view name);

}  // namespace weft::model
