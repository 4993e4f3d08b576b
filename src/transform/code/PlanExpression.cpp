#include "transform/code/PlanExpression.h"

#include <fmt/core.h>

#include "transform/code/CForms.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/Temporaries.h"
#include "transform/java/PlanInserts.h"

namespace weft {
namespace {

bool isBranch(const Node& node) {
  return node.parent->kind == Kind::Conditional && node.role != Role::Condition;
}

/// Whether `node` only has its meaning as part of its parent, or does its work only when the parent does.
bool needsItsParent(const Node& node) {
  const Node& outer = withParens(node);
  if (node.kind == Kind::Call ? node.text == "operator->" && !node.child(Role::Callee)
                              : outer.role == Role::Callee)
    return true;
  if (node.kind == Kind::InitList || (node.kind == Kind::Member && node.symbol && node.symbol->isBitField))
    return true;
  // A designator, a capture, or the member that a constructor initializes.
  if (node.role == Role::None && (node.kind == Kind::Name || node.kind == Kind::Member)) return true;
  if (node.kind == Kind::Construct) return node.tree->textOf(node.range).find_first_of("({") == 0;
  if (node.kind == Kind::Call || isBranch(outer)) return false;
  if (node.kind == Kind::Literal) return outer.role != Role::Right || isAssignment(*outer.parent);
  if (node.type && node.type->kind == Type::Kind::Function) return true;
  return outer.is(Flag::LValue) && outer.parent->isExpression() && !isAssignment(node) &&
         (outer.is(Flag::Written) || node.is(Flag::Written) ||
          !(outer.is(Flag::Read) || node.is(Flag::Read)));
}

/// A pack expansion or a fold.
bool expandsPack(const Node& node) {
  return node.kind == Kind::OtherExpression && node.is(Flag::Templated) && node.text.empty() &&
         std::ranges::any_of(tokensIn(*node.tree, node.range),
                             [](const CodeToken& token) { return token.text == "..."; });
}

bool isDiscarded(const Node& node) {
  const Node& outer = withParens(node);
  const Node& parent = *outer.parent;
  if (parent.kind == Kind::ExpressionStatement) return !isValueOfBlock(parent);
  if (parent.kind == Kind::Binary && parent.text == ",")
    return outer.role == Role::Left && node.type->kind != Type::Kind::Record;
  if (expandsPack(parent))
    return isDiscarded(parent) &&
           std::ranges::any_of(tokensIn(*parent.tree, parent.range),
                               [](const CodeToken& token) { return token.depth == 1 && token.text == ","; });
  return outer.role == Role::Step || (parent.kind == Kind::Cast && isVoid(parent.type));
}

/// Chooses the form for one expression, which stands on its own.
class ExpressionWeaver {
public:
  ExpressionWeaver(const Insertion& insertion, const Node& node)
      : insertion_(insertion),
        program_(insertion.program),
        node_(node),
        outer_(withParens(node)),
        universe_(*node.tree->universe),
        isOneExpressionConstant_(universe_.standard < 2014 && mayRunInCompiler(node)),
        code_(isOneExpressionConstant_ ? insertion.code : fitForConstants(node, insertion.code)) {
    const Node* holder = &node;
    while (holder->isExpression()) holder = holder->parent;
    isInFunction_ =
        node.enclosingCallable() && holder->kind != Kind::Parameter && holder->kind != Kind::Field;
    style_.captures = isInFunction_ || (holder->kind == Kind::Field && !holder->is(Flag::Static));
    isInBody_ = isInFunction_ && holder->kind != Kind::Function;
    if (!isC() && universe_.standard < 2014)
      style_.resultType = "decltype((" + std::string(node.tree->textOf(node.range)) + "))";
    if (isC() && !isInBody_)
      refuseAt(program_, node, "can't insert code around an expression that is outside any function's body",
               "this is the expression");
  }

  cforms::Around before() const {
    if (isOneExpressionConstant_)
      return cforms::commaBefore(cforms::atRunTime(cforms::calledLambda(inLambda(), style_)));
    // GCC may run the left of a comma ahead of other operands, so a block is the tighter form.
    const bool fitsBlock = isInBody_ && !node_.is(Flag::Templated) && !node_.is(Flag::XValue) &&
                           (isC() || isObject() || isScalar(node_.type) || isVoid(node_.type));
    if (code_.declares() ? !canEnclose() : !fitsBlock || mayMakeTemporaries(node_)) {
      refuseSharedVariables(code_, false);
      const cforms::Around comma = cforms::commaBefore(effect());
      return isC() && isObject() ? cforms::throughAddress(comma, Language::C) : comma;
    }
    // The variables stay in scope while the expression, and the code after it, run.
    if (!fitsBlock) return cforms::lambdaBefore(inLambda(), style_);
    const cforms::Around block = cforms::blockBefore(inLine());
    return isObject() ? cforms::throughAddress(block, universe_.language) : block;
  }

  cforms::Around after() const {
    if (!canEnclose() && !statementStartedBy(node_)) refuseSharedVariables(code_, true);
    if (isVoid(node_.type) || isDiscarded(node_)) return cforms::commaAfter(effect());
    const std::string name = program_.freshName("weft_result");
    if (isOneExpressionConstant_)
      return cforms::unlessConstant(
          node_.tree->textOf(node_.range),
          (isObject() ? cforms::passedByReference : cforms::passedByValue)(name, inLambda(), style_));
    if (isC() && mayMakeTemporaries(node_) && !isObject()) return afterCompoundLiteral(name);
    // No lambda can jump, nor stand in a constant before C++17.
    const bool needsBlock = code_.jumps() || (mayRunInCompiler(node_) && universe_.standard < 2017);
    if (isC() ||
        (needsBlock && isInBody_ && canEnclose() && (isObject() || isScalar(node_.type) || isDependent()))) {
      const cforms::Around block =
          cforms::blockAfter((isC() ? "__auto_type " : "auto ") + name, name, inLine());
      return isObject() ? cforms::throughAddress(block, universe_.language) : block;
    }
    if (isReturnedCopy())
      return cforms::lambdaAfter(name, inLambda(), {style_.captures, "auto"}, hasExceptions());
    if (isObject() || node_.is(Flag::XValue) || isForwarded())
      return cforms::passedByReference(name, inLambda(), style_);
    if (isPlainValue()) return cforms::passedByValue(name, inLambda(), style_);
    if (canEnclose() && !mayRunInCompiler(node_))
      return cforms::lambdaAfter(name, inLambda(), style_, hasExceptions());
    if (!isDependent()) {
      if (!movesUnseen(program_, *node_.tree, *node_.type))
        refuseAt(program_, node_,
                 "can't insert code after this expression without moving its value once more",
                 fmt::format("the program could notice a move of '{}'", node_.type->spelling),
                 "insert after the enclosing call or statement");
      return cforms::passedByValue(name, inLambda(), style_);
    }
    if (!isEvaluatedLast(node_)) return cforms::passedByReference(name, inLambda(), style_);
    // It may be void, or refer to its temporaries.
    const Offset top = contentsOfFile(*node_.tree).begin;
    addEdit(insertion_.plan, {top, top}, Side::Before, cforms::exceptionCounter(), layer::bodyEdge,
            "exceptions");
    const Snippet guard = cforms::temporaryGuard(name, inLambda(), style_);
    return cforms::commaBefore(mayRunInCompiler(node_) ? cforms::atRunTime(guard) : guard);
  }

  /// Outside functions a lambda can capture only inside another, so this puts one around the expression. The
  /// code after it then sees the variables of the code before.
  void allowCaptures() {
    if (style_.captures || !canEnclose() || mayRunInCompiler(node_)) return;
    cforms::Around outer = cforms::lambdaBefore(" ", style_);
    addWrap(insertion_.plan, node_.range, std::move(outer.prefix), std::move(outer.suffix), layer::braces,
            "captures");
    style_.captures = true;
  }

  /// Whether the expression can move into a block of its own, at whose end its temporaries die.
  bool canEnclose() const {
    if (isC()) return !mayMakeTemporaries(node_);
    if (isForwarded() || (!isScalar(node_.type) && !isVoid(node_.type) && !fitsInLambda())) return false;
    if (!mayMakeTemporaries(node_)) return true;
    const bool isLast = isEvaluatedLast(node_);
    if (!isLast && !hasOnlyInertTemporaries(node_)) return false;
    if (isVoid(node_.type)) return true;
    if (isDependent() || node_.is(Flag::LValue) || node_.is(Flag::XValue)) return false;
    // They would die there anyway, unless a conversion has yet to read the value.
    const bool endsFullExpression = isLast && !node_.is(Flag::Templated) && keepsItsType();
    return endsFullExpression || (isScalar(node_.type) && node_.type->kind != Type::Kind::Pointer);
  }

private:
  bool isC() const { return universe_.language == Language::C; }
  bool isDependent() const { return !node_.type || node_.type->kind == Type::Kind::Dependent; }

  /// Whether it matters which object it names, and not only its value.
  bool isObject() const {
    const bool isOnlyRead =
        outer_.is(Flag::Read) && !outer_.is(Flag::Written) && !outer_.is(Flag::AddressTaken);
    return node_.is(Flag::LValue) && !isDependent() && !isDiscarded(node_) &&
           (!isOnlyRead || (!isC() && (node_.kind == Kind::Call || !isPlainValue())));
  }

  /// Whether a `return` copies this object, which must happen before the code after it can change it.
  bool isReturnedCopy() const {
    return outer_.parent->kind == Kind::Return && node_.is(Flag::LValue) && outer_.is(Flag::Read) &&
           !node_.is(Flag::Templated) && !isPlainValue() && keepsItsType() && universe_.standard >= 2014 &&
           !mayRunInCompiler(node_) && fitsInLambda();
  }

  bool hasExceptions() const {
    return std::ranges::count(program_.fileOf(node_).command().flags, "-fno-exceptions") == 0;
  }

  /// Whether no conversion reads its value, here or on the way out of its full expression.
  bool keepsItsType() const {
    for (const Node* part = &node_; part->isExpression(); part = part->parent) {
      if (part->kind == Kind::New || part->kind == Kind::Throw) return true;
      if (part->converted->canonical->unqualified != node_.type->canonical->unqualified) return false;
    }
    return true;
  }

  /// Where no scope encloses both sides, a name in the code after would miss the variable of the code before.
  void refuseSharedVariables(const Code& code, bool isAfter) const {
    if (isC() || (!isAfter && !code.declares())) return;
    std::string shared;
    program_.writes(*node_.tree, node_.parent->range, [&](std::string_view text) {
      if (cforms::isCommaBefore(text) != isAfter) return false;
      const Code other(text.substr(text.find('{') + 1));
      const Code& user = isAfter ? code : other;
      const std::vector<std::string_view> own = user.declaredNames();
      for (const std::string_view name : (isAfter ? other : code).declaredNames())
        if (user.mentions({name}) && std::ranges::find(own, name) == own.end()) shared = name;
      return !shared.empty();
    });
    if (!shared.empty())
      refuseAt(program_, node_,
               fmt::format("can't keep '{}' in scope from before this expression to after it", shared),
               "a scope around it would end its temporaries too early",
               "declare the variable with addLocal, and only assign it here");
  }

  bool isPlainValue() const { return !isDependent() && (isScalar(node_.type) || node_.type->isTrivial); }

  /// Whether the code after it hands its temporary on by reference, so that nothing may enclose it.
  bool isForwarded() const {
    if (isPlainValue() || isObject() || node_.is(Flag::XValue) || isDiscarded(node_) ||
        !isConsumedByReference())
      return false;
    // GCC can't expand a pack whose pattern declares a class.
    return node_.is(Flag::Templated) || mayMakeTemporaries(node_) || mayRunInCompiler(node_) ||
           !fitsInLambda();
  }

  /// Whether its value is a temporary that the parent only refers to, or an operand in a template.
  bool isConsumedByReference() const {
    const Node& parent = *outer_.parent;
    if (outer_.role == Role::Base)
      return parent.role == Role::Callee || parent.kind == Kind::ArrayAccess || isDependent() ||
             (parent.is(Flag::Read) && isScalar(parent.type) && !parent.is(Flag::Templated));
    if (isDependent())
      return outer_.role == Role::Condition || outer_.role == Role::Argument ||
             outer_.role == Role::Subscript || outer_.role == Role::Callee || parent.kind == Kind::Unary ||
             parent.kind == Kind::InitList || parent.kind == Kind::Cast || expandsPack(parent) ||
             (parent.kind == Kind::Binary && parent.text != ",");
    if (outer_.role != Role::Argument || !parent.symbol || !parent.symbol->type) return false;
    const std::vector<const Node*> arguments = parent.children(Role::Argument);
    const std::vector<const Type*>& parameters = parent.symbol->type->parameters;
    // A member operator's first argument is its object.
    const bool hasObject =
        parent.kind == Kind::Call && !parent.child(Role::Callee) && parent.symbol->isMember;
    const std::size_t index = std::ranges::find(arguments, &outer_) - arguments.begin();
    if (hasObject && index == 0) return true;
    return index - hasObject < parameters.size() &&
           parameters[index - hasObject]->kind == Type::Kind::Reference;
  }

  bool fitsInLambda() const {
    return std::ranges::none_of(tokensIn(*node_.tree, node_.range), [](const CodeToken& token) {
      return token.is({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "co_await", "co_yield",
                       "__builtin_alloca", "source_location"});
    });
  }

  Snippet inLine() const { return laidOutInLine(program_, node_, code_, insertion_.mark); }
  Snippet inLambda() const {
    return laidOutInLine(program_, node_, fitForLambda(program_, node_, code_), insertion_.mark);
  }
  Snippet effect() const {
    return isInBody_ ? cforms::statementExpression(inLine()) : cforms::calledLambda(inLambda(), style_);
  }

  /// A block around the expression would end the life of the literal.
  cforms::Around afterCompoundLiteral(const std::string& name) const {
    const Node* block = node_.ancestor(Kind::Block);
    const Code declaration(node_.type->unqualified->declare(name) + ";");
    planInside({program_, declaration, insertion_.plan}, *block, Side::Before);
    return cforms::assignedThen(name, effect());
  }

  const Insertion& insertion_;
  Program& program_;
  const Node& node_;
  const Node& outer_;
  const Universe& universe_;
  /// In a constexpr function of C++11, which holds no statements.
  const bool isOneExpressionConstant_;
  const Code code_;
  cforms::LambdaStyle style_;
  bool isInFunction_ = false;
  /// Where statement expressions are allowed.
  bool isInBody_ = false;
};

/// The statement that code on that side of `node` can stand beside and still run exactly when it should.
const Node* equivalentStatement(const Node& node, Side side) {
  if (soleExpressionOf(node)) return nullptr;
  const Node* statement = statementMadeOf(node);
  if (side == Side::After) return statement && !isValueOfBlock(*statement) ? statement : nullptr;
  const Node& parent = *withParens(node).parent;
  return statement || parent.kind != Kind::Return ? statement : &parent;
}

}  // namespace

const Node* soleExpressionOf(const Node& node) {
  const Node* function = node.enclosingCallable();
  const Universe& universe = *node.tree->universe;
  if (!function || !function->is(Flag::Constexpr) || universe.language != Language::Cpp ||
      universe.standard >= 2014)
    return nullptr;
  const Node* body = function->child(Role::Body);
  const Node* last = body ? lastChildOf(*body) : nullptr;
  return last && last->kind == Kind::Return ? last->child(Role::Operand) : nullptr;
}

void planAround(const Insertion& insertion, const Node& expression, Side side) {
  if (isJava(expression)) return java::planAroundExpression(insertion, expression, side);
  const auto besideStatement = [&](const Node& statement) {
    const Code code = fitForConstants(statement, insertion.code);
    planBeside({insertion.program, code, insertion.plan, insertion.mark}, statement, side);
  };
  if (const Node* statement = freeStatementOf(expression); statement && insertion.code.isRemark())
    return besideStatement(*statement);
  if (neverRuns(expression)) return;
  const Node* node = &expression;
  while (needsItsParent(*node) && withParens(*node).parent->isExpression()) node = withParens(*node).parent;
  if (const Node* statement = equivalentStatement(*node, side)) return besideStatement(*statement);
  const Kind holder = withParens(*node).parent->kind;
  // Only by its bare name is a variable moved out, or built in place.
  const bool isReturnedObject = node->kind == Kind::Name && node->tree->universe->language == Language::Cpp &&
                                !isScalar(node->type) && node->parent->kind == Kind::Return &&
                                !insertion.code.mentions({node->text});
  if (holder == Kind::Return && side == Side::After &&
      (isReturnedObject || (needsItsParent(*node) && !mayHaveEffects(*node))))
    return planAtExits(insertion, *withParens(*node).parent);
  const bool isValue = isScalar(node->type) && node->kind != Kind::InitList &&
                       node->kind != Kind::Construct && node->role != Role::None;
  if (needsItsParent(*node) && !isValue)
    refuseAt(insertion.program, *node,
             "can't insert code around this initializer, which is no expression by itself",
             "this is the initializer", "insert around one of its operands, or around the declaration");

  ExpressionWeaver weaver(insertion, *node);
  if (side == Side::Before && insertion.code.declares() &&
      (mayMakeTemporaries(*node) || !weaver.canEnclose()))
    if (const Node* statement = statementStartedBy(*node)) return besideStatement(*statement);
  if (side == Side::After) weaver.allowCaptures();
  cforms::Around around = side == Side::Before ? weaver.before() : weaver.after();
  addWrap(insertion.plan, node->range, std::move(around.prefix), std::move(around.suffix),
          side == Side::Before ? layer::beforeExpression : layer::ordinary);
}

}  // namespace weft
