#include "transform/loops/Iterations.h"

#include <fmt/core.h>

#include "analysis/Liveness.h"
#include "transform/code/Layout.h"
#include "transform/code/Reindent.h"
#include "transform/code/Repeat.h"

namespace weft {
namespace {

const Type& comparedType(const CountedLoop& counted) {
  return *(counted.bound->converted ? counted.bound->converted : counted.bound->type);
}

/// Whether the comparison sees the counter's values in their own order, and in at most 64 bits.
bool isComparedPlainly(const CountedLoop& counted) {
  const Type &counter = *counted.counter->type, &compared = comparedType(counted);
  return isWholeNumber(&counter) && isWholeNumber(&compared) && counter.kind == Type::Kind::Integer &&
         (compared.isSigned || !counter.isSigned || counter.size >= sizeof(int));
}

bool onlyReads(const Node& code, const Symbol& counter) {
  return std::ranges::all_of(code.subtree(), [&](const Node& use) {
    if (use.symbol != &counter) return true;
    const Node* outermost = &use;
    while (outermost->parent->kind == Kind::Paren) outermost = outermost->parent;
    // A temporary lives shorter than the counter, and a constant in braces or under sizeof means something
    // else.
    return use.kind == Kind::Name && !use.is(Flag::Unevaluated) && !outermost->is(Flag::AddressTaken) &&
           (use.is(Flag::Read) || outermost->is(Flag::Read));
  });
}

}  // namespace

void checkNotGoverned(const Node& loop, bool keepsOwnPragma) {
  for (const Node* outer = &loop; outer && outer->isStatement(); outer = outer->parent) {
    for (const Trivia& trivia : triviaAbove(*outer)) {
      if (trivia.kind != Trivia::Kind::Pragma || !outer->isLoop()) continue;
      const std::string text = pragmaText(*loop.tree, trivia);
      const bool isOpenMp = text.starts_with("omp ") || text.starts_with("acc ");
      if (isOpenMp && (outer == &loop ? !keepsOwnPragma : text.find("collapse") != std::string::npos))
        throw Obstacle(fmt::format("'#pragma {}' needs the loop as it is", text),
                       {{outer, "it governs this loop"}});
    }
  }
}

void checkCopyCount(std::int64_t count, const std::string& what) {
  if (count < 1 || count > mostBodyCopies)
    throw Error(fmt::format("{} must be from 1 to {}, not {}", what, mostBodyCopies, count));
}

Iterations::Iterations(Program& program, const Node& loop)
    : program_(program), loop_(loop), body_(*loop.child(Role::Body)) {
  const Node* condition = loop.child(Role::Condition);
  if ((loop.kind != Kind::For && loop.kind != Kind::While) || (condition && !condition->isExpression()))
    throw Obstacle("it is not a for or while loop with a plain condition", {{&loop, "this is the loop"}});
  checkNotGoverned(loop);
  checkRepeatable(loop);
  for (const Node* jump : jumpsOutOf(body_)) {
    if (jump->kind == Kind::Break) breaks_.push_back(jump);
    if (jump->kind == Kind::Continue) continues_.push_back(jump);
  }
  for (const Node& part : loop.children())
    if (&part != &body_ && !jumpsOutOf(part).empty())
      throw Obstacle("its header jumps", {{jumpsOutOf(part).front(), "here"}});
  analyse();
}

void Iterations::analyse() {
  try {
    counted_ = countedLoop(program_, loop_);
    if (!isComparedPlainly(*counted_))
      throw Obstacle("its counter and bound are not compared as plain integers",
                     {{counted_->bound, "this is the bound"}});
  } catch (const Obstacle& obstacle) {
    counted_.reset();
    whyNotCounted_ = obstacle;
    return;
  }
  const bool leavesEarly = jumpsOutOf(body_).size() > continues_.size() || loop_.ancestor(Kind::Try);
  takesValues_ = onlyReads(body_, *counted_->counter) && !hasPragmaNaming(body_, *counted_->counter) &&
                 (!leavesEarly || isCounterPrivate());
}

bool Iterations::isCounterPrivate() const {
  if (counted_->declaresCounter) return true;
  // A jump or an exception may land where the flow after the loop doesn't lead.
  const bool jumps =
      std::ranges::any_of(jumpsOutOf(body_), [](auto* jump) { return jump->kind == Kind::Goto; });
  return !jumps && !isLiveAfter(loop_, *counted_->counter);
}

std::optional<WideInt> Iterations::firstValue() const {
  if (!counted_ || !counted_->start) return std::nullopt;
  const Node& init = *loop_.child(Role::Init);
  const bool setsMore = std::ranges::any_of(init.descendants(), [&](const Node& node) {
    return (node.isDeclaration() || node.is(Flag::Written) || node.kind == Kind::Call) &&
           node.symbol != counted_->counter;
  });
  const std::optional<WideInt> value = convertedConstantOf(*counted_->start);
  if (setsMore || !value) return std::nullopt;
  return convertedTo(*counted_->counter->type, *value);
}

std::string Iterations::literal(WideInt counterValue) const {
  return literalOf(*loop_.tree, *counted_->counter->type, counterValue);
}

std::string Iterations::counterAfter(std::int64_t steps) const {
  const Symbol& counter = *counted_->counter;
  if (steps == 0) return counter.name;
  const std::int64_t distance = std::abs(counted_->step) * steps;
  const std::string sum = fmt::format("({} {} {})", counter.name, counted_->step > 0 ? '+' : '-', distance);
  const bool keepsType = counter.type->size >= sizeof(int) && distance <= INT32_MAX;
  return keepsType ? sum : castTo(*counter.type, sum);
}

std::string Iterations::unsignedType() const {
  // With != the counter may go all the way round, so distances wrap as it does.
  const std::uint64_t size =
      counted_->comparison == "!=" ? counted_->counter->type->size : comparedType(*counted_).size;
  if (size < sizeof(int)) return size == 1 ? "unsigned char" : "unsigned short";
  return size == sizeof(int)                     ? "unsigned"
         : loop_.tree->universe->standard < 1999 ? "unsigned long"
                                                 : "unsigned long long";
}

Snippet Iterations::distance() const {
  const std::string cast = "(" + unsignedType() + ")";
  const Snippet bound = cast + operandCopy(program_, *counted_->bound),
                counter = cast + counted_->counter->name;
  const Snippet difference = counted_->step > 0 ? bound + " - " + counter : counter + " - " + bound;
  const bool isPromoted = cast.ends_with("char)") || cast.ends_with("short)");
  return isPromoted ? cast + "(" + difference + ")" : difference;
}

Snippet Iterations::haveAtLeast(std::int64_t count) const {
  if (count == 1) return condition();
  const CountedLoop& counted = *counted_;
  const WideInt span = WideInt{std::abs(counted.step)} * (count - 1);
  if (span > INT32_MAX)
    throw Obstacle("its step is too large", {{loop_.child(Role::Step), "this is the step"}});
  const Type& compared = comparedType(counted);
  const bool keepsSigns =
      compared.isSigned || (!counted.counter->type->isSigned && !counted.bound->type->isSigned);
  if (compared.size <= sizeof(int) && keepsSigns && counted.comparison != "!=" &&
      loop_.tree->universe->standard >= 1999)
    return fmt::format("{} {} {}LL {} ", counted.counter->name, counted.step > 0 ? '+' : '-',
                       static_cast<int>(span), counted.comparison) +
           operandCopy(program_, *counted.bound);
  const bool includesBound = counted.comparison == "<=" || counted.comparison == ">=";
  return condition() + " && " + distance() +
         fmt::format(" {} {}", includesBound ? ">=" : ">", static_cast<int>(span));
}

Snippet Iterations::init() const {
  const Node* init = loop_.child(Role::Init);
  return init && init->kind != Kind::Empty ? program_.copyOf(*loop_.tree, init->range) : Snippet();
}

Snippet Iterations::step() const {
  const Node* step = loop_.child(Role::Step);
  return step ? program_.copyOf(*loop_.tree, step->range) + ";" : Snippet();
}

Snippet Iterations::condition(const std::string& counter) const {
  const Node* condition = loop_.child(Role::Condition);
  EditPlan changes;
  if (condition) planCounter(changes, *condition, counter);
  return condition ? program_.copyOf(*loop_.tree, condition->range, changes) : Snippet();
}

void Iterations::planCounter(EditPlan& plan, const Node& code, const std::string& counter) const {
  if (counter.empty() || counter == counted_->counter->name) return;
  for (const Node& use : code.subtree()) {
    if (use.symbol != counted_->counter) continue;
    const bool standsAlone =
        use.role == Role::Subscript && counter.starts_with("(" + counted_->counter->name + " ");
    plan.replace(use.range, standsAlone ? counter.substr(1, counter.size() - 2) : counter);
  }
}

std::string Iterations::planJumps(EditPlan& plan, bool keepsBreak, bool keepsContinue) {
  if ((!keepsBreak && !breaks_.empty()) || (!keepsContinue && !continues_.empty())) checkMayUseGoto(loop_);
  if (!keepsBreak) {
    if (!breaks_.empty() && exitLabel_.empty()) exitLabel_ = program_.freshName("loop_end");
    for (const Node* jump : breaks_) plan.replace(jump->range, fmt::format("goto {};", exitLabel_));
  }
  if (keepsContinue || continues_.empty()) return {};
  const std::string label = program_.freshName("iteration_end");
  for (const Node* jump : continues_) plan.replace(jump->range, fmt::format("goto {};", label));
  return fmt::format(" {}:;", label);
}

Snippet Iterations::body(int depth, const std::string& counter, bool inLoop, EditPlan changes) {
  planCounter(changes, body_, counter);
  planNewLabels(program_, changes, body_);
  const std::string end = planJumps(changes, inLoop, false);
  const Range range = wholeExtentOf(body_);
  const bool isPlain =
      range == body_.range && (body_.kind == Kind::Block || body_.kind == Kind::ExpressionStatement);
  const Snippet text =
      indentedCopy(program_, *loop_.tree, range, indentation(isPlain ? depth : depth + 1), changes);
  return (isPlain ? text : "{" + (line(depth + 1) + text) + line(depth) + "}") + end;
}

Snippet Iterations::bodyAndStep(int depth, bool inLoop, EditPlan changes) {
  const Snippet text = line(depth) + body(depth, {}, inLoop, std::move(changes));
  return loop_.child(Role::Step) ? text + line(depth) + step() : text;
}

Snippet Iterations::exit() const {
  return exitLabel_.empty() ? Snippet() : Snippet(line(1) + exitLabel_ + ":;");
}

void Iterations::planAround(EditPlan& plan, const Snippet& before, const Snippet& after) const {
  const Range extent = extentOf(loop_).range;
  addWrap(plan, extent, "{" + before + line(1), after + exit() + line(0) + "}", layer::closest);
  planReindent(plan, *loop_.tree, extent, indentation(0), indentation(1));
}

std::string Iterations::indentation(int depth) const {
  std::string text = program_.indentationAt(*loop_.tree, loop_.range.begin);
  for (const std::string step = indentationStep(program_, loop_); depth > 0; --depth) text += step;
  return text;
}

}  // namespace weft
