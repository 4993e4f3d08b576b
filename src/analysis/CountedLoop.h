#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analysis/Obstacle.h"

namespace weft {

/// A loop of the form `for (i = start; i < bound; i += step) body`, where only the header changes the
/// counter, nothing else can reach it, and nothing changes the bound.
///
/// The body may still leave early (see jumpsOutOf), and an unsigned or narrow counter may wrap around.
struct CountedLoop {
  const Node* loop = nullptr;
  const Node* body = nullptr;
  /// Of an integer type.
  const Symbol* counter = nullptr;
  /// Otherwise the counter outlives the loop: see isLiveAfter.
  bool declaresCounter = false;
  /// May have effects. Null if the header doesn't set the counter.
  const Node* start = nullptr;
  /// Has no effects. Its `converted` is the type in which the two are compared.
  const Node* bound = nullptr;
  /// As it reads with the counter on the left: <, <=, >, >= or !=.
  std::string comparison;
  /// Not zero, and towards the bound.
  std::int64_t step = 0;
  /// How often the body runs unless it leaves early, if that is a constant and the counter doesn't wrap.
  std::optional<std::uint64_t> tripCount;
};

/// Throws Obstacle if the loop is of another form.
CountedLoop countedLoop(Program& program, const Node& loop);
/// The same from the header alone: the body may change the counter or the bound.
CountedLoop countedHeader(const Node& loop);

/// The variable that a loop's header steps, or else the one that its condition tests and its body steps.
const Symbol* controlVariableOf(const Node& loop);
/// "loop 'i'", or "this loop" if it has no counter.
std::string describeLoop(const Node& loop);

/// A statement or expression that adds to a variable: `x++`, `x -= e`, `x = x + e`.
struct Increment {
  const Symbol* variable = nullptr;
  /// Null for 1.
  const Node* amount = nullptr;
  bool subtracts = false;
};
std::optional<Increment> incrementOf(const Node& expression);

}  // namespace weft
