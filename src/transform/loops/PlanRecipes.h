#pragma once

#include "transform/loops/NestPlan.h"

/// The recipes that edit a nest's plan. Each throws Obstacle for a request that makes no sense; whether the
/// results stay the same is left to checkLegality. Unless it says otherwise, a loop keeps its id.
namespace weft {

/// Puts loops that lie one inside the other in the given order, outermost first. Other loops stay at their
/// depth. Statements between them get loops of their own, and the scalars that this separates become arrays.
///
///   for (i) for (j) { s = 0; for (k) s += a[i][k] * b[k][j]; c[i][j] = s; }
///
/// with the order k, j becomes
///
///   for (i) { for (j) s[j] = 0;  for (k) for (j) s[j] += a[i][k] * b[k][j];  for (j) c[i][j] = s[j]; }
void permute(NestPlan& plan, const std::vector<LoopId>& order);
/// Swaps two such loops, in whichever order they are given.
void interchange(NestPlan& plan, const LoopId& first, const LoopId& second);

/// Runs `loop` in strips of `size` iterations. Returns the loop over the strips, which goes just outside
/// `outside`: `loop` itself or a loop around it.
LoopId tile(NestPlan& plan, const LoopId& loop, const TileSize& size, const LoopId& outside);

/// Runs `factor` iterations of `loop` at a time, side by side in its innermost bodies. Its id names the loop
/// over the full groups; another takes the rest.
void unrollAndJam(NestPlan& plan, const LoopId& loop, std::int64_t factor);

/// Gives each part of the body that can have one a loop of its own, in an order that the dependences allow.
/// Returns the loops. Parts that share a temporary stay together, unless nothing else can be separated.
std::vector<LoopId> fission(NestPlan& plan, const LoopId& loop);
/// The same, as far as that breaks no dependence and makes no temporary an array.
void fissionWhereFree(NestPlan& plan, const LoopId& loop);

/// Makes one loop of two that follow each other. Both ids then name it.
void fuse(NestPlan& plan, const LoopId& first, const LoopId& second);

/// Delays each iteration by `amount`, so that the loop can be fused with one that it reads ahead of.
void shift(NestPlan& plan, const LoopId& loop, std::int64_t amount);
/// Delays each iteration by `factor` for each iteration of `outer`, so that a stencil can be tiled.
void skew(NestPlan& plan, const LoopId& loop, const LoopId& outer, std::int64_t factor);

struct SplitOptions {
  /// Gives each piece its own copy of the enclosing loop.
  bool distributes = false;
  /// Leaves out the pieces that can never run.
  bool dropsEmpty = false;
};
/// Cuts the loop where its counter reaches each of `points`, which are source text. Returns the pieces. A
/// point is clamped between the one before and the bound. The conditions that a piece decides are folded in
/// it.
std::vector<LoopId> split(Program& program, NestPlan& plan, const LoopId& loop,
                          const std::vector<std::string>& points, const SplitOptions& options);

/// Keeps in variables the array elements that the innermost loops in `loop` use again and again.
void replaceScalars(NestPlan& plan, const LoopId& loop);
/// Carries the elements of a sliding window from one iteration of an innermost loop to the next.
void reuse(NestPlan& plan, const LoopId& loop);
/// Gives each iteration of `loop` its own element of an array in place of the scalar `name`.
void expandScalar(NestPlan& plan, const LoopId& loop, const std::string& name);

/// Runs the iterations of `loop` in blocks that fill `vectors` vectors, and moves each block innermost.
/// Returns the loop over the blocks; `loop` goes on naming the one over what is left.
LoopId vectorize(NestPlan& plan, const LoopId& loop, int vectors);

struct RegisterTileOptions {
  /// The block that is kept in registers.
  std::optional<int> rows;
  std::optional<int> vectors;
  /// The panel that is kept in the cache: its steps of the sum, and its columns.
  std::optional<int> depth;
  std::optional<int> width;
  bool packs = true;
  /// The statements around a contraction get no loops of their own.
  bool staysInPlace = false;
};
/// Tiles each contraction in `loop` in the first of several ways that is legal. Returns the loops over
/// blocks.
std::vector<LoopId> registerTile(NestPlan& plan, const LoopId& loop, const RegisterTileOptions& options);

/// Gives everything in `loop` the order that isl finds, tiles each band of loops that allows it, and makes
/// the most contiguous loop innermost. `tiles` are the sizes from the outside in, with 0 for none. Returns
/// all the new loops, of which `loop` names the first.
std::vector<LoopId> schedule(NestPlan& plan, const LoopId& loop, const std::vector<std::int64_t>& tiles);

/// Runs `rows` iterations of `loop` side by side, each as far behind the one before as the dependences ask.
void wavefront(NestPlan& plan, const LoopId& loop, int rows);

/// Gives a loop of its own to each iteration that all others depend on, or that depends on them. Returns the
/// pieces.
std::vector<LoopId> splitAtDependences(NestPlan& plan, const LoopId& loop);

/// Lets the compiler vectorize the innermost loops in `loop` that carry no dependence, with no test of its
/// own.
void markIndependent(NestPlan& plan, const LoopId& loop);

/// Shares the iterations among OpenMP's threads.
void parallelize(NestPlan& plan, const LoopId& loop, bool mayReassociate, const Threading& threading = {});

}  // namespace weft
