#include "transform/loops/Printing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "analysis/Liveness.h"
#include "program/Program.h"

namespace weft {
namespace {

std::string stepWithinNest(const Program& program, const Node& root) {
  const std::string own = program.indentationAt(*root.tree, root.range.begin);
  for (const Node& node : root.descendants()) {
    if (!node.isStatement() || node.kind == Kind::Block) continue;
    const std::string inner = program.indentationAt(*root.tree, node.range.begin);
    if (inner.size() > own.size() && inner.starts_with(own)) return inner.substr(own.size());
  }
  const std::string outer = program.indentationAt(*root.tree, root.parent->range.begin);
  return own.size() > outer.size() && own.starts_with(outer) ? own.substr(outer.size()) : "  ";
}

bool holdsTiles(const PlanNode& node, const std::string& word) {
  return (node.header.strip && hasWord(node.header.strip->text, word)) ||
         std::ranges::any_of(node.body, [&](const PlanNode& child) { return holdsTiles(child, word); });
}

bool holdsBlocks(const PlanNode& node) {
  return node.header.block || std::ranges::any_of(node.body, holdsBlocks);
}

}  // namespace

void Statements::add(Snippet statement, bool standsAlone) {
  statements_.push_back(std::move(statement));
  standsAlone_ = standsAlone;
}

Statements& Statements::operator+=(const Statements& other) {
  for (const Snippet& statement : other.statements_) add(statement, other.standsAlone_);
  return *this;
}

Statements Statements::hidden() const {
  Statements unseen;
  for (const Snippet& statement : statements_) unseen.add(Snippet::hidden(statement));
  return unseen;
}

bool Statements::uses(const std::string& name) const {
  return std::ranges::any_of(statements_,
                             [&](const Snippet& statement) { return hasWord(statement.flatText(), name); });
}

Snippet Statements::block(const std::string& indentation, const std::string& step) const {
  Snippet text = "{";
  const Snippet newLine = "\n" + indentation + step;
  for (const Snippet& statement : statements_) text += newLine + statement;
  return text + (empty() ? "}" : "\n" + indentation + "}");
}

Snippet Statements::body(const std::string& indentation, const std::string& step) const {
  return standsAlone() ? "\n" + indentation + step + only() : " " + block(indentation, step);
}

bool Storage::isAllocated() const {
  constexpr std::int64_t mostOnStack = 1024;
  return length && length->constant().value_or(mostOnStack + 1) > mostOnStack;
}

Printing::Printing(Program& program, const NestPlan& plan)
    : program(program),
      plan(plan),
      nest(*plan.nest),
      tree(*nest.roots.front()->tree),
      speller(isJava(tree)),
      comments(commentsOf(nest)),
      step(stepWithinNest(program, *nest.roots.front())),
      hasBlocks(holdsBlocks(plan.root)) {}

void Printing::restart(const Printing& earlier) {
  given_ = earlier.given_;
  changes = earlier.changes;
  printed = earlier.printed;
}

std::string Printing::freshName(const std::string& wanted) {
  const auto isTaken = [&](const std::string& name) {
    const auto usesIt = [&](const NestParameter& argument) { return hasWord(argument.text, name); };
    return given_.contains(name) || tree.universe->identifiers.contains(name) ||
           tree.universe->macros.contains(name) || std::ranges::any_of(plan.arguments, usesIt) ||
           holdsTiles(plan.root, name);
  };
  std::string name = wanted;
  for (int number = 2; isTaken(name); ++number) name = fmt::format("{}_{}", wanted, number);
  given_.insert(name);
  return name;
}

std::string Printing::nameInside(const Symbol& variable) {
  if (!speller.isJava() ||
      std::ranges::any_of(nest.roots, [&](const Node* root) { return declares(*root, variable); }))
    return variable.name;
  const auto [known, isNew] = renamed_.try_emplace(&variable);
  if (isNew) known->second = freshName(variable.name + "_own");
  given_.insert(known->second);
  return known->second;
}

std::string Printing::nameFor(const std::string& text, const std::string& suffix) {
  constexpr std::size_t longest = 24;
  std::string name;
  for (const char byte : text.starts_with("this->") || text.starts_with("this.")
                             ? text.substr(text.find_first_of(">."))
                             : text) {
    const bool isKept =
        std::isalnum(static_cast<unsigned char>(byte)) && (!name.empty() || !std::isdigit(byte));
    if (isKept || (!name.empty() && name.back() != '_')) name += isKept ? byte : '_';
  }
  while (name.ends_with('_')) name.pop_back();
  if (name.empty() || name.size() > longest || name.starts_with("long_long")) name = "value";
  return freshName(name + suffix);
}

std::string Printing::pragma(const std::string& words) const {
  return nest.roots.front()->is(Flag::InMacro) ? "_Pragma(\"" + words + "\")" : "#pragma " + words;
}

}  // namespace weft
