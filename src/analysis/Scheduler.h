#pragma once

#include "analysis/Polyhedra.h"

/// isl's scheduler: an order for statement instances that keeps their dependences short, in bands of loops
/// that can be tiled.
namespace weft {

struct ScheduledStatement {
  /// Its loops' variables. Any others in its sets are fixed.
  std::vector<std::string> variables;
  Set domain;
};

struct ScheduledDependence {
  int source = 0;
  int sink = 0;
  /// The sink's variables are as `names::later` gives them.
  Set pairs;
};

/// A band of loops around parts that run one after the other. Without parts, it holds one statement.
struct ScheduleNode {
  /// For each loop, from the outside in: the iteration in which an instance of each statement runs.
  std::vector<std::map<int, Affine>> loops;
  bool isPermutable = false;
  std::vector<ScheduleNode> parts;
  int statement = -1;
};

/// Throws Obstacle if isl finds none within the budget.
ScheduleNode findSchedule(const std::vector<ScheduledStatement>& statements,
                          const std::vector<ScheduledDependence>& dependences);

}  // namespace weft
