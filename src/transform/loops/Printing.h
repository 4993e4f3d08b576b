#pragma once

#include "text/EditPlan.h"
#include "transform/loops/NestPlan.h"
#include "transform/loops/NestText.h"
#include "transform/loops/Speller.h"

/// What the parts of the nest printer share.
namespace weft {

/// Statements for one block. Each starts a line, and its further lines are indented already.
class Statements {
public:
  /// `standsAlone` if it can be the body of a loop without braces.
  void add(Snippet statement, bool standsAlone = false);
  Statements& operator+=(const Statements& other);
  bool empty() const { return statements_.empty(); }
  /// The same, out of sight of selects.
  Statements hidden() const;
  /// Whether `name` occurs in their new and copied text.
  bool uses(const std::string& name) const;
  std::size_t size() const { return statements_.size(); }
  bool standsAlone() const { return statements_.size() == 1 && standsAlone_; }

  /// The statements in braces. `indentation` is that of the line on which the braces open.
  Snippet block(const std::string& indentation, const std::string& step) const;
  /// What follows the header of a loop or an `if`.
  Snippet body(const std::string& indentation, const std::string& step) const;
  const Snippet& only() const { return statements_.front(); }

private:
  std::vector<Snippet> statements_;
  bool standsAlone_ = false;
};

/// Where a private variable's instances are kept.
struct Storage {
  const PrivateVariable* variable = nullptr;
  std::string name;
  /// The variable that the program has outside the nest will do.
  bool isOuterVariable = false;
  /// An array with an element for each iteration that these loops run together.
  std::vector<std::pair<std::string, int>> jams;
  /// An array with an element for each value in these blocks, too.
  std::vector<ValueBlock> blocks;
  /// An array that lasts for the whole nest: its length, and an instance's index in the source's counters.
  std::optional<Polynomial> length;
  Polynomial index;

  bool isScalar() const { return jams.empty() && blocks.empty() && !length; }
  /// Whether it is too large, or of too unknown a size, for the stack.
  bool isAllocated() const;
};

/// The memory of a Pack.
struct PackBuffer {
  std::string name;
  /// As a declaration spells it.
  std::string elementType;
  /// In the plan's variables.
  Polynomial index;
  Polynomial length;
  /// The variables of the index that stand for lengths which are known only at run time.
  std::vector<std::pair<std::string, Affine>> extents;
  /// What the guard allocates for it; empty if it lies on the stack.
  std::string memory;
};

/// One printing of a plan.
struct Printing {
  Printing(Program& program, const NestPlan& plan);

  /// Forgets what has been printed since `earlier` was copied from it.
  void restart(const Printing& earlier);
  /// `wanted`, or that with a number, so that it is no name of the program nor one given before.
  std::string freshName(const std::string& wanted);
  /// The name for the plan's own instances of a variable. Java doesn't let them hide the one outside the
  /// nest.
  std::string nameInside(const Symbol& variable);
  /// A name that says what `text` is: "img_width" for img->width.
  std::string nameFor(const std::string& text, const std::string& suffix = {});
  std::string deeper(const std::string& indentation) const { return indentation + step; }
  /// A line that only a directive could start, or the operator that does the same inside a macro.
  std::string pragma(const std::string& words) const;

  Program& program;
  const NestPlan& plan;
  const Nest& nest;
  const Tree& tree;
  Speller speller;
  NestComments comments;
  /// One level of indentation, as the nest has it.
  std::string step;
  std::vector<Storage> storage;
  std::vector<PackBuffer> buffers;
  /// The buffers that are filled where the printer stands, by the operand that each stands for.
  std::map<const Node*, int> filled;
  bool hasBlocks = false;
  /// The guard shows that all areas are apart, so elements may be kept in variables.
  bool areAreasApart = false;
  /// The guard shows that threads pay for the one parallel loop.
  bool doThreadsPay = false;
  /// The loops that keep something in variables, and those around them.
  std::set<LoopId> usingRegisters;
  /// Edits inside the statements that are moved.
  EditPlan changes;
  /// The statements and loops that have been printed. The first copy keeps the handles and the comments.
  std::set<const Node*> printed;
  /// The names that the source gives to things which the printed bounds and subscripts refer to.
  std::set<std::string> reserved;

  /// The variables from outside the nest that the printed loops use as the source did.
  std::set<const Symbol*> stillUsed;

private:
  std::set<std::string> given_;
  std::map<const Symbol*, std::string> renamed_;
};

}  // namespace weft
