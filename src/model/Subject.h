#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "model/Table.h"
#include "program/Program.h"

namespace weft::model {

struct NodeRef {
  enum class View {
    Plain,
    /// A body or branch, which is a scope even if it has no braces.
    Body,
    /// A loop's condition or step, which LARA takes for a statement.
    Header,
    /// New text, until it is parsed: what its statement declares.
    Declared,
  };
  Handle handle;
  View view = View::Plain;
  /// What is known of new text without a parse, if anything.
  std::string name;
  std::string code;
};

/// A comment, pragma or include.
struct TriviaRef {
  Handle handle;
};

/// Keeps the parse that it came from alive.
using TypeRef = std::shared_ptr<const Type>;

/// Code that is in no file. Once inserted, its join points stand for the inserted node.
struct Detached {
  /// The text is `head + name + tail`. What is added to a scope or file goes between `tail` and `closing`.
  std::string head;
  std::string name;
  std::string tail;
  std::string closing;
  /// Where in `tail` the contents of a scope or file begin; npos if it is neither.
  std::size_t contents = std::string::npos;
  TypeRef type;
  /// Of a new file.
  std::string path;
  /// It stands for a declaration in a system header.
  bool isOutside = false;
  /// Where it was, if an action took it out of the program.
  Handle former;

  std::string code() const { return head + name + tail + closing; }
};

struct Subject {
  /// The program holds nothing.
  std::variant<std::monostate, SourceFile*, NodeRef, TriviaRef, TypeRef, Detached> held;
};

/// What `point` stands for if that is a T, or else null.
template <class T>
T* held(const JoinPoint& point) {
  return std::get_if<T>(&point.subject->held);
}

/// The type of that name, which must exist.
const JoinPointType& typeNamed(std::string_view name);
bool isA(const JoinPointType& type, std::string_view name);
const JoinPointType& typeOf(const Node& node);
const JoinPointType& typeOf(const Tree& tree, const Trivia& trivia);
const JoinPointType& typeOf(const Node& node, NodeRef::View view);
const JoinPointType& typeOf(const Type& type);
/// Roughly the name of Clang's class for it.
std::string syntaxNameOf(Program& program, const JoinPoint& point);
/// The view that wraps the node, if it is a body without braces or a loop's condition or step; else Plain.
NodeRef::View outerViewOf(const Node& node);
/// Whether the join point is the body of a function, lambda or loop, or a branch of an `if`.
bool isBody(Program& program, const JoinPoint& point);

JoinPoint pointOf(Program& program, const Node& node, NodeRef::View view = NodeRef::View::Plain);
JoinPoint pointOf(Program& program, const Tree& tree, const Trivia& trivia);
JoinPoint pointOf(SourceFile& file);
JoinPoint pointOf(TypeRef type);
JoinPoint pointOf(std::string_view type, Detached code);
/// A body or a header's part, as the join point that its owner has for it. Nothing for null.
Value partOf(Program& program, const Node* part);
/// For new text, or a reserved handle. If `type` is given, learning it takes no parse.
JoinPoint pointOf(Handle handle, std::string_view type = {});

/// For a new declaration.
JoinPoint declaredPoint(Handle handle, std::string_view type, std::string name);

TypeRef typeRef(const Tree& tree, const Type& type);

/// The node in the latest tree, or null if `point` is no node. A file is its tree's root.
const Node* findNode(Program& program, const JoinPoint& point);
/// The same, but throws Error if it is no node.
const Node& nodeOf(Program& program, const JoinPoint& point);
/// The same, but first prints any deferred edit that it lies in or holds.
const Node& nodeToEdit(Program& program, const JoinPoint& point);
/// Parses again first if edits lie inside it.
const Node& freshNodeOf(Program& program, const JoinPoint& point);
/// Parses again only if those edits use a macro, or write or remove text that `matters`.
const Node& freshNodeOf(Program& program, const JoinPoint& point,
                        const std::function<bool(std::string_view)>& matters);

/// A stretch of a file's latest tree.
struct Place {
  const Tree* tree = nullptr;
  Range range;
};
/// Of a node, a file, a comment or a directive; the tree is null for anything else.
Place placeOf(Program& program, const JoinPoint& point);
/// The text as the user wrote it, with the edits made so far.
std::string codeOf(Program& program, const JoinPoint& point);
/// The name that it declares, refers to or calls, with the edits made so far.
std::string currentName(Program& program, const JoinPoint& point);

}  // namespace weft::model
