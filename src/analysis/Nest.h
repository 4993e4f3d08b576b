#pragma once

#include <map>
#include <memory>

#include "analysis/Obstacle.h"
#include "analysis/Path.h"

/// The model of a loop nest: which instances of which statements run, and what memory each touches.
///
/// Integer and pointer variables whose values follow from the counters (`at++`, `first = MAX(i - r, 0)`,
/// `row = a + i * n`) are *derived*. Their assignments leave the model, and each statement that uses one gets
/// a DerivedValue for it, so they cause no dependences. What can't be modelled as a loop is one statement
/// whose accesses may or may not happen. Whatever the model takes for granted is listed, for a guard to test.
namespace weft {

class Program;

/// A value that is fixed while the nest runs.
struct NestParameter {
  std::string name;
  /// How it is computed where the nest begins.
  std::string text;
  /// Null for `long long`.
  const Type* type = nullptr;
  /// If it is just a local variable.
  const Symbol* variable = nullptr;
  /// Where the original surely computes it, so that a guard may.
  Set readable;
  /// Otherwise, the pointers that lead to it.
  std::vector<Path> pointers;
};

/// An update that may be done in any order, such as `s += e`.
struct Reduction {
  /// As OpenMP names it: + * & | ^ min max.
  std::string operation;
  /// The `e` of an update that could overflow in another order.
  const Node* overflowingOperand = nullptr;
  /// Another order changes the last bits.
  bool isFloating = false;
};

struct Access {
  /// In the nest's own text: for a callee's access, the call.
  const Node* node = nullptr;
  Path path;
  /// In the counters of the loops around it, `inner` ones too.
  Set domain;
  /// -1 for a loop's header and a derived variable's assignment.
  int statement = -1;
  bool isWrite = false;
  /// It happens throughout its domain, and not only where some condition on data holds.
  bool isCertain = true;
  bool isInCallee = false;
  /// It stands for effects that are not known, such as those of a call to printf.
  bool isOpaque = false;
  /// The model relies on the nest not changing what is read here: a bound, a stride, a pointer to a row.
  bool isAssumedFixed = false;
  /// For a hazard: it reads only the length of the array.
  bool readsLength = false;
  /// The parameters whose values it gives.
  std::vector<std::string> feeds;
  /// Indexes Nest::privates, or -1.
  int privateIndex = -1;
  /// Indexes Nest::areas, or -1.
  int area = -1;
  std::optional<Reduction> reduction;
};

/// The value of a derived variable. One that has neither is set before it is read.
struct DerivedValue {
  const Symbol* variable = nullptr;
  std::optional<Polynomial> number;
  std::optional<Path> address;
  /// The number is right only modulo the range of the variable's type.
  bool wraps = false;
};

/// A condition inside a statement that the counters decide.
struct Decision {
  /// A comparison, a conditional, an `if`, or a call to min or max.
  const Node* node = nullptr;
  Set reached;
  Set holds;
  /// The parts of `node` that are chosen; null for a comparison and for a missing `else`.
  const Node* whenTrue = nullptr;
  const Node* whenFalse = nullptr;
  /// Where either choice gives the same value.
  Set tied = Set::none();
};

struct NestStatement {
  enum class Form {
    /// One or more statements.
    Statements,
    /// One declarator, with its initializer.
    Declarator,
    /// An expression of a loop's header.
    Expression,
    /// Stores the last value of a private variable, for the code after the nest.
    CopyOut,
  };

  Form form = Form::Statements;
  std::vector<const Node*> nodes;
  /// Indices of the loops around it, outermost first.
  std::vector<int> loops;
  Set domain;
  std::vector<DerivedValue> bindings;
  std::vector<Decision> decisions;
  /// It may `continue` the loop around it.
  bool continues = false;
  /// Its place among all statements, in the order of the text.
  int position = 0;

  Range range() const { return {nodes.front()->range.begin, nodes.back()->range.end}; }
};

/// Indexes a loop or a statement; the other is -1.
struct NestItem {
  int loop = -1;
  int statement = -1;
};

struct NestLoop {
  const Node* node = nullptr;
  /// Changes by one in each iteration. It is the counter itself if that does, and else counts from 0.
  std::string variable;
  bool descends = false;
  const Symbol* counter = nullptr;
  /// The counter's value, if it is an integer, and the sign of its step.
  std::optional<Affine> counterValue;
  bool counterDescends = false;
  Set domain;
  std::vector<int> outerLoops;
  std::vector<NestItem> body;
};

/// A scalar of which each iteration of `loops` has an instance of its own.
struct PrivateVariable {
  const Symbol* variable = nullptr;
  std::vector<int> loops;
  /// The last instance's value is needed after the nest.
  bool isCopiedOut = false;
};

/// The memory that the accesses to one array touch.
struct Area {
  /// Where offsets count from. Its indices are fixed, but for the variables of `rows`.
  Path origin;
  struct Rows {
    std::string variable;
    Affine first;
    Affine last;
  };
  std::vector<Rows> rows;
  /// For which parameters and rows anything is touched.
  Set touched;
  /// One for each subscript: its extent, and the object that it counts.
  std::vector<std::pair<ValueRange, Path>> subscripts;
  /// All of a vector, whatever the subscripts.
  bool isWholeSequence = false;
  bool isWritten = false;
  /// When a guard may work out the addresses: this holds, and those pointers aren't null.
  Set needs;
  std::vector<Path> pointers;
  /// Why it never may, if so.
  std::string unguardable;
};

/// In Java, arrays or objects of one shape that must not be null, and must have the elements that are used.
struct Reach {
  /// It has subscripts only if elements are used. If it is unguardable, `node` may throw whatever a guard
  /// tests.
  Area area;
  const Node* node = nullptr;
  /// The parameter that each row's length must equal, if any.
  std::string length;
  /// Even a plan that keeps the order relies on it, since the printed loops don't make that access.
  bool isNeededAnyway = false;
};

/// A value that the model takes to lie in its type's range.
struct RangeCheck {
  Polynomial value;
  Set domain;
  const Type* type = nullptr;
};

struct Dependence {
  /// Indices of the accesses.
  int source = 0;
  int sink = 0;
  /// The source's counters, and the sink's as `names::later` gives them, for which both touch one object.
  Set pairs;
  /// It is not known that they ever do.
  bool isPresumed = false;
};

struct Nest {
  /// Consecutive loops of one block.
  std::vector<const Node*> roots;
  std::vector<NestItem> body;
  std::vector<NestLoop> loops;
  std::vector<NestStatement> statements;
  /// Each can be computed once those before it are.
  std::vector<NestParameter> parameters;
  std::vector<Access> accesses;
  std::vector<PrivateVariable> privates;
  /// The derived variables that are declared outside the nest.
  std::vector<const Symbol*> derived;
  /// The values of those that are needed after it. They are undefined where the nest leaves them alone.
  std::vector<DerivedValue> results;
  /// Why the loops that lie inside statements do.
  std::map<const Node*, Obstacle> unmodelled;

  /// The parameters for which a value wraps around, or a loop never ends. The model is wrong for these.
  Set invalid = Set::none();
  std::vector<RangeCheck> rangeChecks;
  /// The dependences are right if no subscript leaves its row, which happens for these parameters,
  Set leavesRow = Set::none();
  std::vector<Area> areas;
  /// and if these pairs of areas don't overlap. An area paired with itself has rows that mustn't.
  std::vector<std::pair<int, int>> mustBeApart;
  /// The part of them on which the model's bounds and pointers rely.
  std::vector<std::pair<int, int>> mustBeApartAnyway;
  std::vector<Dependence> dependences;
  /// In Java: whatever may throw, and the same in the groups that a guard tests.
  std::vector<Access> hazards;
  std::vector<Reach> reaches;

  Range range() const { return {roots.front()->range.begin, roots.back()->range.end}; }
  const NestParameter* parameter(const std::string& name) const;
  /// The index of the loop that `node` is, or -1.
  int loopAt(const Node& node) const;
};

/// Bounds and guards are computed in 64 bits, which leaves room for factors beyond this.
constexpr std::int64_t largestParameter = std::int64_t{1} << 40;
/// The values that a parameter's type allows, as far as largestParameter.
Set rangeOf(const NestParameter& parameter);
/// Where `value` lies in the range of an integer type.
Set fitsType(const Affine& value, const Type& type);

/// Throws Obstacle if a root can't be modelled as a loop.
std::shared_ptr<const Nest> modelNest(Program& program, const std::vector<const Node*>& roots);

}  // namespace weft
