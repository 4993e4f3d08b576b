// The loop recipes that keep the order of iterations.

#include "model/Families.h"
#include "model/Recipe.h"
#include "transform/loops/Normalize.h"
#include "transform/loops/Peel.h"
#include "transform/loops/Unroll.h"
#include "transform/loops/Version.h"

namespace weft::model {

void addOrderedLoopRecipes(Table& table) {
  table.add(
      "loop",
      {
          recipe("unroll", "void",
                 "Runs `factor` iterations in each trip or, with no factor, writes out all of them.",
                 {{"factor", "number", true}},
                 [](Call& c) {
                   c.has(0) ? unroll(c.program, c.freshNode(), c.integer(0))
                            : unrollFully(c.program, c.freshNode());
                 }),
          recipe("peel", "void",
                 "Takes the first `count` iterations out of the loop or, if `count` is negative, the last.",
                 {{"count", "number"}}, [](Call& c) { peel(c.program, c.freshNode(), c.integer(0)); }),
          recipe("normalize", "void", "Makes the loop count from 0 upward in steps of 1.", {},
                 [](Call& c) { normalize(c.program, c.freshNode()); }),
          recipe("version", "Loop",
                 "Returns a twin of the loop that runs in its place where `condition` holds.",
                 {{"condition", "string"}},
                 [](Call& c) { return pointOf(versionLoop(c.program, c.freshNode(), c.text(0)), "loop"); }),
      });
}

}  // namespace weft::model
