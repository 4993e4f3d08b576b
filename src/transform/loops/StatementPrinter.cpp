#include "transform/loops/StatementPrinter.h"

#include <algorithm>

#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "program/Program.h"
#include "transform/code/Reindent.h"
#include "transform/loops/Storage.h"

namespace weft {
namespace {

using StatementForm = NestStatement::Form;

/// What is written in a node's place: `kept`, which is the node or a part of it, between two texts.
struct Rewrite {
  std::string before;
  const Node* kept = nullptr;
  std::string after;
};

/// Whether the name's value only ever goes into sums and products that make a subscript.
bool isOnlyIndex(const Node& name) {
  const Node* part = &name;
  while (part->role != Role::Subscript) {
    part = part->parent;
    const bool isSum =
        part->kind == Kind::Binary && (part->text == "+" || part->text == "-" || part->text == "*");
    const bool isStep = part->kind == Kind::Unary && (part->text == "++" || part->text == "--");
    if ((!isSum && !isStep && part->kind != Kind::Paren) || !isInteger(part->type) ||
        (!part->type->isSigned && part->type->size < sizeof(std::int64_t)))
      return false;
  }
  return true;
}

/// Whether javac might reject the code once this condition is decided.
bool mayLeaveUnreachable(const Node& decided) {
  for (const Node* part = &decided; part->isExpression(); part = part->parent)
    if (part->role == Role::Condition && part->parent->isLoop()) return true;
  return decided.kind == Kind::If && !jumpsOutOf(decided).empty();
}

/// One copy of a statement, on its way to text.
class Copy {
public:
  Copy(Printing& printing, const PlanNode& leaf, const Surroundings& around, const Registers& registers)
      : leaf(leaf),
        statement(printing.nest.statements[leaf.statement]),
        printing_(printing),
        context_((around.context & leaf.domain).simplified()) {
    if (!around.context.implies(leaf.domain))
      condition = printing.speller.condition(leaf.domain, around.context).text;
    if (const auto held = registers.rows.find(&leaf); held != registers.rows.end())
      for (const auto& [node, row] : held->second)
        rewrites_[node] = {row + "[", node->children(Role::Subscript).back(), "]"};
    if (const auto replaced = registers.replacements.find(&leaf); replaced != registers.replacements.end())
      for (const auto& [node, name] : replaced->second) rewrites_[node] = {name};
    for (const Decision& decision : statement.decisions) fold(decision);
    for (const Node* code : statement.nodes)
      for (const Node& node : code->subtree()) rewrite(node);
    for (const Node* code : statement.nodes) collectNames(*code);
    for (const DerivedValue& binding : statement.bindings) bind(binding, around);
    for (const DerivedValue& binding : statement.bindings) rename(*binding.variable);
  }

  /// `declares` if a declarator is to stay one.
  Statements print(bool declares, const std::string& indentation) {
    const Node& first = *statement.nodes.front();
    indentation_ = indentation;
    Statements code;
    if (statement.form == StatementForm::CopyOut) {
      code.add(first.symbol->name + " = " + storageOf(*first.symbol) + ";", true);
      return code;
    }
    const bool isFirstCopy = printing_.printed.insert(&first).second;
    if (isFirstCopy) code += commentsAbove(printing_, first);
    Snippet text;
    if (statement.form != StatementForm::Declarator) {
      text = textOf(statement.nodes, isFirstCopy) + (statement.form == StatementForm::Expression ? ";" : "");
    } else if (declares && first.parent->descendantCount == first.descendantCount + 1) {
      text = textOf({first.parent}, isFirstCopy);
    } else {
      text = (declares ? first.symbol->type->declare(first.symbol->name) : storageOf(*first.symbol)) + " = " +
             textOf({first.child(Role::Init)}, isFirstCopy) + ";";
    }
    if (statement.continues)
      text = "do { " + text + (printing_.speller.isJava() ? " } while (false);" : " } while (0);");
    else if (statement.form == StatementForm::Statements && first.kind == Kind::DeclarationStatement)
      text = "{ " + text + " }";
    const std::vector<Range>& remarks = isFirstCopy ? printing_.comments.after[&first] : std::vector<Range>();
    const auto isLineComment = [&](Range remark) { return printing_.tree.textOf(remark).starts_with("//"); };
    for (std::size_t at = 0; at < remarks.size(); ++at)
      text += (at > 0 && isLineComment(remarks[at - 1]) ? "\n" : " ") +
              printing_.program.copyOf(printing_.tree, remarks[at]);
    code.add(text, !declares && remarks.empty() &&
                       (first.kind == Kind::ExpressionStatement || first.kind == Kind::Variable));
    return code;
  }

  /// Whether `next` can share this one's condition and declarations, and those of the ones before.
  bool admits(const Copy& next) const {
    if (condition != next.condition || leaf.jamOffsets != next.leaf.jamOffsets) return false;
    const auto agrees = [](const Copy& one, const Copy& other) {
      return std::ranges::all_of(one.declarations, [&](const auto& entry) {
        const auto same = other.declarations.find(entry.first);
        return same == other.declarations.end() ? !other.names_.contains(entry.first)
                                                : same->second == entry.second;
      });
    };
    return agrees(*this, next) && agrees(next, *this) &&
           std::ranges::none_of(changed_,
                                [&](const std::string& name) { return next.names_.contains(name); });
  }

  const PlanNode& leaf;
  const NestStatement& statement;
  std::string condition;
  /// The derived variables that it needs, by name.
  std::map<std::string, std::string> declarations;

private:
  const Storage* storageFor(const Symbol& variable) const {
    for (const int index : leaf.storage)
      if (printing_.storage[index].variable->variable == &variable) return &printing_.storage[index];
    return nullptr;
  }

  std::string storageOf(const Symbol& variable) const {
    return storageText(printing_, *storageFor(variable), leaf, context_);
  }

  void fold(const Decision& decision) {
    const Node& node = *decision.node;
    const Set reached = (context_ & leaf.inPlan(decision.reached)) - leaf.inPlan(decision.tied);
    const Set holds = leaf.inPlan(decision.holds);
    const bool isTrue = reached.implies(holds);
    if ((reached.isEmpty() && decision.tied.isEmpty()) || (!isTrue && !(reached & holds).isEmpty()) ||
        !isEditable(node))
      return;
    const Node* chosen = isTrue ? decision.whenTrue : decision.whenFalse;
    if (isJava(node) && mayLeaveUnreachable(node)) return;
    const bool hasBool = printing_.tree.universe->language != Language::C;
    if (node.kind == Kind::If) {
      rewrites_[&node] = chosen ? Rewrite{"", chosen} : Rewrite{"{}"};
    } else if (!decision.whenTrue) {
      rewrites_[&node] = {isTrue ? (hasBool ? "true" : "1") : (hasBool ? "false" : "0")};
    } else if (chosen->type->canonical->unqualified == node.type->canonical->unqualified) {
      rewrites_[&node] = chosen->kind == Kind::Paren || chosen->kind == Kind::ArrayAccess ||
                                 chosen->descendantCount == 0 || node.parent->kind == Kind::Paren
                             ? Rewrite{"", chosen}
                             : Rewrite{"(", chosen, ")"};
    } else if (isInteger(node.type) || node.type->kind == Type::Kind::Floating) {
      rewrites_[&node] = {"((" + node.type->unqualified->spelling + ")(", chosen, "))"};
    }
  }

  void rewrite(const Node& node) {
    const Storage* storage = node.kind == Kind::Name && node.symbol ? storageFor(*node.symbol) : nullptr;
    const bool isRenamed = storage && storage->name != node.symbol->name;
    const bool mayOverflow = printing_.plan.reorderedOperands.contains(&node);
    if ((isRenamed || mayOverflow) && !isEditable(node))
      throw Obstacle("this would change the text of a macro that can't be expanded in place",
                     {{&node, "it is used here"}});
    if (isRenamed) rewrites_[&node] = {storageOf(*node.symbol)};
    if (!mayOverflow) return;
    // Sums in another order may pass the type's limits on the way, which only unsigned arithmetic allows.
    Rewrite& operand = rewrites_.try_emplace(&node, Rewrite{"", &node}).first->second;
    operand.before.insert(0, node.converted->size > sizeof(int) ? "(unsigned long long)(" : "(unsigned)(");
    operand.after += ")";
  }

  void rename(const Symbol& variable) {
    const std::string name = printing_.nameInside(variable);
    if (name == variable.name || !names_.contains(variable.name)) return;
    for (const Node* use : names_.at(variable.name))
      if (use->symbol == &variable) rewrites_[use] = {name};
  }

  void collectNames(const Node& node, bool isKept = false) {
    if (const auto found = rewrites_.find(&node); found != rewrites_.end() && !isKept) {
      if (found->second.kept) collectNames(*found->second.kept, found->second.kept == &node);
      return;
    }
    if (node.symbol && (node.kind == Kind::Name || node.kind == Kind::Variable))
      names_[node.symbol->name].push_back(&node);
    for (const Node& child : node.children()) collectNames(child);
  }

  void bind(DerivedValue binding, const Surroundings& around) {
    const Symbol& variable = *binding.variable;
    const auto uses = names_.find(variable.name);
    if (uses == names_.end() || around.counters.contains(variable.name)) return;
    const auto isWritten = [](const Node* use) { return use->is(Flag::Written); };
    if (std::ranges::any_of(uses->second, isWritten)) changed_.insert(variable.name);
    const auto inPlan = [&](const Affine& factor) { return leaf.inPlan(factor); };
    if (binding.number) binding.number = binding.number->mapped(inPlan);
    if (binding.address) binding.address = binding.address->mapped(inPlan);
    std::string& declaration = declarations[variable.name];
    const std::string name = printing_.nameInside(variable);
    if (!binding.number && !binding.address) {
      declaration = printing_.speller.unset(variable.type, name);
      return;
    }
    // Cutting a 64-bit index down to an int would keep the compiler from vectorizing.
    const auto indexes = [](const Node* use) { return isOnlyIndex(*use); };
    if (binding.number && !binding.wraps && variable.type->isSigned && !printing_.speller.isJava() &&
        std::ranges::all_of(uses->second, indexes))
      if (const Spelled value = printing_.speller.number(*binding.number, context_); value.isWide) {
        declaration = "long long " + variable.name + " = " + value.text + ";";
        return;
      }
    declaration = variable.type->declare(name) + " = " + valueText(printing_, binding, context_) + ";";
  }

  void collectEdits(const Node& node, EditPlan& edits) {
    for (const Node& child : node.children()) {
      if (rewrites_.contains(&child))
        edits.replace(child.range, textOf({&child}, false));
      else
        collectEdits(child, edits);
    }
  }

  Snippet textOf(const std::vector<const Node*>& nodes, bool moves, bool isKept = false) {
    const auto found = nodes.size() == 1 && !isKept ? rewrites_.find(nodes.front()) : rewrites_.end();
    if (found != rewrites_.end()) {
      const auto& [before, kept, after] = found->second;
      return before + (kept ? textOf({kept}, moves, kept == nodes.front()) : Snippet()) + after;
    }
    EditPlan edits;
    for (const Node* node : nodes) {
      if (nodes.size() > 1 && rewrites_.contains(node))
        edits.replace(node->range, textOf({node}, false));
      else
        collectEdits(*node, edits);
    }
    const Range range{nodes.front()->range.begin, nodes.back()->range.end};
    if (nodes.front()->isStatement())
      planReindent(edits, printing_.tree, range, printing_.program.indentationAt(printing_.tree, range.begin),
                   indentation_);
    Snippet copy = printing_.program.copyOf(printing_.tree, range, edits);
    if (!moves) return copy;
    printing_.changes += edits;
    return Snippet::moved(range);
  }

  Printing& printing_;
  Set context_;
  std::string indentation_;
  std::map<const Node*, Rewrite> rewrites_;
  /// The names that are left in its text.
  std::map<std::string, std::vector<const Node*>> names_;
  /// The derived variables that it assigns to.
  std::set<std::string> changed_;
};

/// Whether `copy` is a declarator that can stay one: its group holds every use of the variable.
bool keepsDeclaration(const Printing& printing, const Copy& copy, std::span<Copy> group, const PlanNode& body,
                      std::vector<int>& undeclared) {
  if (copy.statement.form != StatementForm::Declarator) return false;
  const Symbol* variable = copy.statement.nodes.front()->symbol;
  const auto index = std::ranges::find_if(
      copy.leaf.storage, [&](int at) { return printing.storage[at].variable->variable == variable; });
  const Storage& storage = printing.storage[*index];
  if (!storage.isScalar() || storage.name != variable->name || std::ranges::count(undeclared, *index) == 0)
    return false;
  for (const PlanNode* user : body.leaves()) {
    const bool isInGroup =
        std::ranges::any_of(group, [&](const Copy& member) { return &member.leaf == user; });
    if (std::ranges::count(user->storage, *index) > 0 && (!isInGroup || user < &copy.leaf)) return false;
  }
  std::erase(undeclared, *index);
  return true;
}

}  // namespace

Statements printStatements(Printing& printing, std::span<const PlanNode> leaves, const Surroundings& around,
                           const Registers& registers, const PlanNode& body, std::vector<int>& undeclared) {
  std::vector<Copy> copies;
  for (const PlanNode& leaf : leaves)
    if (!(around.context & leaf.domain).isEmpty()) copies.emplace_back(printing, leaf, around, registers);
  Statements all;
  for (auto first = copies.begin(), last = first; first != copies.end(); first = last) {
    const auto fits = [&](const Copy& next) {
      return std::all_of(first, last, [&](const Copy& member) { return member.admits(next); });
    };
    while (last != copies.end() && fits(*last)) ++last;
    const std::span<Copy> group(first, last);
    std::map<std::string, std::string> declarations;
    for (const Copy& copy : group) declarations.insert(copy.declarations.begin(), copy.declarations.end());
    Statements code;
    for (const auto& [name, declaration] : declarations) code.add(declaration);
    const bool isWholeBody = group.size() == body.body.size() && body.header.origin &&
                             registers.atEnd.empty() && registers.atStart.empty();
    const bool isNested = !first->condition.empty() || !(declarations.empty() || isWholeBody);
    for (Copy& copy : group)
      code += copy.print(keepsDeclaration(printing, copy, group, body, undeclared),
                         isNested ? printing.deeper(around.indentation) : around.indentation);
    if (!first->condition.empty())
      all.add("if (" + first->condition + ")" + code.body(around.indentation, printing.step));
    else if (!isNested)
      all += code;
    else
      all.add(code.block(around.indentation, printing.step));
  }
  return all;
}

Statements commentsAbove(Printing& printing, const Node& node) {
  Statements code;
  for (const Range comment : printing.comments.above[&node])
    code.add(printing.program.copyOf(printing.tree, comment));
  return code;
}

std::string valueText(const Printing& printing, const DerivedValue& binding, const Set& context) {
  const Type* type = binding.variable->type;
  if (binding.address) {
    if (type->kind == Type::Kind::Reference) return printing.speller.object(*binding.address, context);
    return printing.speller.address(*binding.address, context);
  }
  if (const std::optional<Affine> value = binding.number->affine())
    return printing.speller.converted(formulaOf(*value, context), type, context).text;
  if (binding.wraps)
    return "(" + type->unqualified->spelling + ")(" + printing.speller.wrapping(*binding.number, context) +
           ")";
  return Speller::cast(printing.speller.number(*binding.number, context), type).text;
}

}  // namespace weft
