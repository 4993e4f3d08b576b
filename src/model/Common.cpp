// What every join point can tell: its text, its place and its neighbours.
#include <fmt/core.h>

#include "model/Families.h"
#include "model/Search.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"

namespace weft::model {
namespace {

std::optional<Location> locationAt(const Call& c, Side side) {
  const Place place = held<Detached>(c.self) ? Place{} : placeOf(c.program, c.self);
  if (!place.tree) return std::nullopt;
  const bool atEnd = side == Side::After && !place.range.empty();
  Location location =
      c.program.locationOf(*place.tree, atEnd ? Range{place.range.end - 1, place.range.end} : place.range);
  if (atEnd && location.length > 1) location.column += location.length - 1;
  return location;
}

Value coordinate(const Call& c, Side side, unsigned Location::* field) {
  const std::optional<Location> location = locationAt(c, side);
  return location ? Call::toValue((*location).*field) : Value{};
}

std::optional<std::string> locationText(Call& c) {
  const std::optional<Location> begin = locationAt(c, Side::Before), end = locationAt(c, Side::After);
  if (!begin || !end) return std::nullopt;
  return fmt::format("{}->{}:{}", toString(*begin), end->line, end->column);
}

std::optional<std::string> filePathOf(Call& c) {
  if (const auto* detached = held<Detached>(c.self); detached && !detached->path.empty())
    return detached->path;
  const bool isInFile = held<SourceFile*>(c.self) || held<NodeRef>(c.self) || held<TriviaRef>(c.self);
  return isInFile ? std::optional(c.file().path()) : std::nullopt;
}

bool isInstance(Call& c) {
  const JoinPointType& type = typeOf(c.program, c.self);
  return std::ranges::any_of(
      c.codes(0), [&](const std::string& name) { return isA(type, name == "app" ? "program" : name); });
}

bool isInHeaderOf(const Call& c, bool (*isOwner)(const Node&)) {
  for (const Node* node = findNode(c.program, c.self); node && node->parent; node = node->parent)
    if (isOwner(*node->parent))
      return node->role != Role::Body && node->role != Role::Then && node->role != Role::Else;
  return false;
}

Points searchedBy(const Call& c, bool includesSelf) {
  const std::string_view type = c.has(0) ? checkedType(c.text(0)).name : "joinpoint";
  Points found = descendantsOf(c.program, c.self, {type});
  if (includesSelf && isA(typeOf(c.program, c.self), type)) found.insert(found.begin(), c.self);
  return found;
}

Points lineageOf(const Call& c) {
  Points chain;
  for (std::optional<JoinPoint> point = c.self; point; point = parentOf(c.program, *point))
    chain.push_back(*point);
  return {chain.rbegin(), chain.rend()};
}

Points siblingsOn(const Call& c, Side side) {
  std::optional<JoinPoint> parent = parentOf(c.program, c.self);
  if (!parent) return {};
  // The parse may give it a new parent, such as braces.
  childrenOf(c.program, *parent);
  parent = parentOf(c.program, c.self);
  const Points all = childrenOf(c.program, *parent);
  const std::string own = identityOf(c.program, c.self);
  const auto self =
      std::ranges::find_if(all, [&](const JoinPoint& each) { return identityOf(c.program, each) == own; });
  if (self == all.end()) return {};
  return side == Side::Before ? Points(all.begin(), self) : Points(self + 1, all.end());
}

std::optional<JoinPoint> pointAt(const Points& points, std::int64_t index) {
  if (index < 0 || index >= std::ssize(points)) return std::nullopt;
  return points[index];
}

std::optional<JoinPoint> lastOf(const Points& points) { return pointAt(points, std::ssize(points) - 1); }

Points scopeNodesOf(Call& c) {
  const Node* node = findNode(c.program, c.self);
  const bool hasBody = node &&
                       (node->kind == Kind::Function || node->kind == Kind::Lambda || node->isLoop()) &&
                       !isBody(c.program, c.self);
  if (!hasBody) return childrenOf(c.program, c.self);
  const Value body = partOf(c.program, partAt(c, Role::Body));
  return std::holds_alternative<JoinPoint>(body.held) ? childrenOf(c.program, std::get<JoinPoint>(body.held))
                                                      : Points();
}

Points linesAbove(const Call& c, Trivia::Kind kind) {
  if (!findNode(c.program, c.self) || !held<NodeRef>(c.self)) return {};
  const Node& known = c.node();
  if (c.program.isEdited(*known.tree, known.parent->range,
                         [](std::string_view text) { return Code(text).isRemark(); }))
    c.program.freshTree(c.file());
  const Node& node = c.node();
  Points found;
  for (const Trivia& line : triviaAbove(node))
    if (line.kind == kind) found.push_back(pointOf(c.program, *node.tree, line));
  return found;
}

/// The nearest function, loop, `if`, block or file from `point` up. A body is part of its owner.
std::optional<JoinPoint> regionFrom(const Call& c, std::optional<JoinPoint> point) {
  const auto isRegion = [&](const JoinPoint& each) {
    const JoinPointType& type = typeOf(c.program, each);
    if (type.name == "body") return false;
    return isA(type, "function") || isA(type, "if") || isA(type, "loop") || isA(type, "scope") ||
           isA(type, "file");
  };
  while (point && !isRegion(*point)) point = parentOf(c.program, *point);
  return point;
}

std::optional<JoinPoint> regionOf(Call& c) {
  return regionFrom(c, isA(typeOf(c.program, c.self), "function") ? parentOf(c.program, c.self) : c.self);
}

void addIdentity(Table& table) {
  table.add(
      "joinpoint",
      {
          attribute("code", "string", "The text as the user wrote it, with the edits made so far.",
                    [](Call& c) { return codeOf(c.program, c.self); }),
          attribute("joinPointType", "string", "The name of its exact type.",
                    [](Call& c) { return typeOf(c.program, c.self).name; })
              .alias("joinpointType"),
          query("instanceOf", "boolean",
                "Whether it is of one of these types, or of one that descends from them.",
                {{"...types", "(string | string[])[]"}}, isInstance),
          query("equals", "boolean", "Whether both stand for the same thing.", {{"other", "unknown"}},
                [](Call& c) {
                  const auto* other = std::get_if<JoinPoint>(&c.value(0).held);
                  return other && same(c.program, c.self, *other);
                })
              .alias("same"),
          attribute("astName", "string", "Roughly the name of Clang's class for it, such as `ForStmt`.",
                    [](Call& c) { return syntaxNameOf(c.program, c.self); }),
          attribute("astId", "string", "Tells it from every other join point.",
                    [](Call& c) { return identityOf(c.program, c.self); })
              .alias("jpId"),
          attribute("line", "number | undefined",
                    "Its first line in the user's file; for new code, the line where that was inserted.",
                    [](Call& c) { return coordinate(c, Side::Before, &Location::line); }),
          attribute("column", "number | undefined", "Its first column, from 1.",
                    [](Call& c) { return coordinate(c, Side::Before, &Location::column); }),
          attribute("endLine", "number | undefined", "Its last line.",
                    [](Call& c) { return coordinate(c, Side::After, &Location::line); }),
          attribute("endColumn", "number | undefined", "Its last column.",
                    [](Call& c) { return coordinate(c, Side::After, &Location::column); }),
          attribute("location", "string | undefined", "`file:line:column->line:column`.", locationText),
          attribute("filepath", "string | undefined", "The absolute path of its file.", filePathOf),
          attribute("filename", "string | undefined", "The name of its file, without the folder.",
                    [](Call& c) {
                      const std::optional<std::string> path = filePathOf(c);
                      return path ? std::optional(path->substr(path->rfind('/') + 1)) : path;
                    }),
          attribute("isInMacro", "boolean", "Whether its first token comes from a macro's body or argument.",
                    [](Call& c) {
                      const Node* node = findNode(c.program, c.self);
                      return node && node->is(Flag::InMacro);
                    })
              .alias("isMacro"),
          attribute("isInTemplate", "boolean", "Whether it is, or lies in, a template.",
                    [](Call& c) {
                      const Node* node = findNode(c.program, c.self);
                      return node && node->is(Flag::Templated);
                    }),
          attribute("isInSystemHeader", "boolean", "Always false: system headers have no join points.",
                    [](Call&) { return false; }),
          attribute(
              "isInsideLoopHeader", "boolean", "Whether it lies in the header of the nearest loop.",
              [](Call& c) { return isInHeaderOf(c, [](const Node& owner) { return owner.isLoop(); }); }),
          attribute("isInsideHeader", "boolean",
                    "Whether it lies in the header of the nearest loop, `if` or `switch`.",
                    [](Call& c) {
                      return isInHeaderOf(c, [](const Node& owner) {
                        return owner.isLoop() || owner.kind == Kind::If || owner.kind == Kind::Switch;
                      });
                    }),
          attribute("pragmas", "Pragma[]", "The pragmas just above it.",
                    [](Call& c) { return linesAbove(c, Trivia::Kind::Pragma); }),
          attribute("comments", "Comment[]", "The comments just above it.",
                    [](Call& c) { return linesAbove(c, Trivia::Kind::Comment); }),
      });
}

void addAncestry(Table& table) {
  table.add(
      "joinpoint",
      {
          attribute("root", "Program", "The program.", [](Call&) { return root(); }),
          attribute("parent", "Joinpoint | undefined", "What it is a part of.",
                    [](Call& c) { return parentOf(c.program, c.self); })
              .alias("astParent"),
          attribute("hasParent", "boolean", "False for the program, a type, and code that is in no file.",
                    [](Call& c) { return parentOf(c.program, c.self).has_value(); })
              .alias("hasAstParent"),
          query("ancestor", "any", "The nearest enclosing join point of that type, or undefined.",
                {{"type", "string"}},
                [](Call& c) { return ancestorOf(c.program, c.self, checkedType(c.text(0)).name); })
              .alias("getAncestor")
              .alias("chainAncestor")
              .alias("getChainAncestor"),
          attribute("chain", "string[]", "The types of the join points from the program down to it.",
                    [](Call& c) {
                      std::vector<std::string_view> names;
                      for (const JoinPoint& point : lineageOf(c))
                        names.push_back(typeOf(c.program, point).name);
                      return names;
                    }),
          attribute("depth", "number", "How many join points enclose it.",
                    [](Call& c) { return lineageOf(c).size() - 1; }),
          query("contains", "boolean", "Whether `other` lies inside it.", {{"other", "Joinpoint"}},
                [](Call& c) {
                  std::optional<JoinPoint> outer = parentOf(c.program, c.point(0));
                  while (outer && !same(c.program, *outer, c.self)) outer = parentOf(c.program, *outer);
                  return outer.has_value();
                }),
          attribute("stmt", "Statement | undefined",
                    "Itself if it is a statement, or else the nearest around it.",
                    [](Call& c) {
                      return isA(typeOf(c.program, c.self), "statement")
                                 ? c.self
                                 : ancestorOf(c.program, c.self, "statement");
                    }),
          attribute("currentRegion", "Joinpoint | undefined",
                    "The loop, `if` or block that it is or lies in, or else the function or file around it.",
                    regionOf),
          attribute("parentRegion", "Joinpoint | undefined", "The region around that one.",
                    [](Call& c) {
                      const std::optional<JoinPoint> own = regionOf(c);
                      return own ? regionFrom(c, parentOf(c.program, *own)) : own;
                    }),
      });
}

void addDescent(Table& table) {
  table.add(
      "joinpoint",
      {
          attribute("children", "Joinpoint[]", "Its parts, in the order of the source.",
                    [](Call& c) { return childrenOf(c.program, c.self); })
              .alias("astChildren"),
          attribute("numChildren", "number", "How many parts it has.",
                    [](Call& c) { return childrenOf(c.program, c.self).size(); })
              .alias("astNumChildren"),
          attribute("hasChildren", "boolean", "Whether it has parts.",
                    [](Call& c) { return !childrenOf(c.program, c.self).empty(); }),
          query("child", "Joinpoint | undefined", "One of its parts, counted from 0.", {{"index", "number"}},
                [](Call& c) { return pointAt(childrenOf(c.program, c.self), c.integer(0)); })
              .alias("getChild")
              .alias("astChild")
              .alias("getAstChild"),
          attribute("firstChild", "Joinpoint | undefined", "Its first part.",
                    [](Call& c) { return pointAt(childrenOf(c.program, c.self), 0); }),
          attribute("lastChild", "Joinpoint | undefined", "Its last part.",
                    [](Call& c) { return lastOf(childrenOf(c.program, c.self)); }),
          query("descendants", "any[]",
                "All that lies inside it, or all of one type, in the order of the source.",
                {{"type", "string", true}}, [](Call& c) { return searchedBy(c, false); })
              .alias("getDescendants"),
          query("descendantsAndSelf", "any[]", "The same, starting with itself.", {{"type", "string", true}},
                [](Call& c) { return searchedBy(c, true); })
              .alias("getDescendantsAndSelf"),
          query("firstJp", "any", "The first of its descendants of that type, or undefined.",
                {{"type", "string"}}, [](Call& c) { return pointAt(searchedBy(c, false), 0); })
              .alias("getFirstJp"),
          attribute("scopeNodes", "Joinpoint[]", "The parts of its body if it has one, or else its own.",
                    scopeNodesOf),
          attribute("siblingsLeft", "Joinpoint[]", "Its parent's earlier parts.",
                    [](Call& c) { return siblingsOn(c, Side::Before); }),
          attribute("siblingsRight", "Joinpoint[]", "Its parent's later parts.",
                    [](Call& c) { return siblingsOn(c, Side::After); }),
          attribute("leftJp", "Joinpoint | undefined", "The part just before it.",
                    [](Call& c) { return lastOf(siblingsOn(c, Side::Before)); }),
          attribute("rightJp", "Joinpoint | undefined", "The part just after it.",
                    [](Call& c) { return pointAt(siblingsOn(c, Side::After), 0); }),
      });
}

}  // namespace

void addCommon(Table& table) {
  addIdentity(table);
  addAncestry(table);
  addDescent(table);
}

}  // namespace weft::model
