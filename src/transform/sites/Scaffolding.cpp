#include "transform/sites/Scaffolding.h"

#include "transform/code/Declarator.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/code/Reindent.h"
#include "transform/sites/JavaSites.h"
#include "transform/sites/Reach.h"

namespace weft {
namespace {

/// Every line but the first starts with `indentation`.
std::string inLocalStyle(const Program& program, const Node& near, std::string_view text,
                         const std::string& indentation) {
  const Node* body = near.kind == Kind::Function ? near.child(Role::Body) : nullptr;
  const std::string step = indentationStep(program, body ? *body : near);
  std::string result;
  bool startsLine = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (character == '\t' && startsLine) {
      result += step;
      continue;
    }
    result += character;
    startsLine = character == '\n';
    if (startsLine && !text.substr(at + 1).starts_with('\n')) result += indentation;
  }
  return result;
}

const Node& statementAround(const Program& program, const Node& node) {
  const Node* statement = &node;
  const auto standsAlone = [](const Node& one) {
    return one.isStatement() && (one.parent->kind == Kind::Block || one.role != Role::Init);
  };
  while (statement && !standsAlone(*statement)) statement = statement->parent;
  if (!statement)
    refuseAt(program, node, "can't put a point of a tuner here: it is outside any function",
             "this is the place", "name a function, a call or a statement");
  while (isJava(node) && statement->parent->kind == Kind::Label) statement = statement->parent;
  return *statement;
}

}  // namespace

void scaffoldAbove(Program& program, const Node& node, std::string_view text) {
  const Range anchor =
      isJava(node) ? java::outermostMemberAround(program, node) : wholeExtentOf(outermostAround(node));
  const std::string indentation = isJava(node) ? program.indentationAt(*node.tree, anchor.begin) : "";
  const std::string lead = startsLine(*node.tree, anchor.begin) ? "" : "\n";
  const Snippet code =
      Snippet::hidden(lead + inLocalStyle(program, node, text, indentation) + "\n\n" + indentation);
  program.apply(*node.tree, EditPlan().insert(anchor, Side::Before, code));
}

void scaffoldBefore(Program& program, const Node& node, std::string_view text) {
  if (node.kind == Kind::Function) {
    const Node* definition = definitionOf(program, node);
    if (!definition)
      refuseAt(program, node, "can't put a point of a tuner in a function whose source is not in this weave",
               "it is only declared here");
    return scaffoldInside(program, *definition, text, {});
  }
  const Node& statement = statementAround(program, node);
  if (statement.kind == Kind::Block && isBodyOrBranch(statement))
    return scaffoldInside(program, statement, text, {});
  const Range anchor = wholeExtentOf(statement);
  const std::string indentation = program.indentationAt(*node.tree, statement.range.begin);
  const Snippet code =
      Snippet::hidden(inLocalStyle(program, statement, std::string(text) + "\n", indentation));
  const bool isListed = statement.parent->kind == Kind::Block;
  program.apply(*node.tree, isListed ? EditPlan().insert(anchor, Side::Before, code)
                                     : EditPlan().wrap(anchor, "{ " + code, "\n" + indentation + "}"));
}

void scaffoldInside(Program& program, const Node& scope, std::string_view first, std::string_view last) {
  const Node* block = scope.kind == Kind::Function ? scope.child(Role::Body) : &scope;
  if (block->kind == Kind::Try) block = block->child(Role::Body);
  const Tree& tree = *block->tree;
  const std::string inner = innerIndentation(program, *block);
  const Range opening = openingOf(*block), closing = closingOf(*block);
  const auto lines = [&](const std::string& text) {
    return Snippet::hidden(inLocalStyle(program, *block, text, inner));
  };
  EditPlan plan;
  plan.insert(opening, Side::After,
              lines("\n" + std::string(first) + (endsLine(tree, opening.end) ? "" : "\n")));
  if (!last.empty()) {
    const std::string outer = program.indentationAt(tree, closing.begin);
    const bool isAligned = startsLine(tree, closing.begin) && inner.starts_with(outer);
    const std::string lead = isAligned ? inner.substr(outer.size()) : "\n" + inner;
    plan.insert(closing, Side::Before, lead + lines(std::string(last)) + ("\n" + outer));
  }
  program.apply(tree, plan);
}

void scaffoldAround(Program& program, const Node& node, std::string_view before, std::string_view after) {
  const std::string indentation = program.indentationAt(*node.tree, node.range.begin);
  const auto hidden = [&](std::string_view text) {
    return Snippet::hidden(inLocalStyle(program, node, text, indentation));
  };
  program.apply(*node.tree, EditPlan().wrap(node.range, hidden(before), hidden(after)));
}

void keepOutOfLine(Program& program, const Handle& function) {
  program.atFinish([&program, function] {
    const Node& node = program.node(function);
    program.apply(*node.tree, EditPlan().insert({qualifierOf(node).begin, node.name.end}, Side::Before,
                                                Snippet::hidden("__attribute__((noinline)) ")));
  });
}

Handle enclose(Program& program, const Handle& statement) {
  const Node& node = program.nodeToEdit(statement);
  const std::string outer = program.indentationAt(*node.tree, node.range.begin);
  const std::string inner = outer + indentationStep(program, node);
  EditPlan plan;
  addWrap(plan, wholeExtentOf(node), "{\n" + inner, "\n" + outer + "}", layer::closest);
  planReindent(plan, *node.tree, wholeExtentOf(node), outer, inner);
  program.apply(*node.tree, plan);
  program.freshTree(statement.file());
  return program.handleOf(*program.node(statement).ancestor(Kind::Block));
}

}  // namespace weft
