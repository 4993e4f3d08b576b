#pragma once

#include "transform/loops/Iterations.h"

namespace weft {

/// Runs `factor` iterations in each trip, in their order.
///
///   for (int i = 0; i < n; i++) f(i);
///
/// becomes
///
///   int i = 0;
///   for (; i + 1LL < n; i += 2) { f(i); f((i + 1)); }
///   for (; i < n; i++) f(i);
///
/// A loop that is not counted tests its condition between the copies. Refuses a body with a static variable
/// or one that is jumped into, and a loop under an OpenMP directive. `loop` goes on naming the unrolled loop;
/// handles into the body name the first copy.
void unroll(Program& program, const Node& loop, std::int64_t factor);

/// The plan of the same, for recipes built on it: `changes` apply to every copy but the first, and `before`
/// and `after` are lines that stand around both loops. Throws Obstacle.
EditPlan planUnroll(Program& program, const Node& loop, std::int64_t factor,
                    const Iterations::Changes& changes = {}, const Snippet& before = {},
                    const Snippet& after = {});

/// Replaces a loop of a constant number of iterations by that many copies of its body. Handles to it are
/// gone.
void unrollFully(Program& program, const Node& loop);

}  // namespace weft
