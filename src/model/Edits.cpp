// The actions that every join point has.
#include "model/Edits.h"

#include <fmt/core.h>

#include "model/Families.h"
#include "model/Search.h"
#include "transform/code/Insert.h"
#include "transform/code/Lookup.h"
#include "transform/code/Replace.h"
#include "transform/loops/Fallback.h"

namespace weft::model {
namespace {

std::string asStatement(Program& program, const Value& value, std::string code) {
  const auto* point = std::get_if<JoinPoint>(&value.held);
  if (!point || code.ends_with(';')) return code;
  const JoinPointType& type = typeOf(program, *point);
  const bool needsSemicolon = isA(type, "expression") || isA(type, "vardecl") || isA(type, "exprStmt") ||
                              isA(type, "field") || isA(type, "record") || isA(type, "typedefDecl") ||
                              (isA(type, "function") && !code.ends_with('}'));
  return needsSemicolon ? code + ';' : code;
}

/// What stands for the receiver in the fallback of a guarded nest, if it lies in one.
const Node* fallbackOf(const Call& c, bool asBody, const std::string& code) {
  if (!held<NodeRef>(c.self)) return nullptr;
  if (const Node& known = c.target(); mayHaveUnparsedFallback(c.program, known))
    c.program.freshTree(c.program.fileOf(known));
  return twinInFallback(c.program, c.target(), asBody, code);
}

Value insertBeside(const Call& c, Side side, std::size_t index) {
  if (held<SourceFile*>(c.self) ||
      (held<Detached>(c.self) && held<Detached>(c.self)->contents != std::string::npos))
    return insertInside(c, side, index);
  if (isBody(c.program, c.self))
    return side == Side::Before ? insertInside(c, side, index) : insertOnLeaving(c, c.self, index);
  const std::string code = statementsFrom(c, index);
  if (held<TriviaRef>(c.self)) {
    const Place place = placeOf(c.program, c.self);
    return inserted(c, index, insertBesideLine(c.program, *place.tree, place.range, side, code), code);
  }
  const Node* twin = fallbackOf(c, false, code);
  const Handle handle = insertCode(c.program, c.target(), side, code);
  if (twin) insertCode(c.program, *twin, side, code);
  return inserted(c, index, handle, code);
}

/// A copy of the receiver that is in no file.
Detached duplicateOf(const Call& c) {
  if (const auto* detached = held<Detached>(c.self)) return *detached;
  const Node* node = findNode(c.program, c.self);
  Detached copy = detachedCode(codeOf(c.program, c.self),
                               node && !nameOf(*node).empty() ? currentName(c.program, c.self) : "");
  if (node && node->type) copy.type = typeRef(*node->tree, *node->type);
  if (node && node->kind == Kind::Block) {
    copy.contents = copy.tail.find('{') + 1;
    copy.closing = "\n}";
    copy.tail = withoutSpace(std::string_view(copy.tail).substr(0, copy.tail.rfind('}')));
  } else if (node && node->kind == Kind::File) {
    copy.contents = 0;
    copy.path = c.file().name();
  }
  return copy;
}

/// Runs `remove`, after which the receiver is its own old text, ready to be inserted elsewhere.
template <class Remove>
void takeOut(const Call& c, Remove remove) {
  Detached old = duplicateOf(c);
  const auto* line = held<TriviaRef>(c.self);
  old.former = line ? line->handle : c.handle();
  remove();
  c.self.subject->held = std::move(old);
}

Value replaceBy(const Call& c, std::size_t index) {
  const bool isWhole = held<SourceFile*>(c.self) || isBody(c.program, c.self);
  const auto* ref = held<NodeRef>(c.self);
  const bool wantsStatements = !ref || (ref->view != NodeRef::View::Header &&
                                        (c.node().isStatement() || c.node().kind == Kind::Function));
  const bool isList = c.rest(index).size() != 1;
  const std::string code = wantsStatements || isList ? statementsFrom(c, index) : c.codes(index)[0];
  Handle handle;
  if (isWhole) {
    handle = replaceContents(c.program, c.target(), code);
  } else if (held<TriviaRef>(c.self)) {
    const Place place = placeOf(c.program, c.self);
    takeOut(c, [&] { handle = replaceLine(c.program, *place.tree, place.range, code); });
  } else {
    const bool isHeader = ref && ref->view == NodeRef::View::Header;
    const std::string text = isHeader && code.ends_with(';') ? code.substr(0, code.size() - 1) : code;
    const Node* twin = fallbackOf(c, false, text);
    takeOut(c, [&] { handle = replaceNode(c.program, c.target(), text); });
    if (twin && !twin->isLoop()) replaceNode(c.program, *twin, text);
  }
  return inserted(c, index, handle, code);
}

Value insertAtPosition(Call& c) {
  const std::string position = c.text(0);
  if (position == "before" || position == "after")
    return insertBeside(c, position == "before" ? Side::Before : Side::After, 1);
  if (position != "replace" && position != "around") c.reject(0, R"("before", "after" or "replace")");
  return replaceBy(c, 1);
}

JoinPoint detachPoint(Call& c) {
  if (held<Detached>(c.self)) return c.self;
  if (held<SourceFile*>(c.self))
    throw Refusal("can't remove a file from the program", {}, "replace its contents");
  if (findNode(c.program, c.self) || !held<TriviaRef>(c.self)) {
    takeOut(c, [&] { detachNode(c.program, c.target()); });
  } else {
    const Place place = placeOf(c.program, c.self);
    takeOut(c, [&] { detachLine(c.program, *place.tree, place.range); });
  }
  return c.self;
}

JoinPoint copyPoint(Call& c) {
  if (held<TypeRef>(c.self)) return pointOf(*held<TypeRef>(c.self));
  const JoinPointType& type = typeOf(c.program, c.self);
  Detached copy = duplicateOf(c);
  copy.former = {};
  return pointOf(type.name, std::move(copy));
}

Value turnIntoComment(Call& c) {
  std::string comment =
      "// " + (c.has(0) ? c.text(0) : "") + codeOf(c.program, c.self) + (c.has(1) ? c.text(1) : "");
  for (std::size_t at = 0; (at = comment.find('\n', at)) != std::string::npos;) comment.insert(++at, "// ");
  const Value text{comment};
  return replaceBy({c.program, c.self, {&text, 1}, c.member}, 0);
}

}  // namespace

Detached detachedCode(std::string code, const std::string& name) {
  for (const CodeToken& token : name.empty() ? std::vector<CodeToken>() : tokensOf(code))
    if (token.text == name) return {code.substr(0, token.range.begin), name, code.substr(token.range.end)};
  return {.tail = std::move(code)};
}

std::string statementsFrom(const Call& call, std::size_t index) {
  if (!call.has(index)) call.reject(index, "code or a join point");
  const Value::List values = call.rest(index);
  std::vector<std::string> codes = call.codes(index);
  for (std::size_t i = 0; i < codes.size(); ++i)
    codes[i] = asStatement(call.program, values[i], std::move(codes[i]));
  return joinedWith(codes, "\n");
}

Value inserted(const Call& call, std::size_t index, const Handle& handle, const std::string& code) {
  if (!handle) return {};
  const auto* given = std::get_if<JoinPoint>(&call.value(index).held);
  if (const Detached* detached = given ? held<Detached>(*given) : nullptr) {
    const bool isDeclaration = isA(*given->type, "decl") && !isA(*given->type, "include");
    given->subject->held = NodeRef{handle, isDeclaration ? NodeRef::View::Declared : NodeRef::View::Plain,
                                   isDeclaration ? detached->name : ""};
    if (isDeclaration) return {*given};
  }
  JoinPoint point = pointOf(handle);
  if (const Code text(code); text.fitsInLine() && text.isSimpleStatement())
    held<NodeRef>(point)->code = text.text();
  return {std::move(point)};
}

Value insertInside(const Call& call, Side side, std::size_t index) {
  const std::string code = statementsFrom(call, index);
  if (auto* detached = held<Detached>(call.self); detached && detached->contents != std::string::npos) {
    const std::string_view indentation = detached->closing.empty() ? "" : "  ";
    const std::string text = Code(code).indented(indentation);
    detached->tail.insert(side == Side::Before ? detached->contents : detached->tail.size(),
                          detached->closing.empty() ? text + "\n" : fmt::format("\n{}{}", indentation, text));
    return call.value(index);
  }
  const auto insertIn = [&](const Node& body) {
    return side == Side::Before ? insertAtStart(call.program, body, code)
                                : insertAtEnd(call.program, body, code);
  };
  const Node* twin = fallbackOf(call, true, code);
  const Handle handle = insertIn(call.target());
  if (twin) insertIn(*twin);
  return inserted(call, index, handle, code);
}

Value insertOnLeaving(const Call& call, const JoinPoint& body, std::size_t index) {
  const std::string code = statementsFrom(call, index);
  if (const Node& known = nodeToEdit(call.program, body); mayHaveNewExits(call.program, known))
    call.program.freshTree(call.program.fileOf(known));
  const Node* twin = fallbackOf({call.program, body, {}, call.member}, true, code);
  const Handle handle = insertAtExits(call.program, nodeOf(call.program, body), code);
  if (twin) insertAtExits(call.program, *twin, code);
  return inserted(call, index, handle, code);
}

void replacePart(const Call& call, Role role) {
  const bool isBranch = role == Role::Body || role == Role::Then || role == Role::Else;
  std::string code = isBranch ? statementsFrom(call, 0) : call.code(0);
  call.target();
  const Node* part = partAt(call, role);
  if (!part)
    throw Error(fmt::format("there is no '{}' here to replace", call.member), "replace the whole statement");
  if (part->isExpression() && code.ends_with(';')) code.pop_back();
  inserted(
      call, 0,
      isBranch ? replaceContents(call.program, *part, code) : replaceNode(call.program, *part, code, true),
      code);
}

void addEdits(Table& table) {
  const Parameter code{"code", "string | Joinpoint | (string | Joinpoint)[]"};
  table.add(
      "joinpoint",
      {
          action("insert", "Joinpoint | undefined",
                 "Inserts code that runs exactly when the join point does, or replaces it.",
                 {{"position", R"("before" | "after" | "replace" | "around")"}, code}, insertAtPosition),
          action(
              "insertBefore", "Joinpoint | undefined",
              "The same as `insert before`. Returns the new code, or undefined if the join point never runs.",
              {code}, [](Call& c) { return insertBeside(c, Side::Before, 0); }),
          action("insertAfter", "Joinpoint | undefined", "The same as `insert after`.", {code},
                 [](Call& c) { return insertBeside(c, Side::After, 0); }),
          action("replaceWith", "Joinpoint",
                 "Puts code in its place, or in place of what a body or file holds.", {code},
                 [](Call& c) { return replaceBy(c, 0); })
              .alias("replaceWithStrings"),
          action("detach", "Joinpoint", "Removes it. It can then be inserted elsewhere.", {}, detachPoint),
          query("copy", "this", "A duplicate that is in no file until it is inserted.", {}, copyPoint)
              .alias("deepCopy"),
          action("toComment", "Joinpoint", "Replaces it with a comment that holds its text.",
                 {{"prefix", "string", true}, {"suffix", "string", true}}, turnIntoComment),
      });
}

}  // namespace weft::model
