#pragma once

#include <span>

#include "transform/loops/NestPlan.h"

namespace weft {

/// A statement that updates one element again and again, and the roles of the loops around it.
///
///   for (i: rows) for (j: columns) for (k: depth) c[i][j] += a[i][k] * b[k][j];
struct Contraction {
  /// The loops down to the statement, and the statement.
  std::vector<PlanNode*> path;
  const Access* target = nullptr;
  /// Loops that choose the element. Columns run in vectors; a product with a vector has none.
  const PlanNode* rows = nullptr;
  const PlanNode* columns = nullptr;
  /// The innermost loop that doesn't.
  const PlanNode* depth = nullptr;
  /// The largest parts of the statement that are the same in every row, and in every column.
  std::vector<const Node*> columnOperands;
  std::vector<const Node*> rowOperands;

  PlanNode& leaf() const { return *path.back(); }
  bool hasRole(const PlanNode& loop) const { return &loop == rows || &loop == columns || &loop == depth; }
  /// Whether all iterations of `loop` update the same element.
  bool sums(const Nest& nest, const PlanNode& loop) const;
  /// Whether they update different elements with the same column operands.
  bool sharesColumns(const Nest& nest, const PlanNode& loop) const;
};

/// Those in `body`, outside any blocks. Products with a vector count only where there is no other.
std::vector<Contraction> contractionsIn(const Nest& nest, std::span<PlanNode> body);

/// Whether the next value of a variable of the plan leads to the next element.
bool isContiguousIn(const Access& access, const PlanNode& leaf, const std::string& variable);
/// Whether what `operand` reads lies side by side along that loop.
bool runsAlong(const Nest& nest, const PlanNode& leaf, const Node& operand, const PlanNode& loop);

}  // namespace weft
