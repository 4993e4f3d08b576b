#include "transform/specialize/Unfold.h"

#include <algorithm>
#include <set>

#include "analysis/Obstacle.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Repeat.h"
#include "transform/functions/Evaluate.h"
#include "transform/functions/Inline.h"
#include "transform/functions/InlineChecks.h"

namespace weft {
namespace {

constexpr size_t mostUnfoldedTrips = 128;
/// In one function, which bounds the time that it takes to compile.
constexpr size_t mostUnfoldedNodes = 100'000;
/// Copies of the innermost bodies of a nest with fixed bounds.
constexpr size_t mostRectangularCopies = 256;
/// A loop of more trips may be better off vectorized.
constexpr size_t longestShortLoop = 10;
constexpr int mostUnfoldedCalls = 8;
constexpr int deepestUnfoldedCall = 3;

bool holdsLabel(const Node& code) { return std::ranges::count(code.subtree(), Kind::Label, &Node::kind) > 0; }

bool holdsPragma(const Node& code) {
  return std::ranges::count(triviaIn(*code.tree, code.range), Trivia::Kind::Pragma, &Trivia::kind) > 0;
}

bool isCommaOperator(const Node& node) { return node.kind == Kind::Binary && node.text == ","; }

/// What an assignment, `++` or `--` writes; null for any other node.
const Node* targetOfWrite(const Node& node) {
  if (node.kind == Kind::Unary && (node.text == "++" || node.text == "--"))
    return &node.child(Role::Operand)->withoutParens();
  return node.kind == Kind::Binary && isAssignment(node) ? &node.child(Role::Left)->withoutParens() : nullptr;
}

/// Whether this use of a variable gives no one another way to change it.
bool isPlainUse(const Node& use) {
  for (const Node* outer = use.parent; outer; outer = outer->parent)
    if (outer->kind == Kind::Lambda || outer->kind == Kind::OtherStatement ||
        outer->kind == Kind::OtherExpression)
      return false;
  const Node* whole = &withParens(use);
  if (targetOfWrite(*whole->parent) == &use) {
    // In C++ the result of a write names the variable again.
    whole = &withParens(*whole->parent);
    while (whole->role == Role::Right && isCommaOperator(*whole->parent)) whole = &withParens(*whole->parent);
    const bool isDropped = whole->role == Role::Step || isCommaOperator(*whole->parent) ||
                           whole->parent->kind == Kind::ExpressionStatement;
    if (isDropped || !whole->is(Flag::LValue)) return true;
  }
  const Node& inner = whole->withoutParens();
  const auto has = [&](Flag flag) { return whole->is(flag) || inner.is(flag); };
  return (has(Flag::Read) || has(Flag::Unevaluated)) && !has(Flag::Written) && !has(Flag::AddressTaken);
}

/// Whether `target` is a variable, or an element of an array, of the running function.
bool isInFrame(const Node& target) {
  const bool isElement = target.kind == Kind::ArrayAccess;
  const Node& name = isElement ? target.child(Role::Base)->withoutParens() : target;
  if (name.kind != Kind::Name || !name.symbol || name.symbol->storage != Symbol::Storage::Automatic)
    return false;
  return !isElement || name.symbol->type->kind == Type::Kind::Array;
}

/// What unfolding one nest has found so far.
struct UnfoldedNest {
  std::map<const Node*, size_t> firstTrips;
  bool isRectangular = true;
  size_t innermostRuns = 0;
  size_t innermostTrips = 0;

  bool pays(const Node& loop) const {
    const bool isShort = innermostTrips <= longestShortLoop * innermostRuns;
    if (innermostTrips == 0) return false;
    if (!isRectangular) return isShort;
    bool sumsReals = false;
    for (const Node& node : loop.subtree()) {
      const Node* target = targetOfWrite(node);
      if (!target) continue;
      if (!isInFrame(*target)) return false;
      // Such a sum keeps its order, so its own loop can't be vectorized.
      sumsReals |= target->kind == Kind::Name && target->type->kind == Type::Kind::Floating &&
                   std::ranges::any_of(node.descendants(), [&](const Node& use) {
                     return use.symbol == target->symbol && use.is(Flag::Read);
                   });
    }
    return innermostTrips <= mostRectangularCopies && (isShort || sumsReals);
  }
};

/// Follows the whole-number variables of one function through its statements.
class LoopUnfolder {
public:
  LoopUnfolder(Program& program, const Node& function, KnownValues known, int depth = 0)
      : program_(program), depth_(depth) {
    const Node* body = function.child(Role::Body);
    // A pragma may need its loop, or share a variable among threads. In a template, uses are not resolved.
    if (!body || function.is(Flag::Templated) || holdsPragma(*body)) return;
    findFollowed(function);
    std::erase_if(known, [&](const auto& entry) { return !followed_.contains(entry.first); });
    if (known.empty()) return;
    unchanging_ = known;
    forgetWritten(*body, unchanging_);
    walk(*body, known, plan);
  }

  EditPlan plan;
  /// The first call whose callee has something to unfold.
  const Node* callToInline = nullptr;

private:
  void findFollowed(const Node& function) {
    for (const Node& node : function.descendants()) {
      if ((node.kind != Kind::Variable && node.kind != Kind::Parameter) || !node.symbol) continue;
      const Type* type = node.symbol->type;
      if (node.symbol->storage == Symbol::Storage::Automatic && isWholeNumber(type) && !type->isVolatile &&
          !type->isAtomic)
        followed_.insert(node.symbol);
    }
    for (const Node& node : function.descendants())
      if (node.kind == Kind::Name && followed_.contains(node.symbol) && !isPlainUse(node))
        followed_.erase(node.symbol);
  }

  static void forgetWritten(const Node& code, KnownValues& known) {
    for (const Node& node : code.subtree()) {
      if (node.kind == Kind::Variable) known.erase(node.symbol);
      if (const Node* target = targetOfWrite(node)) known.erase(target->symbol);
    }
  }

  /// Leaves what holds however much of `code` runs, and wherever it is entered.
  void forgetAcross(const Node& code, KnownValues& known) const {
    if (holdsLabel(code)) known = unchanging_;
    forgetWritten(code, known);
  }

  void walk(const Node& node, KnownValues& known, EditPlan& edits) {
    if (node.isExpression() || node.kind == Kind::Variable) return walkValue(node, known, edits);
    if (node.isLoop()) return walkLoop(node, known, edits);
    switch (node.kind) {
      case Kind::If: return walkIf(node, known, edits);
      case Kind::Label: known = unchanging_; [[fallthrough]];
      case Kind::Block:
      case Kind::DeclarationStatement:
      case Kind::ExpressionStatement:
      case Kind::Return:
        for (const Node& child : node.children()) walk(child, known, edits);
        return;
      default: forgetAcross(node, known);
    }
  }

  void walkValue(const Node& node, KnownValues& known, EditPlan& edits) {
    if (isCommaOperator(node)) {
      for (const Node& child : node.children()) walkValue(child, known, edits);
      return;
    }
    const Node* target = node.kind == Kind::Variable ? &node : targetOfWrite(node);
    std::optional<WideInt> value;
    if (target && followed_.contains(target->symbol)) {
      if (target != &node)
        value = evaluateStored(node, known);
      else if (const Node* init = node.child(Role::Init))
        value = evaluateConverted(*init, known);
    }
    forgetWritten(node, known);
    if (value)
      known[target->symbol] = convertedTo(*target->symbol->type, *value);
    else
      walkOperands(node, known, edits);
  }

  void walkOperands(const Node& node, const KnownValues& known, EditPlan& edits) {
    if (node.kind == Kind::Lambda || node.is(Flag::Unevaluated)) return;
    if (node.kind == Kind::StatementExpression) {
      KnownValues inner = known;
      return walk(*node.child(Role::Body), inner, edits);
    }
    for (const Node& child : node.children()) walkOperands(child, known, edits);
    if (node.kind == Kind::Call && !callToInline && triedCalls_.insert(&node).second && gains(node, known))
      callToInline = &node;
  }

  bool gains(const Node& call, const KnownValues& known) const {
    const std::vector<const Node*> arguments = call.children(Role::Argument);
    const auto valueOf = [&](const Node* argument) { return evaluateConverted(*argument, known); };
    const auto isKnown = [&](const Node* argument) { return valueOf(argument).has_value(); };
    if (depth_ == deepestUnfoldedCall || !std::ranges::any_of(arguments, isKnown)) return false;
    try {
      const Node& callee = inlinableCalleeOf(program_, call);
      const std::vector<const Node*> parameters = callee.children(Role::Parameter);
      KnownValues passed;
      for (size_t index = 0; index < std::min(parameters.size(), arguments.size()); ++index)
        if (const auto value = valueOf(arguments[index])) passed[parameters[index]->symbol] = *value;
      const LoopUnfolder inner(program_, callee, passed, depth_ + 1);
      return inner.callToInline || !inner.plan.edits().empty();
    } catch (const Obstacle&) {
      return false;
    }
  }

  void walkIf(const Node& node, KnownValues& known, EditPlan& edits) {
    if (const Node* init = node.child(Role::Init)) walk(*init, known, edits);
    const Node* condition = node.child(Role::Condition);
    if (const auto value = condition ? evaluate(*condition, known) : std::nullopt;
        value && !holdsLabel(node)) {
      if (const Node* taken = node.child(*value ? Role::Then : Role::Else)) walk(*taken, known, edits);
      return;
    }
    if (condition) walk(*condition, known, edits);
    for (const Role role : {Role::Then, Role::Else}) {
      KnownValues inner = known;
      if (const Node* branch = node.child(role)) walk(*branch, inner, edits);
    }
    forgetAcross(node, known);
  }

  void walkLoop(const Node& loop, KnownValues& known, EditPlan& edits) {
    if (nest_) return unfold(loop, known, edits);
    if (tryNest(loop, known, edits)) return;
    forgetAcross(loop, known);
    KnownValues inner = known;
    walk(*loop.child(Role::Body), inner, edits);
  }

  bool tryNest(const Node& loop, KnownValues& known, EditPlan& edits) {
    const size_t nodesBefore = nodes_;
    KnownValues after = known;
    EditPlan unfolded;
    bool pays = false;
    nest_.emplace();
    try {
      unfold(loop, after, unfolded);
      pays = nest_->pays(loop);
    } catch (const Obstacle&) {
      pays = false;
    } catch (const Refusal&) {
      pays = false;
    }
    nest_.reset();
    shift_.clear();
    if (pays) {
      known = after;
      edits += unfolded;
    } else {
      nodes_ = nodesBefore;
    }
    return pays;
  }

  static void checkUnfoldable(const Node& loop) {
    const auto strays = [&](const Node& node) {
      return node.kind == Kind::Label || node.kind == Kind::Break || node.kind == Kind::Continue;
    };
    if ((loop.kind != Kind::For && loop.kind != Kind::While) || !loop.child(Role::Condition) ||
        loop.is(Flag::InMacro) || std::ranges::any_of(loop.subtree(), strays))
      throw Obstacle("it is not a plain loop");
    checkRepeatable(loop);
  }

  /// Throws Obstacle unless the trips of this loop and of all in it are decided.
  void unfold(const Node& loop, KnownValues& known, EditPlan& edits) {
    if (!nest_->firstTrips.contains(&loop)) checkUnfoldable(loop);
    const Tree& tree = *loop.tree;
    const Node &body = *loop.child(Role::Body), &condition = *loop.child(Role::Condition);
    const std::string outer = shift_ + program_.indentationAt(tree, loop.range.begin),
                      inner = outer + indentationStep(program_, loop), line = "\n" + inner;
    const auto run = [&](const Node& part) {
      EditPlan changes;
      const std::string shift = shift_;
      const size_t written = program_.indentationAt(tree, part.range.begin).size();
      shift_ = inner.substr(std::min(written, inner.size()));
      walk(part, known, changes);
      shift_ = shift;
      const Snippet copy = indentedCopy(program_, tree, part.range, inner, changes);
      const bool needsScope = &part == &body && body.kind == Kind::DeclarationStatement;
      return line + (needsScope ? "{ " + copy + " }" : copy);
    };
    Snippet text = "{";
    if (const Node* init = loop.child(Role::Init); init && init->kind != Kind::Empty) text += run(*init);
    size_t trips = 0;
    for (std::optional<WideInt> goesOn; (goesOn = evaluate(condition, known)) != 0; ++trips) {
      nodes_ += body.descendantCount + 1;
      if (!goesOn || trips == mostUnfoldedTrips || nodes_ > mostUnfoldedNodes)
        throw Obstacle("its trips are unknown or too many");
      text += run(body);
      if (const Node* step = loop.child(Role::Step)) text += run(*step) + ";";
    }
    nest_->isRectangular &= nest_->firstTrips.emplace(&loop, trips).first->second == trips;
    if (std::ranges::none_of(body.subtree(), &Node::isLoop)) {
      ++nest_->innermostRuns;
      nest_->innermostTrips += trips;
    }
    // The last test, and a loop that never runs, stay so that no variable becomes unused.
    if (trips > 0)
      edits.replace(loop.range, text + (line + "(void)(") + program_.copyOf(tree, condition.range) +
                                    (");\n" + outer + "}"));
  }

  Program& program_;
  int depth_;
  std::set<const Symbol*> followed_;
  /// What holds at a label.
  KnownValues unchanging_;
  std::set<const Node*> triedCalls_;
  std::optional<UnfoldedNest> nest_;
  size_t nodes_ = 0;
  /// How much deeper than it is written the code being walked will stand.
  std::string shift_;
};

}  // namespace

void unfoldDecidedLoops(Program& program, const Handle& function,
                        const std::map<std::string, WideInt>& parameters) {
  for (int inlined = 0;; ++inlined) {
    const Node& node = program.freshNode(function);
    KnownValues known;
    for (const Node* parameter : node.children(Role::Parameter))
      if (const auto found = parameters.find(std::string(parameter->text)); found != parameters.end())
        known[parameter->symbol] = found->second;
    const LoopUnfolder unfolder(program, node, known);
    try {
      if (!unfolder.callToInline || inlined == mostUnfoldedCalls) {
        if (!unfolder.plan.edits().empty()) program.apply(*node.tree, unfolder.plan);
        return;
      }
      inlineCall(program, *unfolder.callToInline);
    } catch (const Refusal&) {
      return;
    }
  }
}

}  // namespace weft
