#include "model/Search.h"

#include <fmt/core.h>

#include "base/Spelling.h"
#include "transform/code/Lookup.h"
#include "transform/code/PlanStatement.h"

namespace weft::model {
namespace {

using View = NodeRef::View;

bool mayUseOperator(std::string_view text) {
  const Code code(std::string(text.substr(std::min(text.find_first_not_of(", "), text.size()))) + ";");
  const bool onlyDeclares = code.declares() && !code.mentions({"="});
  return std::ranges::any_of(code.tokens(), [&](const CodeToken& token) {
    return token.kind == CodeToken::Kind::Punctuation && !token.is({",", ";", "{", "}", "::"}) &&
           (!onlyDeclares || !token.is({"*", "&", "&&", "<", ">"}));
  });
}

/// Whether new text could hold a join point of that type. It errs toward yes.
bool mayHold(const JoinPointType& type, const Universe& universe, std::string_view text) {
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(
        parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
  };
  const auto says = [&](std::initializer_list<std::string_view> words) {
    return has(words) && Code(text).mentions(words);
  };
  if (has({"include"}) && has({"#"}) && !isA(type, "statement") && !isA(type, "expression") &&
      !isA(type, "namedDecl"))
    return true;
  if (type.name == "loop") return says({"for", "while"});
  if (type.name == "if" || type.name == "switch") return says({type.name});
  if (type.name == "returnStmt") return says({"return"});
  if (universe.language == Language::Java) {
    if (type.name == "lambda") return has({"->"});
    if (type.name == "include") return says({"import"});
    // A method or class may be declared inside any expression, but only after one of these.
    const bool mayOpenClass = says({"class", "interface", "enum", "record"}) || (has({"{"}) && says({"new"}));
    if (isA(type, "record")) return mayOpenClass;
    if (isA(type, "function"))
      return mayOpenClass ||
             (has({"("}) &&
              (has({"@"}) || says({"public", "protected", "private", "static", "void", "throws"}) ||
               Code(text).mayDeclareFunction()));
  }
  if (type.name == "arrayAccess" || type.name == "lambda") return has({"["});
  if (isA(type, "function")) return has({"("}) && Code(text).mayDeclareFunction();
  if (isA(type, "record")) return says({"struct", "class", "union"});
  if (isA(type, "call")) return has({"("}) || (universe.language == Language::Cpp && mayUseOperator(text));
  if (isA(type, "pragma")) return has({"pragma", "_Pragma"});
  if (type.name == "comment") return has({"//", "/*"});
  return type.name != "include";
}

bool isLine(const Trivia& trivia) { return trivia.kind <= Trivia::Kind::Include; }

bool isScaffolding(const Program& program, const Node& node) { return program.originOf(node).hidden; }

bool isScaffolding(const Program& program, const Tree& tree, const Trivia& line) {
  return isScaffolding(program, Node{.range = line.range, .tree = &tree});
}

View viewOf(const JoinPoint& point) {
  const auto* ref = held<NodeRef>(point);
  return ref ? ref->view : View::Plain;
}

/// What `stmt` means in LARA: no loop, `if` or block, and nothing in a header.
bool isPlainStatement(const Node& node) {
  return isFreeStatement(node) && !node.isLoop() && node.kind != Kind::If && node.kind != Kind::Block;
}

void addDescendants(Program& program, const JoinPoint& point, const Search& search, Points& found) {
  const JoinPointType& wanted = typeNamed(search.type);
  const std::shared_ptr<const Universe> universe = nodeOf(program, point).tree->universe;
  const Node& top =
      freshNodeOf(program, point, [&](std::string_view text) { return mayHold(wanted, *universe, text); });
  const Tree& tree = *top.tree;
  const auto isWanted = [&](const JoinPointType* type) {
    while (type && type != &wanted) type = type->parent;
    return type != nullptr;
  };
  const bool wantsLines =
      isA(wanted, "pragma") || isWanted(&typeNamed("comment")) || isWanted(&typeNamed("include"));
  const bool wantsViews = !search.accepts && (isA(wanted, "statement") || !wanted.parent);
  const bool includesTop = viewOf(point) != View::Plain;
  const Range range = viewOf(point) == View::Body ? wholeExtentOf(top) : top.range;
  std::span<const Trivia> lines = wantsLines ? triviaIn(tree, range) : std::span<const Trivia>();
  const auto addLinesBefore = [&](Offset end) {
    for (; !lines.empty() && lines[0].range.begin < end; lines = lines.subspan(1))
      if (isLine(lines[0]) && isWanted(&typeOf(tree, lines[0])) && !isScaffolding(program, tree, lines[0]))
        found.push_back(pointOf(program, tree, lines[0]));
  };
  const bool skipsFunctions = search.staysInFunction && top.kind != Kind::File && top.kind != Kind::Record &&
                              top.kind != Kind::Namespace;
  for (const Node* node = includesTop ? &top : &top + 1; top.contains(*node); ++node) {
    addLinesBefore(node->range.begin);
    const View outer = wantsViews && node != &top ? outerViewOf(*node) : View::Plain;
    if (outer != View::Plain && isWanted(&typeOf(*node, outer)) && !isScaffolding(program, *node))
      found.push_back(pointOf(program, *node, outer));
    if (isWanted(&typeOf(*node)) && (!search.accepts || search.accepts(*node)) &&
        !isScaffolding(program, *node))
      found.push_back(pointOf(program, *node));
    if (skipsFunctions && node->kind == Kind::Function) node += node->descendantCount;
  }
  addLinesBefore(range.end);
}

void addChildren(Program& program, const Node& parent, Points& found) {
  const Tree& tree = *parent.tree;
  const bool listsLines = parent.kind == Kind::File || parent.kind == Kind::Block ||
                          parent.kind == Kind::Record || parent.kind == Kind::Namespace;
  Offset at = parent.range.begin;
  const auto addLinesBefore = [&](Offset end) {
    for (const Trivia& line : listsLines ? triviaIn(tree, {at, end}) : std::span<const Trivia>())
      if (isLine(line) && !isScaffolding(program, tree, line)) found.push_back(pointOf(program, tree, line));
  };
  for (const Node& child : parent.children()) {
    addLinesBefore(child.range.begin);
    at = child.range.end;
    if (isScaffolding(program, child))
      addChildren(program, child, found);
    else
      found.push_back(pointOf(program, child, outerViewOf(child)));
  }
  addLinesBefore(parent.range.end);
}

bool isPartOfSource(Program& program, const JoinPoint& point) { return findNode(program, point) != nullptr; }

}  // namespace

const JoinPointType& checkedType(std::string_view name) {
  if (name == "stmt") name = "statement";
  if (name == "app") name = "program";
  if (name == "expr") name = "expression";
  if (const JoinPointType* type = findType(name)) return *type;
  std::vector<std::string> names;
  for (const JoinPointType* type : joinPointTypes()) names.emplace_back(type->name);
  throw Error(fmt::format("there is no join point type '{}'", name), didYouMean(name, names));
}

Points descendantsOf(Program& program, const JoinPoint& point, const Search& search) {
  Points found;
  if (isPartOfSource(program, point)) {
    addDescendants(program, point, search, found);
  } else if (held<std::monostate>(point)) {
    // A parse may find more headers.
    for (std::size_t i = 0; i < program.files().size(); ++i) {
      const JoinPoint file = pointOf(*program.files()[i]);
      if (isA(*file.type, search.type)) found.push_back(file);
      if (search.type != "file") addDescendants(program, file, search, found);
    }
  } else if (held<Detached>(point)) {
    nodeOf(program, point);
  }
  return found;
}

Points childrenOf(Program& program, const JoinPoint& point) {
  if (held<std::monostate>(point)) return descendantsOf(program, point, {"file"});
  if (!isPartOfSource(program, point) && !held<Detached>(point)) return {};
  const Node& node = freshNodeOf(program, point);
  if (viewOf(point) != View::Plain) return {pointOf(program, node)};
  Points found;
  addChildren(program, node, found);
  return found;
}

std::optional<JoinPoint> parentOf(Program& program, const JoinPoint& point) {
  if (held<SourceFile*>(point)) return root();
  const Node* node = findNode(program, point);
  if (node && viewOf(point) == View::Plain && outerViewOf(*node) != View::Plain)
    return pointOf(program, *node, outerViewOf(*node));
  const Place place = placeOf(program, point);
  if (!place.tree) return std::nullopt;
  const Node* parent = node ? node->parent : &nodeAround(*place.tree, place.range);
  while (parent->parent && isScaffolding(program, *parent)) parent = parent->parent;
  return pointOf(program, *parent);
}

std::optional<JoinPoint> ancestorOf(Program& program, const JoinPoint& point, std::string_view type) {
  std::optional<JoinPoint> outer = parentOf(program, point);
  while (outer && !isA(*outer->type, type)) outer = parentOf(program, *outer);
  return outer;
}

void addSearches(Table& table, std::string_view owner, std::initializer_list<std::string_view> types) {
  for (const std::string_view type : types)
    table.addSelect(owner, type == "expression" ? "expr" : type, type, Run(std::function([type](Call& c) {
                      return c.toValue(descendantsOf(c.program, c.self, {type, nullptr, true}));
                    })));
}

void addStatementSearches(Table& table, std::string_view owner) {
  table.addSelect(owner, "stmt", "statement", [](Call& c) {
    return descendantsOf(c.program, c.self, {"statement", isPlainStatement, true});
  });
  table.addSelect(owner, "childStmt", "statement", [](Call& c) { return childrenOfType(c, "statement"); });
}

Points childrenOfType(const Call& call, std::string_view type) {
  Points children = childrenOf(call.program, call.self);
  std::erase_if(children, [&](const JoinPoint& child) { return !isA(*child.type, type); });
  return children;
}

std::vector<const Node*> partsAt(const Call& call, Role role) {
  Program& program = call.program;
  const Node& node = call.node();
  const std::vector<const Node*> parts = node.children(role);
  const auto isGone = [&](const Node* part) { return program.isGone(program.handleOf(*part)); };
  // A list grows only by edits between its items, and a missing part is written outside the body.
  const Node* body = node.child(node.kind == Kind::If ? Role::Then : Role::Body);
  const bool isList = role == Role::Parameter || role == Role::Argument;
  Range outside = node.range;
  if (body && role == Role::Else)
    outside.begin = body->range.end - 1;
  else if (body && node.kind == Kind::DoWhile)
    outside.begin = body->range.end;
  else if (body && (parts.empty() || isList))
    outside.end = node.tree->textOf({0, wholeExtentOf(*body).begin}).find_last_not_of(" \t\r\n") + 1;
  const auto addsPart = [&](std::string_view text) {
    return text.find(role == Role::Body ? "{" : role == Role::Else ? "else" : "") != std::string_view::npos;
  };
  const bool mayBeNew = (parts.empty() || isList) && program.writes(*node.tree, outside, addsPart);
  if (mayBeNew || (program.isEdited(*node.tree, node.range) && std::ranges::any_of(parts, isGone)))
    program.freshTree(call.file());
  return call.node().children(role);
}

const Node* partAt(const Call& call, Role role) {
  const std::vector<const Node*> parts = partsAt(call, role);
  return parts.empty() ? nullptr : parts[0];
}

}  // namespace weft::model
