#include "transform/loops/Iterations.h"

#include <fmt/core.h>

#include "analysis/Liveness.h"
#include "transform/code/Layout.h"
#include "transform/code/Reindent.h"
#include "transform/code/Repeat.h"
#include "transform/java/Flow.h"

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

/// Whether a literal in place of the counter would make a Java constant that changes a type or ends a loop.
bool wouldMakeConstant(const Node& code, const Symbol& counter) {
  const auto isConstant = [&](const Node& part) {
    return mentions(part, counter) && std::ranges::all_of(part.subtree(), [&](const Node& node) {
             return !node.symbol || node.symbol == &counter || node.constant;
           });
  };
  return std::ranges::any_of(code.subtree(), [&](const Node& part) {
    if (part.role == Role::Condition && part.parent->isLoop()) return isConstant(part);
    return part.kind == Kind::Conditional &&
           (isConstant(*part.child(Role::Then)) || isConstant(*part.child(Role::Else))) &&
           std::ranges::any_of(part.children(), [](const Node& side) {
             return side.role != Role::Condition && side.type != side.converted;
           });
  });
}

}  // namespace

bool isC89(const Node& code) { return !isJava(code) && code.tree->universe->standard < 1999; }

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
    if (jumpKindOf(*jump) == Kind::Continue && targetOf(*jump) == &loop) continues_.push_back(jump);
  }
  if (condition && isJava(loop) && std::ranges::count(condition->subtree(), Kind::Variable, &Node::kind) > 0)
    throw Obstacle("its condition declares a variable", {{condition, "the condition is here"}});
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
                 (!leavesEarly || isCounterPrivate()) &&
                 !(isJava(loop_) && wouldMakeConstant(body_, *counted_->counter));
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
  return size == sizeof(int) ? "unsigned" : isC89(loop_) ? "unsigned long" : "unsigned long long";
}

Snippet Iterations::distance() const {
  if (isJava(loop_)) {
    const Snippet bound = operandCopy(program_, *counted_->bound), counter = counted_->counter->name;
    const bool isWide = comparedType(*counted_).size > sizeof(int);
    return (isWide ? "" : "(long)") +
           (counted_->step > 0 ? bound + " - " + counter : counter + " - " + bound);
  }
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
  if (compared.size <= sizeof(int) && keepsSigns && counted.comparison != "!=" && !isC89(loop_))
    return fmt::format("{} {} {}{} {} ", counted.counter->name, counted.step > 0 ? '+' : '-',
                       static_cast<int>(span), isJava(loop_) ? "L" : "LL", counted.comparison) +
           operandCopy(program_, *counted.bound);
  const bool includesBound = counted.comparison == "<=" || counted.comparison == ">=";
  return condition() + " && " + distance() +
         fmt::format(" {} {}", includesBound ? ">=" : ">", static_cast<int>(span));
}

bool Iterations::isTested() const {
  const Node* condition = loop_.child(Role::Condition);
  // A test of `true` would let a Java loop seem to end.
  return condition && !(isJava(loop_) && condition->withoutParens().text == "true");
}

/// Java has no comma operator.
Snippet Iterations::asStatements(const Node& expression) const {
  if (isJava(loop_) && expression.kind == Kind::Binary && expression.text == ",")
    return asStatements(*expression.child(Role::Left)) + " " + asStatements(*expression.child(Role::Right));
  return program_.copyOf(*loop_.tree, expression.range) + ";";
}

Snippet Iterations::init() const {
  const Node* init = loop_.child(Role::Init);
  if (init && init->kind == Kind::ExpressionStatement && isJava(loop_))
    return asStatements(*init->child(Role::Operand));
  return init && init->kind != Kind::Empty ? program_.copyOf(*loop_.tree, init->range) : Snippet();
}

Snippet Iterations::step() const {
  const Node* step = loop_.child(Role::Step);
  return step ? asStatements(*step) : Snippet();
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

std::string Iterations::leave() {
  checkMayUseGoto(loop_);
  if (exitLabel_.empty()) exitLabel_ = program_.freshName("loop_end");
  return fmt::format("{} {};", isJava(loop_) ? "break" : "goto", exitLabel_);
}

Iterations::Frame Iterations::planJumps(EditPlan& plan, bool keepsBreak, bool keepsContinue) {
  if (!keepsBreak)
    for (const Node* jump : breaks_) plan.replace(jump->range, leave());
  if (keepsContinue) {
    for (const Node* jump : continues_) {
      if (jump->kind != Kind::Goto) continue;
      if (loopLabel_.empty()) loopLabel_ = program_.freshName(std::string(jump->text));
      plan.replace(jump->name, loopLabel_);
    }
    return {};
  }
  // What follows a body that never ends normally would be an error in Java.
  const bool endsAbruptly = isJava(loop_) && !java::canCompleteNormally(body_);
  if (continues_.empty()) return {endsAbruptly ? "if (true) " : ""};
  checkMayUseGoto(loop_);
  const std::string label = program_.freshName("iteration_end");
  for (const Node* jump : continues_)
    plan.replace(jump->range, fmt::format("{} {};", isJava(loop_) ? "break" : "goto", label));
  return isJava(loop_) ? Frame{label + ": "} : Frame{"", fmt::format(" {}:;", label)};
}

Snippet Iterations::body(int depth, const std::string& counter, bool inLoop, EditPlan changes) {
  planCounter(changes, body_, counter);
  planNewLabels(program_, changes, body_);
  const Frame frame = planJumps(changes, inLoop, false);
  const Range range = wholeExtentOf(body_);
  const bool isPlain =
      range == body_.range && (body_.kind == Kind::Block || body_.kind == Kind::ExpressionStatement);
  const Snippet text =
      indentedCopy(program_, *loop_.tree, range, indentation(isPlain ? depth : depth + 1), changes);
  return frame.before + (isPlain ? text : "{" + (line(depth + 1) + text) + line(depth) + "}") + frame.after;
}

Snippet Iterations::bodyAndStep(int depth, bool inLoop, EditPlan changes) {
  const Snippet text = line(depth) + body(depth, {}, inLoop, std::move(changes));
  return loop_.child(Role::Step) ? text + line(depth) + step() : text;
}

std::string Iterations::opening() const {
  return isJava(loop_) && !exitLabel_.empty() ? exitLabel_ + ": {" : "{";
}

std::string Iterations::closing() const {
  return (isJava(loop_) || exitLabel_.empty() ? "" : line(1) + exitLabel_ + ":;") + line(0) + "}";
}

void Iterations::planAround(EditPlan& plan, const Snippet& before, const Snippet& after) const {
  const Range extent = extentOf(loop_).range;
  addWrap(plan, extent, opening() + before + line(1) + (loopLabel_.empty() ? "" : loopLabel_ + ": "),
          after + closing(), layer::closest);
  planReindent(plan, *loop_.tree, extent, indentation(0), indentation(1));
}

std::string Iterations::indentation(int depth) const {
  std::string text = program_.indentationAt(*loop_.tree, loop_.range.begin);
  for (const std::string step = indentationStep(program_, loop_); depth > 0; --depth) text += step;
  return text;
}

}  // namespace weft
