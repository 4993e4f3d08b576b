#include "transform/loops/Version.h"

#include "analysis/CountedLoop.h"
#include "analysis/Liveness.h"
#include "transform/code/Layout.h"
#include "transform/code/Reindent.h"
#include "transform/code/Repeat.h"
#include "transform/loops/Iterations.h"

namespace weft {

Handle versionLoop(Program& program, const Node& loop, const std::string& condition) {
  if (tokensOf(condition).empty()) throw Error("the condition of a loop's version is empty");
  try {
    checkAssignsNothing(condition);
    checkRepeatable(loop);
    for (const Node* jump : jumpsOutOf(loop))
      if (jumpKindOf(*jump) == Kind::Continue && targetOf(*jump) == &loop)
        throw Obstacle("a 'continue' names its label", {{jump, "this one"}});
    const Extent extent = extentOf(loop);
    checkNotGoverned(loop, true);
    const std::string outer = program.indentationAt(*loop.tree, loop.range.begin);
    const std::string inner = outer + indentationStep(program, loop);
    EditPlan labels, plan;
    planNewLabels(program, labels, loop);
    const Handle twin = program.reserveHandle(program.fileOf(loop));
    const Snippet copy =
        Snippet::marked(twin.state().mark, indentedCopy(program, *loop.tree, extent.range, inner, labels));
    addWrap(plan, extent.range,
            "if (" + condition + ") {\n" + inner + copy + "\n" + outer + "} else {\n" + inner,
            "\n" + outer + "}", layer::closest);
    planReindent(plan, *loop.tree, extent.range, outer, inner);
    program.apply(*loop.tree, plan);
    return twin;
  } catch (const Obstacle& obstacle) {
    refuse(program, "make a version of " + describeLoop(loop), obstacle);
  }
}

}  // namespace weft
