#include "transform/code/Stretch.h"

#include <algorithm>
#include <set>

#include "analysis/Liveness.h"
#include "transform/code/Insert.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"

namespace weft {
namespace {

bool isJumpLabel(const Node& node) { return node.kind == Kind::Case || node.kind == Kind::Label; }

const Node& withItsLabels(const Node& statement) {
  const Node* listed = &statement;
  while (isJumpLabel(*listed->parent)) listed = listed->parent;
  return *listed;
}

const Node& withoutLabels(const Node& statement) {
  const Node* body = isJumpLabel(statement) ? statement.child(Role::Body) : nullptr;
  return body ? withoutLabels(*body) : statement;
}

bool listsNodes(const Node& node) {
  return node.kind == Kind::Block || node.kind == Kind::Record || node.kind == Kind::Namespace ||
         node.kind == Kind::File;
}

/// Neighbouring nodes and all inside them.
class NodeRun {
public:
  NodeRun(const Node& first, const Node& last)
      : nodes_(&first, &last + last.descendantCount + 1), callable_(first.enclosingCallable()) {}

  bool holds(const Node& node) const { return &node >= nodes_.data() && &node <= &nodes_.back(); }

  /// The labels that can be reached from outside.
  std::vector<const Node*> entrances() const {
    return find([&](const Node& node) {
      if (node.kind == Kind::Case) return !holds(*node.ancestor(Kind::Switch));
      return node.kind == Kind::Label && std::ranges::any_of(callable_->subtree(), [&](const Node& jump) {
               return jump.kind == Kind::Goto && !holds(jump) && mayReach(jump, node);
             });
    });
  }

  /// The jumps that may leave it, but for `return`.
  std::vector<const Node*> exits() const {
    return find([&](const Node& node) {
      if (node.kind == Kind::Goto)
        return !node.symbol ||
               std::ranges::none_of(nodes_, [&](const Node& label) { return mayReach(node, label); });
      const Node* target = isJump(node) && node.kind != Kind::Return ? targetOf(node) : nullptr;
      return target && !holds(*target);
    });
  }

  /// Compilers let a variable with a cleanup have such a scope.
  bool canBeScope() const {
    return entrances().empty() && std::ranges::all_of(exits(), [](const Node* jump) {
             return jump->kind != Kind::Goto || jump->symbol;
           });
  }

private:
  /// A computed goto has no symbol.
  static bool mayReach(const Node& jump, const Node& label) {
    return label.kind == Kind::Label && (!jump.symbol || jump.symbol->name == label.text);
  }

  template <class Test>
  std::vector<const Node*> find(const Test& test) const {
    std::vector<const Node*> found;
    for (const Node& node : nodes_)
      if (test(node) && node.enclosingCallable() == callable_) found.push_back(&node);
    return found;
  }

  std::span<const Node> nodes_;
  const Node* callable_;
};

bool isWholeBody(const Node& node) {
  return node.parent == node.enclosingCallable() && node.role == Role::Body;
}

/// The nearest block or body around `node` that can have the variable; null outside any.
const Node* holderFor(const Node& node) {
  for (const Node* outer = &node; outer && outer != node.enclosingCallable(); outer = outer->parent) {
    if (outer->kind != Kind::Block && !isBodyOrBranch(*outer)) continue;
    if (isWholeBody(*outer) || NodeRun(*outer, *outer).canBeScope()) return outer;
  }
  return nullptr;
}

bool startsThreads(const Node& block) {
  return std::ranges::any_of(triviaAbove(block), [&](const Trivia& line) {
    return line.kind == Trivia::Kind::Pragma && pragmaText(*block.tree, line).starts_with("omp parallel");
  });
}

void guardBody(Program& program, const Node& body, const StretchCode& code) {
  const Node& block = body.kind == Kind::Try ? *body.child(Role::Body) : body;
  const Range opening = openingOf(block);
  const std::string lead = endsLine(*body.tree, opening.end) ? "\n" + innerIndentation(program, block) : " ";
  program.apply(*body.tree, EditPlan().insert(opening, Side::After, Snippet::hidden(lead + code.opened)));
}

void guardInBraces(Program& program, const Node& statement, const StretchCode& code) {
  // Where nothing may be inserted, as between collapsed loops, this refuses.
  program.tryOut([&] { insertCode(program, statement, Side::Before, "(void)0;"); });
  const std::string newLine = "\n" + program.indentationAt(*statement.tree, statement.range.begin);
  program.apply(*statement.tree,
                EditPlan().wrap(extentOf(statement).range, Snippet::hidden("{ " + code.opened + newLine),
                                Snippet::hidden(newLine + "}")));
}

void guardFromHolder(Program& program, const Node& first, const Node& last, const StretchCode& code) {
  if (code.begin.empty())
    refuseAt(program, first, "can't count here: a jump leads into this statement", "this is the statement");
  const Node* statement = &first;
  while (statement && !statement->isStatement()) statement = statement->parent;
  const Node* holder = holderFor(first);
  // What a directive governs may run on other threads than the block around it.
  if (!holder || (first.isExpression() && statement && extentOf(*statement).isGoverned)) {
    insertCode(program, first, Side::Before, code.opened);
    insertCode(program, last, Side::After, code.end);
    return;
  }
  const auto edit = [&] {
    insertAtStart(program, *holder, code.closed);
    const NodeRun run(first, last);
    std::set<const Node*> starts{&withoutLabels(first)};
    for (const Node* label : run.entrances()) starts.insert(&withoutLabels(*label));
    for (const Node* start : starts)
      insertCode(program, *start, Side::Before,
                 (isJumpLabel(*start->parent) ? "if (!" + code.variable + ") " : "") + code.begin);
    for (const Node* jump : run.exits()) insertCode(program, *jump, Side::Before, code.end);
    if (!isJump(withoutLabels(last))) insertCode(program, withoutLabels(last), Side::After, code.end);
  };
  program.tryOut(edit);
  edit();
}

}  // namespace

void guardStretch(Program& program, const Node& first, const Node& last, const StretchCode& code) {
  const Node* callable = first.kind == Kind::Function ? &first : first.enclosingCallable();
  if (callable && callable->is(Flag::Constexpr))
    refuseAt(program, first, "can't mark code in a constexpr function: the compiler may run it",
             "this is the code", "mark its calls instead");
  if (first.kind == Kind::Function) return guardBody(program, *first.child(Role::Body), code);
  if (&first != &last && (&last < &first || withItsLabels(first).parent != withItsLabels(last).parent))
    refuseAt(program, last, "can't mark from one statement to another that doesn't follow it in its block",
             "this is the last one");
  if (&first == &last && isWholeBody(first)) return guardBody(program, first, code);
  const bool hasOwnScope = first.isLoop() || first.kind == Kind::Block || first.kind == Kind::If ||
                           first.kind == Kind::Switch || first.kind == Kind::Try;
  if (&first != &last || !first.isStatement() || !(hasOwnScope || extentOf(first).isGoverned) ||
      !NodeRun(first, first).canBeScope())
    return guardFromHolder(program, first, last, code);
  if (first.kind == Kind::Block && !startsThreads(first)) return guardBody(program, first, code);
  guardInBraces(program, first, code);
}

std::vector<const Node*> nodesBetween(const Program& program, const Tree& tree, Range begin, Range end) {
  const auto firstFrom = [&](Offset offset) {
    const auto found =
        std::ranges::find_if(tree.nodes, [&](const Node& node) { return node.range.begin >= offset; });
    return found != tree.nodes.end() && found->range.begin < end.begin ? &*found : nullptr;
  };
  const Node* first = firstFrom(begin.end);
  if (!first) return {};
  const Node* around = first->parent;
  while (!listsNodes(*around)) around = around->parent;
  std::vector<const Node*> nodes{first};
  const Node& listed = withItsLabels(*first);
  for (const Node* next = listed.parent == around ? nextSiblingOf(listed) : nullptr;
       next && next->range.begin < end.begin; next = nextSiblingOf(*next))
    nodes.push_back(next);
  const Offset last = nodes.back()->range.end;
  const bool isWhole = first->isStatement() ? first->role != Role::Init : first->parent == around;
  const bool isInside =
      around->kind == Kind::File || (around->range.begin < begin.begin && end.end <= around->range.end);
  if (isWhole && last <= end.begin && !firstFrom(last) && isInside &&
      (first->parent->kind == Kind::File || first->parent->range.begin < begin.begin))
    return nodes;
  throw Error(
      {.location = program.locationOf(tree, end),
       .message =
           "a concept must end in the block where it begins, and hold whole statements, functions or classes",
       .notes = {{program.locationOf(tree, begin), "it begins here"}},
       .help = "for code in several blocks, put a pair with the same name in each"});
}

}  // namespace weft
