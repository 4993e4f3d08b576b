#pragma once

#include "transform/loops/Lanes.h"

namespace weft {

/// Thrown for code that has no form on vectors. It is then printed as an ordinary loop.
struct NoVectorForm : std::exception {};

/// The access that reads or writes the number which `node` names, or null.
const Access* accessAt(const Nest& nest, int statement, const Node& node, bool isWrite);

/// An element that a statement uses.
struct LanePlace {
  /// In the plan's variables. That of a private variable or a buffer has a `rootText` alone.
  Path path;
  NumberType type;
  bool isPrivate = false;

  bool isPlainly(const LanePlace& other) const;
};

/// One vector's worth of the iterations of a kernel's lane loops.
struct LanePosition {
  /// The value of each of their variables, in the first lane.
  std::map<std::string, Affine> values;
  /// The variable that rises from lane to lane; empty for scalars.
  std::string across;
};

/// The variables that stand for elements, by the text of their first lane.
using HeldLanes = std::map<std::string, std::string>;

/// Writes a statement for several iterations at once. It takes assignments of arithmetic, comparisons,
/// choices and mathematical functions, and throws NoVectorForm for anything else.
class LaneStatement {
public:
  /// `context` holds for every instance that is written.
  LaneStatement(Printing& printing, const PlanNode& leaf, const Set& context);

  /// Adds the statement to the code of `lanes`.
  void write(Lanes& lanes, const LanePosition& position, const HeldLanes& held);
  /// The value of one of its parts, for one iteration.
  LaneValue scalar(Lanes& lanes, const Node& operand);

  /// Nothing if `node` names no element.
  std::optional<LanePlace> placeOf(const Node& node) const;
  std::string textOf(const LanePlace& place, const LanePosition& position, int lane = 0) const;
  LaneValue load(Lanes& lanes, const LanePlace& place, const LanePosition& position) const;
  void store(Lanes& lanes, const LanePlace& place, const LanePosition& position,
             const LaneValue& value) const;

  const PlanNode& leaf;

private:
  void execute(const Node& node, const LaneValue* truth);
  void assign(const Node& target, std::string_view symbol, const Node& source, const LaneValue* truth);
  LaneValue read(const LanePlace& place, const Node& node);
  LaneValue valueOf(const Node& node);
  LaneValue unconverted(const Node& node);
  LaneValue derived(const DerivedValue& binding, const NumberType& type);
  LaneValue arithmetic(const Node& node, const NumberType& type);
  LaneValue choice(const Node& node, const NumberType& type);
  LaneValue call(const Node& node, const NumberType& type);
  LaneValue truthOf(const Node& node);
  /// Computes what the source may skip, so it must not be able to fault.
  LaneValue guessed(const std::function<LaneValue()>& value);
  std::optional<bool> decided(const Node& node) const;
  bool isContiguous(const LanePlace& place, const std::string& across) const;

  Printing& printing_;
  const NestStatement& statement_;
  Set context_;
  bool isReordered_ = false;
  mutable std::map<const Node*, std::optional<LanePlace>> places_;

  // While something is written.
  Lanes* lanes_ = nullptr;
  LanePosition position_;
  const HeldLanes* held_ = nullptr;
  bool isGuessing_ = false;
  std::set<const Node*> assigned_;
};

}  // namespace weft
