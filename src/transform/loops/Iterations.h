#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/CountedLoop.h"
#include "program/Program.h"
#include "transform/code/Literals.h"

namespace weft {

/// The most copies of a body that a recipe writes.
constexpr std::int64_t mostBodyCopies = 1024;

/// Writes single iterations of a `for` or `while` loop, for the recipes that keep their order.
///
/// An iteration is either the body with a value put in for the counter, which later recipes can analyse, or
/// the body followed by the loop's own step, which is right for any loop. `break` and `continue` become
/// jumps.
class Iterations {
public:
  /// Changes that a recipe makes to the copy of that number.
  using Changes = std::function<EditPlan(std::int64_t copy)>;

  /// Throws Obstacle if the body can't be repeated.
  Iterations(Program& program, const Node& loop);

  /// Null if the loop is not counted; `whyNotCounted` then says why.
  const CountedLoop* counted() const { return counted_ ? &*counted_ : nullptr; }
  const Obstacle& whyNotCounted() const { return *whyNotCounted_; }
  /// The body only reads the counter and ends normally or by `continue`.
  bool takesValues() const { return takesValues_; }
  /// Nothing reads the counter once the loop has ended.
  bool isCounterPrivate() const;
  /// The counter's first value, if the header sets just that and it is a constant.
  std::optional<WideInt> firstValue() const;

  std::string literal(WideInt counterValue) const;
  /// The counter `steps` iterations on, in its own type.
  std::string counterAfter(std::int64_t steps) const;
  /// A condition that holds if at least `count` more iterations will run. It never overflows.
  Snippet haveAtLeast(std::int64_t count) const;
  /// How far the counter is from the bound, as an unsigned number, while the condition holds. In Java it is a
  /// `long`, which is negative if the counter must wrap around to get there.
  Snippet distance() const;
  std::string unsignedType() const;

  /// Whether it has a condition that may be false.
  bool isTested() const;

  /// Each gives nothing if the header lacks that part. The first two end in a semicolon.
  Snippet init() const;
  Snippet step() const;
  Snippet condition(const std::string& counter = {}) const;

  /// The body as a block at `depth` levels below the loop. If not empty, `counter` stands for the counter.
  /// With `inLoop`, a `break` stays one.
  Snippet body(int depth, const std::string& counter = {}, bool inLoop = false, EditPlan changes = {});
  /// The same followed by the step, each on a line.
  Snippet bodyAndStep(int depth, bool inLoop = false, EditPlan changes = {});
  /// What must stand around a body whose jumps are changed, so that other statements can follow it.
  struct Frame {
    std::string before, after;
  };
  /// Plans the same changes to the jumps of the loop's own body.
  Frame planJumps(EditPlan& plan, bool keepsBreak, bool keepsContinue);
  void planCounter(EditPlan& plan, const Node& code, const std::string& counter) const;

  /// Puts the loop in a block between `before` and `after`, which are lines at depth 1. It must come last.
  void planAround(EditPlan& plan, const Snippet& before, const Snippet& after) const;
  /// A statement that jumps to the end of that block, and the block's opening and closing.
  std::string leave();
  std::string opening() const;
  std::string closing() const;
  /// A line break, and the indentation of that depth.
  std::string line(int depth) const { return "\n" + indentation(depth); }
  std::string indentation(int depth) const;

private:
  void analyse();
  Snippet asStatements(const Node& expression) const;

  Program& program_;
  const Node& loop_;
  const Node& body_;
  std::optional<CountedLoop> counted_;
  std::optional<Obstacle> whyNotCounted_;
  bool takesValues_ = false;
  std::vector<const Node*> breaks_;
  std::vector<const Node*> continues_;
  std::string exitLabel_;
  /// In Java, the label that the loop gets for its labelled `continue`s, since its own stays on the block
  /// around it.
  std::string loopLabel_;
};

/// Throws Obstacle if a pragma needs the loop to stay in the form that it has. With `keepsOwnPragma`, only
/// those of the loops around it count.
void checkNotGoverned(const Node& loop, bool keepsOwnPragma = false);

/// Whether the code must do without `long long`, and declare its variables at the start of a block.
bool isC89(const Node& code);

/// Throws Error unless `count`, which is called `what`, lies between 1 and mostBodyCopies.
void checkCopyCount(std::int64_t count, const std::string& what);

}  // namespace weft
