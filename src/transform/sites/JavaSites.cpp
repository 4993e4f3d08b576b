#include "transform/sites/JavaSites.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "analysis/Liveness.h"
#include "base/Spelling.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/code/Reindent.h"
#include "transform/code/Repeat.h"
#include "transform/java/Flow.h"
#include "transform/sites/Reach.h"

namespace weft::java {
namespace {

bool returnsNothing(const Type* type) { return !type || type->kind == Type::Kind::Void; }

/// A `continue` needs the label to stay on its loop.
const Node& withJavaLabels(const Node& statement) {
  const Node* whole = &statement;
  while (whole->parent->kind == Kind::Label) whole = whole->parent;
  return *whole;
}

/// The locals and parameters from outside that the statement uses, in the order of their first use.
std::vector<const Symbol*> outerLocalsIn(const Node& statement) {
  std::vector<const Symbol*> found;
  for (const Node& use : statement.subtree()) {
    const Symbol* variable = use.kind == Kind::Name ? use.symbol : nullptr;
    const bool isLocal = variable && (variable->kind == Symbol::Kind::Parameter ||
                                      (variable->kind == Symbol::Kind::Variable && variable->isLocal));
    if (isLocal && !declares(statement, *variable) && std::ranges::count(found, variable) == 0)
      found.push_back(variable);
  }
  return found;
}

bool assignsTo(const Node& statement, const Symbol& variable) {
  return std::ranges::any_of(statement.subtree(), [&](const Node& use) {
    return use.kind == Kind::Name && use.symbol == &variable && use.is(Flag::Written);
  });
}

/// Whether the statement needs the value that the variable had before it, which Java then guarantees.
bool needsIncoming(const Node& statement, const Symbol& variable) {
  return !assignsTo(statement, variable) || readsIncomingValue(statement, variable) ||
         (isLiveAfter(statement, variable) && !overwrites(statement, variable));
}

/// The value of a local that is a constant. As a parameter it would be no case label, and would give a
/// conditional another type.
std::optional<std::string> constantValueIn(const Node& statement, const Symbol& variable) {
  for (const Node& use : statement.subtree()) {
    if (use.kind != Kind::Name || use.symbol != &variable || !use.constant) continue;
    if (variable.type->kind == Type::Kind::Boolean) return *use.constant != 0 ? "true" : "false";
    return std::to_string(*use.constant) + (variable.type->size == sizeof(std::int64_t) ? "L" : "");
  }
  return std::nullopt;
}

/// Whether it is a class that is declared in the method, but outside the statement.
bool isOuterLocalClass(const Symbol* named, const Node& statement) {
  return named && named->isLocal && !named->keyword.empty() &&
         std::ranges::none_of(statement.subtree(),
                              [&](const Node& part) { return part.isDeclaration() && part.symbol == named; });
}

bool needsOuterLocalClass(const Type* type, const Node& statement) {
  const auto needs = [&](const Type* part) { return needsOuterLocalClass(part, statement); };
  return type && (isOuterLocalClass(type->symbol, statement) || needs(type->element) ||
                  (type->kind == Type::Kind::Record && std::ranges::any_of(type->parameters, needs)));
}

void completeCall(Program& program, Site& site) {
  const Node& call = *site.node;
  const Node& callee = *call.child(Role::Callee);
  const CallContext context = contextOf(call);
  const auto refuse = [&](const char* reason) {
    refuseAt(program, call, fmt::format("can't tune this call of '{}': {}", nameOf(call), reason),
             "this is the site", "take the method that it calls, or the statement around it, as the site");
  };
  constexpr unsigned firstWithSwitchExpressions = 14;
  if (call.symbol && call.symbol->name == "<init>") refuse("it calls a constructor");
  if (context == CallContext::Alone && site.isVoid && call.parent->kind != Kind::Lambda)
    refuse("it stands in the header of a loop");
  if (context != CallContext::Statement && !site.isVoid &&
      call.tree->universe->standard < firstWithSwitchExpressions)
    refuse("before Java 14 an expression can't hold the code that chooses");
  site.object = program.textOf(*call.tree, {callee.range.begin, callee.name.begin});
  site.templateArguments.clear();
}

bool declaresForLater(const Node& statement) {
  const Node* own = &statement;
  while (own->kind == Kind::Case && own->child(Role::Body)) own = own->child(Role::Body);
  if (own->kind == Kind::DeclarationStatement || own->isDeclaration()) return true;
  const Node* condition = own->child(Role::Condition);
  return condition && std::ranges::count(condition->subtree(), Kind::Variable, &Node::kind) > 0;
}

/// The statement that stands for what is marked.
const Node& markedStatement(const Program& program, const Node& node) {
  const Node* statement = &node;
  while (!statement->isStatement()) {
    const Node* parent = statement->parent;
    const bool isAllOfIt =
        parent && (parent->kind == Kind::ExpressionStatement || parent->kind == Kind::Return ||
                   parent->kind == Kind::Variable || parent->kind == Kind::DeclarationStatement ||
                   (parent->kind == Kind::Binary && parent->text == "="));
    if (!isAllOfIt)
      refuseAt(program, node, "can't mark a part of an expression in Java", "this is it",
               "mark its statement");
    statement = parent;
  }
  if (statement->role == Role::Init || statement->is(Flag::Yields))
    refuseAt(program, node, "can't mark this: it is no statement by itself", "this is it",
             "mark the statement around it");
  while (statement->kind == Kind::Case && statement->child(Role::Body))
    statement = statement->child(Role::Body);
  return withJavaLabels(*statement);
}

const Node& listedAs(const Node& statement) {
  const Node* listed = &statement;
  while (listed->parent->kind == Kind::Case && !listed->parent->is(Flag::Arrow)) listed = listed->parent;
  return *listed;
}

}  // namespace

CallContext contextOf(const Node& call) {
  const Node& parent = *call.parent;
  if (parent.kind == Kind::ExpressionStatement && !parent.is(Flag::Yields))
    return parent.role == Role::Init ? CallContext::Alone : CallContext::Statement;
  const bool isAlone = parent.kind == Kind::Lambda || call.role == Role::Step ||
                       (parent.kind == Kind::Binary && parent.text == ",");
  return isAlone ? CallContext::Alone : CallContext::Operand;
}

void completeSite(Program& program, Site& site) {
  const Node& node = *site.node;
  const Type* result = node.kind == Kind::Function ? node.symbol->type->element : node.type;
  if (node.kind == Kind::Function && node.is(Flag::Constructor))
    refuseAt(program, node, "can't tune or measure a constructor", "this is it",
             "take a statement or a call inside it");
  if (node.kind == Kind::Call) completeCall(program, site);
  if (!node.isStatement()) {
    const std::string& spelling = result->unqualified->spelling;
    const bool canBeWritten = !hasWord(spelling, "capture") && spelling.find('&') == std::string::npos;
    site.resultType = canBeWritten ? spelling : "";
    return;
  }
  site.node = &withJavaLabels(node);
  site.exit = nullptr;
  for (const Node* jump : jumpsOutOf(*site.node))
    if (jump->kind != Kind::Throw) site.exit = jump;
  site.carried.clear();
  for (const Symbol* variable : outerLocalsIn(*site.node)) {
    if (!assignsTo(node, *variable)) continue;
    const bool isNeeded = needsIncoming(*site.node, *variable);
    if (isNeeded || isLiveAfter(*site.node, *variable)) site.carried.push_back(variable->name);
    if (!isNeeded) site.unset.push_back(variable->name);
  }
}

EditPlan planProbes(const Node& place, const std::vector<std::pair<std::string, std::string>>& labelled) {
  std::string probes = "{ java.lang.Object weft_probe;";
  for (const auto& [label, text] : labelled)
    probes += fmt::format(" weft_probe = {}; weft_probe = ({});", label, text);
  probes += " }";
  EditPlan plan;
  if (place.isExpression() && place.parent->kind == Kind::Lambda && returnsNothing(place.type))
    return plan.wrap(place.range, "{" + probes, ";}");
  const bool isStatement = place.kind == Kind::Call && contextOf(place) == CallContext::Statement;
  if (place.isExpression() && !isStatement && !returnsNothing(place.type))
    return plan.wrap(place.range, "weft.Tuner.same(switch (0) { default -> {" + probes + " yield ", "; } })");
  const Node* statement = place.kind == Kind::Function ? place.child(Role::Body) : &place;
  while (!statement->isStatement() || statement->role == Role::Init) statement = statement->parent;
  if (statement->kind == Kind::Block) {
    const Node* first = constructorCallIn(*statement);
    return plan.insert(first ? first->range : openingOf(*statement), Side::After, probes);
  }
  statement = &withJavaLabels(*statement);
  return listedAs(*statement).parent->kind == Kind::Block
             ? plan.insert(statement->range, Side::Before, probes)
             : plan.wrap(statement->range, "{" + probes, "}");
}

std::string standInFor(const Type* type) {
  if (returnsNothing(type)) return {};
  if (type->kind == Type::Kind::Boolean) return "false";
  const bool isNumber = type->kind == Type::Kind::Integer || type->kind == Type::Kind::Floating;
  return fmt::format("(({}) {})", type->unqualified->spelling, isNumber ? "1" : "null");
}

Range outermostMemberAround(const Program& program, const Node& node) {
  const Node* member = &node;
  while (member->parent != &outermostAround(node)) member = member->parent;
  if (member->kind == Kind::Enumerator)
    refuseAt(program, node, "can't tune code inside a constant of an enum", "this is the site",
             "tune a method of the enum that it calls");
  return member->kind == Kind::Field ? declarationGroupOf(*member) : wholeExtentOf(*member);
}

Callee calleeBeside(const Symbol& method, const std::string& name) {
  if (!hasWord(method.modifiers, "static")) return {name, true};
  return {method.owner->isLocal || method.owner->qualifiedName.empty()
              ? name
              : method.owner->qualifiedName + "." + name};
}

std::string shortened(const std::string& name, const Node& user) {
  const Node* record = user.ancestor(Kind::Record);
  const std::size_t dot = name.rfind('.');
  return record && dot != std::string::npos && name.substr(0, dot) == record->symbol->qualifiedName
             ? name.substr(dot + 1)
             : name;
}

OutlinedCopy outlineCopy(Program& program, const Node& statement, const std::string& name,
                         const std::string& leadingParameters) {
  const Node& function = *ownerFunctionOf(statement);
  const auto refuse = [&](const Node& at, const std::string& reason) {
    refuseAt(program, at, "can't specialize this statement: " + reason, "here",
             "take the method as the site");
  };
  for (const Node* jump : jumpsOutOf(statement))
    if (jump->kind != Kind::Throw) refuse(*jump, "a jump leaves it");
  for (const Node& part : statement.subtree())
    if (needsOuterLocalClass(part.type, statement) ||
        (part.kind == Kind::Member && part.symbol && isOuterLocalClass(part.symbol->owner, statement)))
      refuse(part, "it uses a class that is local to its method");
  const std::string outer = program.indentationAt(*function.tree, function.range.begin);
  const std::string inner = outer + indentationStep(program, *function.child(Role::Body));
  OutlinedCopy copy{program.reserveHandle(program.fileOf(function)), name};
  std::vector<std::string> parameters;
  if (!leadingParameters.empty()) parameters.push_back(leadingParameters);
  std::string locals, result = "void", ending;
  for (const Symbol* variable : outerLocalsIn(statement)) {
    const std::string declared = variable->type->unqualified->spelling + " " + variable->name;
    if (const std::optional<std::string> value = constantValueIn(statement, *variable)) {
      locals += fmt::format("{}final {} = {};\n", inner, declared, *value);
      continue;
    }
    const bool isPassed = needsIncoming(statement, *variable);
    if (isPassed)
      parameters.push_back(declared), copy.arguments.push_back(variable->name);
    else
      locals += inner + declared + ";\n";
    if (!assignsTo(statement, *variable)) continue;
    // A handler would see the value that the variable had when the exception was thrown.
    for (const Node* outerTry = statement.ancestor(Kind::Try); outerTry;
         outerTry = outerTry->ancestor(Kind::Try))
      if (!declares(*outerTry, *variable))
        refuse(statement,
               fmt::format("it changes '{}', which is declared outside the 'try' around it", variable->name));
    if (!isLiveAfter(statement, *variable)) continue;
    if (!ending.empty()) refuse(statement, "it changes more than one local variable that is read later");
    result = variable->type->unqualified->spelling;
    ending = fmt::format("\n{}return {};", inner, variable->name);
    copy.callee = variable->name + " = " + name;
  }
  const std::string& generics = function.symbol->typeParameters;
  // Only generated code calls it, which needs no handler.
  const std::string header = fmt::format(
      "private {}{}{} {}({}) throws java.lang.Throwable {{\n", function.is(Flag::Static) ? "static " : "",
      generics.empty() ? "" : generics + " ", result, name, joinedWith(parameters, ", "));
  const Snippet text = header + locals + inner +
                       indentedCopy(program, *statement.tree, wholeExtentOf(statement), inner, {}) +
                       (ending + "\n" + outer + "}");
  program.apply(*function.tree,
                EditPlan().insert(wholeExtentOf(function), Side::Before,
                                  Snippet::marked(copy.function.state().mark, text) + ("\n\n" + outer)));
  return copy;
}

void guardStretch(Program& program, const Node& first, const Node& last, const StretchCode& code) {
  const Tree& tree = *first.tree;
  const std::string opening = code.opened + " try {", closing = "} finally { " + code.end + " }";
  EditPlan plan;
  const Node* body = first.kind == Kind::Function ? first.child(Role::Body) : &first;
  if (body->kind == Kind::Block && &first == &last && body->role == Role::Body && !isSwitch(*body->parent)) {
    const Node* call = constructorCallIn(*body);
    const Range inside{call ? call->range.end : openingOf(*body).end, closingOf(*body).begin};
    if (inside.empty())
      plan.insert(closingOf(*body), Side::Before, Snippet::hidden(opening + closing));
    else
      addWrap(plan, inside, Snippet::hidden(" " + opening), Snippet::hidden(closing + " "), layer::bodyEdge);
    return program.apply(tree, plan);
  }
  const Node *begin = &markedStatement(program, first), &end = markedStatement(program, last);
  const Node& holder = *listedAs(*begin).parent;
  if (&end < begin || &holder != listedAs(end).parent)
    refuseAt(program, last, "can't mark from one statement to another that doesn't follow it in its block",
             "this is the last one");
  if (const Node* call = holder.kind == Kind::Block ? constructorCallIn(holder) : nullptr;
      call && begin <= call) {
    if (&end <= call)
      refuseAt(program, first, "can't mark the call of a constructor, which must come first", "this is it");
    begin = nextSiblingOf(*call);
  }
  const std::string newLine = "\n" + program.indentationAt(tree, begin->range.begin);
  if (holder.kind != Kind::Block) {
    addWrap(plan, begin->range, Snippet::hidden("{ " + opening + " "), Snippet::hidden(" " + closing + " }"),
            layer::ordinary);
    return program.apply(tree, plan);
  }
  // What the stretch declares must stay in scope, so the `try` then goes on to the end of the block or case.
  const Node* reach = &listedAs(*begin);
  bool isExtended = declaresForLater(*reach);
  for (const Node* next = nextSiblingOf(*reach); next && (next <= &end || isExtended);
       next = nextSiblingOf(*next)) {
    if (next->kind == Kind::Case && next <= &end)
      refuseAt(program, *next, "can't mark statements that have a case among them",
               "control may jump to here", "mark each case by itself");
    if (next->kind == Kind::Case) break;
    isExtended = isExtended || declaresForLater(*next);
    reach = next;
  }
  if (reach->range.end > end.range.end)
    addEdit(plan, end.range, Side::After, Snippet::hidden(" " + code.end), layer::ordinary);
  addWrap(plan, {begin->range.begin, reach->range.end}, Snippet::hidden(opening + newLine),
          Snippet::hidden(" " + closing), layer::ordinary);
  program.apply(tree, plan);
}

}  // namespace weft::java
