#pragma once

#include <map>
#include <memory>

#include "analysis/Nest.h"
#include "transform/loops/Threading.h"

/// A nest's plan: the loops that will be printed, and the statement instances under each.
///
/// Tiled text can't be analysed again, so a nest is modelled once and each recipe edits this tree. A recipe
/// need not know whether its edit keeps the results: checkLegality decides that for any plan.
namespace weft {

/// Names a loop of a plan for as long as it lives, whatever nest is modelled around it.
using LoopId = std::string;
LoopId idOf(const Node& loop);

struct TileSize {
  /// 0 if it is known only at run time.
  std::int64_t constant = 0;
  std::string text;
};

/// Consecutive values of a loop's variable.
struct ValueBlock {
  std::string variable;
  /// The least of them, in the variables of the loops around.
  Affine least;
  std::int64_t size = 0;

  Affine offset() const { return Affine::variable(variable) - least; }
  Set values() const { return (offset() >= 0) & (offset() < size); }
};

struct Pack;

struct LoopHeader {
  /// Each but the first was fused into it.
  std::vector<LoopId> ids;
  /// The loop of the source that it comes from.
  const NestLoop* origin = nullptr;
  std::string variable;
  bool descends = false;
  /// If set, it steps through strips of its variable, and a loop further in runs through each strip.
  std::optional<TileSize> strip;
  /// How many of its iterations run together in the innermost bodies.
  int jam = 1;
  bool isParallel = false;
  bool mayReassociate = false;
  Threading threading;
  /// It carries values that it has loaded into the next iterations.
  bool reuses = false;
  /// The scalars of which each iteration gets an element of an array.
  std::vector<const Symbol*> expands;
  /// For a parallel loop, the accesses of the variables that its threads combine. Set by checkLegality.
  std::vector<int> reductions;
  /// If set, its variable counts these blocks of another's values. Unlike strips, they are in the domains.
  std::optional<ValueBlock> block;
  /// If set, this is no loop but a branch: its body runs once, where this holds. It has no id and no origin.
  std::optional<Set> condition;

  // These ask the printer for faster code, which it writes only where it can show that nothing changes.
  /// The loop is expected to take all of these values, and its iterations are to be written out.
  std::optional<ValueBlock> lanes;
  /// How many of them share a vector.
  int lanesPerVector = 1;
  /// What is copied to buffers as each iteration begins.
  std::vector<Pack> packs;
  /// The compiler is told that the iterations don't depend on each other.
  bool isMarkedIndependent = false;
};

/// The values of a part of a statement, computed ahead and laid out in the order in which they are read.
struct Pack {
  struct Axis {
    LoopHeader loop;
    /// Where the loop's variable lies along the axis, and the axis's length.
    Affine offset;
    Affine extent;
  };

  int statement = -1;
  const Node* operand = nullptr;
  /// The last is contiguous.
  std::vector<Axis> axes;
  /// The axes in the order of the loops that fill the buffer.
  std::vector<std::size_t> fillOrder;
  /// For the printer: indexes its buffers.
  int buffer = -1;
};

/// A loop, or some of a statement's instances.
struct PlanNode {
  LoopHeader header;
  std::vector<PlanNode> body;

  /// Indexes the nest's statements; -1 for a loop.
  int statement = -1;
  /// In the variables of the plan's loops.
  Set domain;
  /// In turn, these lead from the counters of the source to the variables of the plan.
  std::vector<std::pair<std::string, Affine>> substitutions;

  /// For the printer: the storage that is declared in this body, or that this statement uses.
  std::vector<int> storage;
  /// For the printer: which iteration of each jammed loop this copy of the statement stands for.
  std::map<std::string, int> jamOffsets;

  bool isLoop() const { return statement < 0; }
  bool is(const LoopId& id) const;
  /// Whether it is a loop that holds only statements.
  bool isInnermost() const;
  /// "loop 'i'" or "the tiles of loop 'i'".
  std::string describe() const;

  /// A set or a value in the source's counters, put in the plan's variables.
  template <class T>
  T inPlan(T value) const {
    for (const auto& [variable, replacement] : substitutions)
      value = value.substituted(variable, replacement);
    return value;
  }
  /// The same for the later of two iterations.
  Set laterInPlan(Set pairs) const;
  bool substitutesLike(const PlanNode& other) const;
  /// A value in the plan's variables, as this copy of a jammed statement sees it.
  Affine inJam(Affine value) const;
  /// Makes `variable` read as `value` in every statement beneath.
  void substitute(const std::string& variable, const Affine& value);
  /// Keeps only the instances beneath that lie in `kept`.
  void restrict(const Set& kept);

  std::vector<PlanNode*> leaves();
  std::vector<const PlanNode*> leaves() const;
};

struct NestPlan {
  explicit NestPlan(std::shared_ptr<const Nest> model);

  std::shared_ptr<const Nest> nest;
  /// No loop: it holds what is printed in the nest's place.
  PlanNode root;
  /// Otherwise every instance still runs in its turn, and the dependences don't matter.
  bool reorders = false;
  /// Array elements are to be kept in variables even if that takes a guard which nothing else needs.
  bool wantsRegisters = false;
  /// A statement that runs before the fallback does.
  std::string onFailedGuard;
  /// Values that recipes were given, such as split points. Those that are no plain variable are computed
  /// once.
  std::vector<NestParameter> arguments;
  /// The loops that recipes have returned. They are printed even if they never run.
  std::set<LoopId> returned;
  /// The latest recipe is pointless, for this reason, unless that loop keeps something in variables.
  std::optional<std::pair<LoopId, std::string>> mustUseRegisters;

  // Set by checkLegality.
  /// The parameters for which the plan would break a dependence.
  Set illegal = Set::none();
  /// The operands of the integer updates whose order has changed.
  std::set<const Node*> reorderedOperands;

  /// The loops from the root down to `id`. Throws Obstacle if it is no loop of the plan.
  std::vector<PlanNode*> pathTo(const LoopId& id);
  PlanNode& loop(const LoopId& id) { return *pathTo(id).back(); }
  /// Starts the ids that one recipe gives out, so that it gives the same ones whenever it is replayed.
  void beginRecipe(unsigned serial);
  LoopId freshId();
  /// Gives each loop in `copy` an id of its own.
  void renumber(PlanNode& copy);
  /// Distributes the loops from `outer` down to `inner`, until each holds nothing but the next.
  void isolate(const LoopId& outer, const LoopId& inner);
  const NestParameter* parameter(const std::string& name) const;

private:
  unsigned recipe_ = 0;
  unsigned idsGiven_ = 0;
};

/// The index of `child` in the body of `parent`.
inline std::ptrdiff_t positionIn(const PlanNode& parent, const PlanNode& child) {
  return &child - parent.body.data();
}

}  // namespace weft
