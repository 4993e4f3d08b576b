#pragma once

#include "transform/loops/NestPlan.h"

/// What vectorize, registerTile and schedule share: loops over blocks, and a block's iterations side by side.
namespace weft {

/// Throws Obstacle if an earlier recipe has made more of a loop in `node` than a plain loop.
void requireUntiled(const PlanNode& node);

/// A loop over the blocks of `size` values of the variable of `points`, one of which begins at `origin`. It
/// has no body yet: see `nestIn`.
LoopHeader blocksOf(NestPlan& plan, const LoopHeader& points, const Affine& origin, std::int64_t size);
/// Puts `body` in a loop. Under one over blocks, each statement gets the block's bounds.
PlanNode nestIn(LoopHeader header, std::vector<PlanNode> body);

/// Two branches that do what `points` does in one block. Where all its values lead to the same iterations of
/// the inner loops, the first moves it innermost, to run in lanes. The second keeps the order for the other
/// blocks. Gives `points` alone if no block is of the first kind.
std::vector<PlanNode> spread(NestPlan& plan, const PlanNode& points, const ValueBlock& block,
                             int lanesPerVector);
/// The same with vectors, where what is left over is tried again one vector at a time.
std::vector<PlanNode> spreadOverVectors(NestPlan& plan, const PlanNode& points, const ValueBlock& block,
                                        int lanesPerVector);

/// How many of the widest numbers that the statements under `node` compute with fit in a vector.
int lanesPerVectorIn(const Nest& nest, const PlanNode& node);

/// Adds the variables of `node` and the loops in it.
void collectLoopVariables(const PlanNode& node, VariableNames& all);

}  // namespace weft
