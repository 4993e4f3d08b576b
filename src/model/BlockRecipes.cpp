// The loop recipes that choose most of their own steps: blocks, vectors and schedules.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/Families.h"
#include "model/LoopRecipes.h"
#include "transform/loops/PlanRecipes.h"

namespace weft::model {
namespace {

using BlockIds = std::vector<LoopId>;
constexpr int mostSideBySide = 16, largestBlock = 1 << 16;

/// Hands each entry of the object in the first argument to `take`, which says whether it knows the name.
void readBlockOptions(Call& c, std::string_view known,
                      const std::function<bool(const std::string&, const Value&)>& take) {
  if (!c.has(0)) return;
  const auto* object = std::get_if<Value::Object>(&c.value(0).held);
  if (!object) c.reject(0, fmt::format("an object with any of {}", known));
  for (const auto& [name, value] : *object)
    if (!std::holds_alternative<std::monostate>(value.held) && !take(name, value))
      throw Error(fmt::format("'{}' has no option '{}'; it has {}", c.member, name, known));
}

int wholeOption(const Call& c, const std::string& name, const Value& value, int least, int most) {
  const double* number = std::get_if<double>(&value.held);
  if (!number || *number != std::floor(*number) || *number < least || *number > most)
    throw Error(fmt::format("the option '{}' of '{}' must be a whole number from {} to {}", name, c.member,
                            least, most));
  return static_cast<int>(*number);
}

bool switchOption(const Call& c, const std::string& name, const Value& value) {
  if (const bool* truth = std::get_if<bool>(&value.held)) return *truth;
  throw Error(fmt::format("the option '{}' of '{}' must be true or false", name, c.member));
}

int sideBySide(Call& c, int usual) {
  const std::int64_t count = c.has(0) ? c.integer(0) : usual;
  if (count < 1 || count > mostSideBySide) c.reject(0, fmt::format("from 1 to {}", mostSideBySide));
  return static_cast<int>(count);
}

std::vector<JoinPoint> registerTileLoop(Call& c) {
  RegisterTileOptions options;
  readBlockOptions(
      c, "rows, vectors, depth, width, pack and inPlace", [&](const std::string& name, const Value& value) {
        if (name == "rows" || name == "vectors")
          (name == "rows" ? options.rows : options.vectors) = wholeOption(c, name, value, 1, mostSideBySide);
        else if (name == "depth" || name == "width")
          (name == "depth" ? options.depth : options.width) = wholeOption(c, name, value, 1, largestBlock);
        else if (name == "pack" || name == "inPlace")
          (name == "pack" ? options.packs : options.staysInPlace) = switchOption(c, name, value);
        else
          return false;
        return true;
      });
  return applyLoopRecipe(
      c, {"tile loop {0} for registers", {c.handle()}, [options](NestPlan& plan, const BlockIds& ids) {
            return registerTile(plan, ids[0], options);
          }});
}

JoinPoint vectorizeLoop(Call& c) {
  const auto edit = [vectors = sideBySide(c, 4)](NestPlan& plan, const BlockIds& ids) {
    return BlockIds{vectorize(plan, ids[0], vectors)};
  };
  return applyLoopRecipe(c, {"vectorize loop {0}", {c.handle()}, edit}).front();
}

std::vector<JoinPoint> scheduleLoop(Call& c) {
  std::vector<std::int64_t> tiles;
  readBlockOptions(c, "tile", [&](const std::string& name, const Value& value) {
    if (name != "tile") return false;
    const auto* list = std::get_if<Value::List>(&value.held);
    for (const Value& size : list ? *list : Value::List{value})
      tiles.push_back(wholeOption(c, name, size, 0, largestBlock));
    return true;
  });
  return applyLoopRecipe(c, {"schedule loop {0}", {c.handle()}, [tiles](NestPlan& plan, const BlockIds& ids) {
                               return schedule(plan, ids[0], tiles);
                             }});
}

void runAsWavefront(Call& c) {
  const auto edit = [rows = sideBySide(c, 8)](NestPlan& plan, const BlockIds& ids) {
    return wavefront(plan, ids[0], rows), BlockIds();
  };
  applyLoopRecipe(c, {"run loop {0} as a wavefront", {c.handle()}, edit});
}

std::vector<JoinPoint> splitLoopAtDependences(Call& c) {
  return applyLoopRecipe(
      c, {"split loop {0} at its dependences", {c.handle()}, [](NestPlan& plan, const BlockIds& ids) {
            return splitAtDependences(plan, ids[0]);
          }});
}

void markLoopsIndependent(Call& c) {
  applyLoopRecipe(
      c, {"mark the loops in loop {0} as independent", {c.handle()}, [](NestPlan& plan, const BlockIds& ids) {
            return markIndependent(plan, ids[0]), BlockIds();
          }});
}

}  // namespace

void addBlockRecipes(Table& table) {
  table.add(
      "loop",
      {
          action(
              "registerTile", "Loop[]",
              "Tiles the products of matrices and tensors in it for the caches and the vector registers, and "
              "packs their operands. Returns the loops over blocks.",
              {{"options",
                "{rows?: number, vectors?: number, depth?: number, width?: number, pack?: boolean, inPlace?: "
                "boolean}",
                true}},
              registerTileLoop),
          action("vectorize", "Loop",
                 "Runs its iterations in the lanes of `vectors` (4) vectors, even if it holds other loops. "
                 "Returns the loop over blocks.",
                 {{"vectors", "number", true}}, vectorizeLoop),
          action("schedule", "Loop[]",
                 "Gives everything in it the order that isl finds, skewed and tiled. Returns the new loops.",
                 {{"options", "{tile?: number | number[]}", true}}, scheduleLoop),
          action("wavefront", "void",
                 "Runs `rows` (8) of its iterations side by side, each as far behind the last as need be.",
                 {{"rows", "number", true}}, runAsWavefront),
          action("splitAtDependences", "Loop[]",
                 "Cuts out the few iterations that the others depend on, and returns the pieces.", {},
                 splitLoopAtDependences),
          action("markIndependent", "void",
                 "Tells the compiler which of the innermost loops in it carry no dependence.", {},
                 markLoopsIndependent),
      });
}

}  // namespace weft::model
