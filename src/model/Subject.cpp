#include "model/Subject.h"

#include <fmt/core.h>

#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"

namespace weft::model {
namespace {

template <class T>
JoinPoint pointHolding(const JoinPointType* type, T held) {
  return {type, std::make_shared<Subject>(Subject{std::move(held)})};
}

const Trivia* firstLineIn(const Tree& tree, Range range) {
  for (const Trivia& each : triviaIn(tree, range))
    if (each.kind <= Trivia::Kind::Include) return &each;
  return nullptr;
}

/// Brings a reference up to date with the latest tree. Null if it turns out to be a comment or directive.
const Node* resolveNode(Program& program, const JoinPoint& point, NodeRef& ref) {
  const Range range = program.rangeOf(ref.handle);
  if (ref.handle.state().isText) {
    const Tree& tree = program.tree(ref.handle.file());
    const Trivia* line = firstLineIn(tree, range);
    point.subject->held = TriviaRef{line ? program.handleOf(tree, line->range) : Handle(ref.handle)};
    return nullptr;
  }
  const Node* node = ref.handle.state().node;
  const Node* meant = node;
  if (ref.view == NodeRef::View::Declared && node->kind == Kind::DeclarationStatement) meant = node + 1;
  // A body that has got braces is now that block.
  while (ref.view == NodeRef::View::Body && !isBodyOrBranch(*meant) && meant->parent) meant = meant->parent;
  if (ref.view == NodeRef::View::Declared || (ref.view == NodeRef::View::Body && meant->kind == Kind::Block))
    ref.view = NodeRef::View::Plain;
  if (meant != node) ref.handle = program.handleOf(*meant);
  return meant;
}

/// What must be free of edits for the join point's own tree to be right.
Range reachOf(const JoinPoint& point, const Node& node) {
  const auto* ref = held<NodeRef>(point);
  if (!ref || ref->view == NodeRef::View::Plain) return node.range;
  // What is inserted beside the node lies inside its view.
  const Offset begin = ref->view == NodeRef::View::Body ? wholeExtentOf(node).begin : node.range.begin;
  return {static_cast<Offset>(node.tree->textOf({0, begin}).find_last_not_of(" \t\r\n")), node.range.end};
}

bool usesMacro(const Universe& universe, std::string_view text) {
  const std::vector<CodeToken> tokens = tokensOf(text);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    // A macro that is a plain operand, such as NULL or stderr, brings no statement or call with it.
    const bool isOperand = i > 0 && !tokens[i - 1].is({";", "{", "}", ")", ":", "else"}) &&
                           i + 1 < tokens.size() && tokens[i + 1].text != "(";
    if (tokens[i].isWord() && !isOperand && universe.macros.contains(std::string(tokens[i].text)))
      return true;
  }
  return false;
}

std::string nodeIdentity(Program& program, const Node& node, NodeRef::View view) {
  const std::string& file = program.fileOf(node).name();
  const Origin origin = program.originOf(node);
  const int viewNumber = static_cast<int>(view);
  if (origin.cause != 0 || node.is(Flag::InMacro))
    return fmt::format("{}_r{}_{}_{}", file, program.handleOf(node).state().revision,
                       &node - &node.tree->root(), viewNumber);
  // The user's own code keeps its identity from one parse to the next.
  int nesting = 0;
  for (const Node* outer = node.parent; outer && outer->range.begin == node.range.begin;
       outer = outer->parent)
    nesting += outer->kind == node.kind;
  return fmt::format("{}_{}_{}_{}_{}", file, origin.offset, static_cast<int>(node.kind), nesting, viewNumber);
}

}  // namespace

JoinPoint root() { return pointHolding(&typeNamed("program"), std::monostate()); }

JoinPoint pointOf(Program& program, const Node& node, NodeRef::View view) {
  if (node.kind == Kind::File) return pointOf(program.fileOf(node));
  return pointHolding(&typeOf(node, view), NodeRef{program.handleOf(node), view});
}

Value partOf(Program& program, const Node* part) {
  return part ? Value{pointOf(program, *part, outerViewOf(*part))} : Value{};
}

JoinPoint pointOf(Program& program, const Tree& tree, const Trivia& trivia) {
  return pointHolding(&typeOf(tree, trivia), TriviaRef{program.handleOf(tree, trivia.range)});
}

JoinPoint pointOf(SourceFile& file) { return pointHolding(&typeNamed("file"), &file); }

JoinPoint pointOf(TypeRef type) {
  const JoinPointType* own = &typeOf(*type);
  return pointHolding(own, std::move(type));
}

JoinPoint pointOf(std::string_view type, Detached code) {
  return pointHolding(&typeNamed(type), std::move(code));
}

JoinPoint pointOf(Handle handle, std::string_view type) {
  return pointHolding(type.empty() ? nullptr : &typeNamed(type), NodeRef{std::move(handle)});
}

JoinPoint declaredPoint(Handle handle, std::string_view type, std::string name) {
  return pointHolding(&typeNamed(type), NodeRef{std::move(handle), NodeRef::View::Declared, std::move(name)});
}

TypeRef typeRef(const Tree& tree, const Type& type) { return {tree.universe, &type}; }

const JoinPointType& typeOf(Program& program, const JoinPoint& point) {
  if (point.type) return *point.type;
  if (const Node* node = findNode(program, point)) return typeOf(*node);
  const Place place = placeOf(program, point);
  const Trivia* line = place.tree ? firstLineIn(*place.tree, place.range) : nullptr;
  return line ? typeOf(*place.tree, *line) : typeNamed("joinpoint");
}

const Node* findNode(Program& program, const JoinPoint& point) {
  if (SourceFile** file = held<SourceFile*>(point)) return &program.tree(**file).root();
  auto* ref = held<NodeRef>(point);
  return ref ? resolveNode(program, point, *ref) : nullptr;
}

const Node& nodeOf(Program& program, const JoinPoint& point) {
  if (const Node* node = findNode(program, point)) return *node;
  const auto* detached = held<Detached>(point);
  if (detached && detached->former) program.node(detached->former);
  const std::string_view type = typeOf(program, point).name;
  if (detached && detached->isOutside)
    throw Error(fmt::format("'{}' is declared outside the project, so only its name, type and code are known",
                            detached->name),
                "test for that with the call's 'definition' or 'isExternal'");
  if (detached)
    throw Error(fmt::format("this '{}' is not in the program yet", type),
                "insert it first, and use what that returns");
  throw Error(fmt::format("this can't be done with a join point of type '{}'", type));
}

const Node& nodeToEdit(Program& program, const JoinPoint& point) {
  const Node& node = nodeOf(program, point);
  if (const auto* ref = held<NodeRef>(point); ref && program.deferredAt(ref->handle)) {
    program.nodeToEdit(ref->handle);
    return nodeOf(program, point);
  }
  return node;
}

const Node& freshNodeOf(Program& program, const JoinPoint& point) {
  return freshNodeOf(program, point, [](std::string_view) { return true; });
}

const Node& freshNodeOf(Program& program, const JoinPoint& point,
                        const std::function<bool(std::string_view)>& matters) {
  const Node& node = nodeOf(program, point);
  const Universe& universe = *node.tree->universe;
  if (!program.touches(*node.tree, reachOf(point, node),
                       [&](std::string_view text) { return matters(text) || usesMacro(universe, text); }))
    return node;
  program.freshTree(program.fileOf(node));
  return nodeOf(program, point);
}

bool isBody(Program& program, const JoinPoint& point) {
  const Node* node = findNode(program, point);
  const auto* ref = held<NodeRef>(point);
  return ref && (ref->view == NodeRef::View::Body || (node->kind == Kind::Block && isBodyOrBranch(*node)));
}

Place placeOf(Program& program, const JoinPoint& point) {
  if (const Node* node = findNode(program, point)) return {node->tree, node->range};
  const auto* line = held<TriviaRef>(point);
  if (!line) return {};
  const Range range = program.rangeOf(line->handle);
  return {&program.tree(line->handle.file()), range};
}

std::string codeOf(Program& program, const JoinPoint& point) {
  if (const auto* detached = held<Detached>(point)) return detached->code();
  if (const auto* type = held<TypeRef>(point)) return (*type)->spelling;
  if (SourceFile** file = held<SourceFile*>(point)) {
    program.currentUnit(**file);
    return (*file)->text().str();
  }
  if (const auto* ref = held<NodeRef>(point); ref && ref->handle.state().mark && !ref->code.empty())
    return ref->code;
  if (held<std::monostate>(point)) {
    std::string all;
    for (SourceFile* file : program.files())
      all += fmt::format("/**** File '{}' ****/\n\n{}\n/**** End File ****/\n", file->name(),
                         codeOf(program, pointOf(*file)));
    return all;
  }
  const Place place = placeOf(program, point);
  if (const Node* node = findNode(program, point); node && held<NodeRef>(point)->view == NodeRef::View::Body)
    if (const Range reach = reachOf(point, *node); program.isEdited(*place.tree, reach))
      return std::string(withoutSpace(std::string_view(program.textOf(*place.tree, reach)).substr(1)));
  return program.textOf(*place.tree, place.range);
}

std::string currentName(Program& program, const JoinPoint& point) {
  if (const auto* detached = held<Detached>(point)) return detached->name;
  if (const auto* ref = held<NodeRef>(point); ref && ref->handle.state().mark && !ref->name.empty())
    return ref->name;
  const Node& node = nodeOf(program, point);
  const bool isRenamed =
      !node.name.empty() && program.writes(*node.tree, node.name, [](std::string_view) { return true; });
  return isRenamed ? program.textOf(*node.tree, node.name) : std::string(nameOf(node));
}

std::string identityOf(Program& program, const JoinPoint& point) {
  if (const auto* ref = held<NodeRef>(point);
      ref && ref->handle.state().mark && program.deferredAt(ref->handle))
    return fmt::format("planned_{}", ref->handle.state().mark);
  if (SourceFile** file = held<SourceFile*>(point)) return (*file)->path();
  if (const auto* type = held<TypeRef>(point)) return "type " + (*type)->spelling;
  if (held<Detached>(point)) return fmt::format("detached_{}", static_cast<const void*>(point.subject.get()));
  if (const Node* node = findNode(program, point))
    return nodeIdentity(program, *node, held<NodeRef>(point)->view);
  const Place place = placeOf(program, point);
  return place.tree ? fmt::format("{}_line_{}", place.tree->path, place.range.begin) : "program";
}

bool same(Program& program, const JoinPoint& a, const JoinPoint& b) {
  if (a.subject == b.subject) return true;
  // Resolving the second may parse again, and so move the first.
  identityOf(program, b);
  return identityOf(program, a) == identityOf(program, b);
}

}  // namespace weft::model
