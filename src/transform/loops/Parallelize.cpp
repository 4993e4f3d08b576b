#include <algorithm>

#include "transform/loops/PlanRecipes.h"
#include "tree/Tree.h"

namespace weft {

void parallelize(NestPlan& plan, const LoopId& loop, bool mayReassociate, const Threading& threading) {
  PlanNode& shared = plan.loop(loop);
  const Node& source = *shared.header.origin->node;
  if (isJava(source)) throw Obstacle("OpenMP exists only for C and C++");
  const auto callsLibrary = [](const Node& node) {
    return node.kind == Kind::Call && node.symbol && node.symbol->isSystem && node.type &&
           node.type->kind == Type::Kind::Floating;
  };
  const auto usesErrno = [](const Node& node) {
    return node.kind == Kind::Name && node.text == "__errno_location";
  };
  const std::span<const Node> function = source.enclosingCallable()->descendants();
  if (const auto use = std::ranges::find_if(function, usesErrno);
      use != function.end() && std::ranges::any_of(source.descendants(), callsLibrary))
    throw Obstacle("a math function would set the errno of another thread", {{&*use, "errno is used here"}});
  shared.header.isParallel = true;
  shared.header.mayReassociate = mayReassociate;
  shared.header.threading = threading;
  plan.reorders = true;
}

}  // namespace weft
