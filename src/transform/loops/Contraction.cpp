#include "transform/loops/Contraction.h"

#include <algorithm>
#include <ranges>

#include "transform/loops/LaneStatement.h"
#include "transform/loops/Packs.h"

namespace weft {
namespace {

class ContractionReader {
public:
  ContractionReader(const Nest& nest, const std::vector<PlanNode*>& path)
      : nest_(nest), leaf_(*path.back()), found_{path} {}

  std::optional<Contraction> read() {
    const NestStatement& statement = nest_.statements[leaf_.statement];
    const Node* code = statement.nodes.front();
    if (statement.nodes.size() != 1 || code->kind != Kind::ExpressionStatement) return std::nullopt;
    assignment_ = &code->child(Role::Operand)->withoutParens();
    if (assignment_->kind != Kind::Binary) return std::nullopt;
    const Node& target = assignment_->child(Role::Left)->withoutParens();
    found_.target = accessAt(nest_, leaf_.statement, target, true);
    if (!found_.target || !found_.target->path.isNameable()) return std::nullopt;

    const VariableNames chosen = variablesOfOperand(nest_, leaf_, target);
    std::vector<const PlanNode*> outputs;
    for (const PlanNode* loop : found_.path | std::views::reverse | std::views::drop(1)) {
      if (chosen.contains(loop->header.variable))
        outputs.push_back(loop);
      else if (!found_.depth)
        found_.depth = loop;
    }
    if (!found_.depth || outputs.empty()) return std::nullopt;
    chooseRoles(outputs);
    if (!found_.rows) return std::nullopt;
    return found_;
  }

private:
  /// `outputs` are from the inside out.
  void chooseRoles(std::vector<const PlanNode*> outputs) {
    const auto contiguous = std::ranges::find_if(outputs, [&](const PlanNode* loop) {
      return isContiguousIn(*found_.target, leaf_, loop->header.variable);
    });
    if (contiguous != outputs.end()) std::rotate(outputs.begin(), contiguous, contiguous + 1);
    for (const PlanNode* columns : outputs)
      for (const PlanNode* rows : outputs) {
        if (rows == columns) continue;
        found_.columnOperands = operandsAlong(*columns, *rows);
        found_.rowOperands = operandsAlong(*rows, *columns);
        found_.rows = rows;
        found_.columns = columns;
        if (!found_.columnOperands.empty() && !found_.rowOperands.empty()) return;
      }
    // Rows side by side hide the latency of a sum along each. Any other order is for vectorize or
    // interchange.
    const bool sumsAlongRows = found_.depth == found_.path[found_.path.size() - 2] &&
                               runsAlong(nest_, leaf_, *assignment_->child(Role::Right), *found_.depth);
    found_ = {found_.path, found_.target, sumsAlongRows ? outputs.front() : nullptr, nullptr, found_.depth};
  }

  std::vector<const Node*> operandsAlong(const PlanNode& own, const PlanNode& other) const {
    std::vector<const Node*> operands;
    const std::function<void(const Node&)> search = [&](const Node& node) {
      const VariableNames variables = variablesOfOperand(nest_, leaf_, node);
      if (!variables.contains(own.header.variable) || !variables.contains(found_.depth->header.variable))
        return;
      if (!variables.contains(other.header.variable) && NumberType::of(node.type))
        return operands.push_back(&node.withoutParens());
      if (node.kind == Kind::ArrayAccess) return;
      // What may be skipped can't be computed ahead.
      for (const Node& child : node.children())
        if (child.role != Role::Then && child.role != Role::Else &&
            (child.role != Role::Right || (node.text != "&&" && node.text != "||")))
          search(child);
    };
    search(*assignment_->child(Role::Right));
    return operands;
  }

  const Nest& nest_;
  const PlanNode& leaf_;
  const Node* assignment_ = nullptr;
  Contraction found_;
};

void collectContractions(const Nest& nest, PlanNode& node, std::vector<PlanNode*>& path,
                         std::vector<Contraction>& all) {
  if (node.header.block) return;
  path.push_back(&node);
  if (!node.isLoop())
    if (const std::optional<Contraction> found = ContractionReader(nest, path).read()) all.push_back(*found);
  for (PlanNode& child : node.body) collectContractions(nest, child, path, all);
  path.pop_back();
}

}  // namespace

bool Contraction::sums(const Nest& nest, const PlanNode& loop) const {
  return !variablesOfOperand(nest, leaf(), *target->node).contains(loop.header.variable);
}

bool Contraction::sharesColumns(const Nest& nest, const PlanNode& loop) const {
  return !sums(nest, loop) && std::ranges::none_of(columnOperands, [&](const Node* operand) {
    return variablesOfOperand(nest, leaf(), *operand).contains(loop.header.variable);
  });
}

std::vector<Contraction> contractionsIn(const Nest& nest, std::span<PlanNode> body) {
  std::vector<PlanNode*> path;
  std::vector<Contraction> all;
  for (PlanNode& top : body) collectContractions(nest, top, path, all);
  const auto hasColumns = [](const Contraction& one) { return one.columns != nullptr; };
  if (std::ranges::any_of(all, hasColumns)) std::erase_if(all, std::not_fn(hasColumns));
  return all;
}

bool isContiguousIn(const Access& access, const PlanNode& leaf, const std::string& variable) {
  const Path path = access.path.mapped([&](const Affine& factor) { return leaf.inPlan(factor); });
  return !path.steps.empty() && path.steps.back().index &&
         !path.prefix(path.steps.size() - 1).variables().contains(variable) &&
         !(*path.steps.back().index - Affine::variable(variable)).variables().contains(variable);
}

bool runsAlong(const Nest& nest, const PlanNode& leaf, const Node& operand, const PlanNode& loop) {
  const std::string& variable = loop.header.variable;
  return std::ranges::all_of(nest.accesses, [&](const Access& access) {
    return access.statement != leaf.statement || !operand.contains(*access.node) ||
           !variablesOfOperand(nest, leaf, *access.node).contains(variable) ||
           !NumberType::of(access.path.type()) || isContiguousIn(access, leaf, variable);
  });
}

}  // namespace weft
