#include <algorithm>
#include <utility>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "analysis/NestReader.h"

namespace weft {
namespace {

/// Beyond these a call counts as unknown.
constexpr std::size_t deepestCall = 6;
constexpr int mostCalls = 400;

bool plainlySame(const Known& a, const Known& b) {
  if (a.number && b.number) {
    const Set first = a.number->domain(), second = b.number->domain();
    return first.implies(second) && second.implies(first) &&
           (first.isEmpty() || a.number->isPlainly(*b.number));
  }
  if (!a.address || !b.address || !a.address->isNameable() || !b.address->isNameable() ||
      a.address->shape() != b.address->shape())
    return false;
  return std::ranges::equal(a.address->steps, b.address->steps, [](const Step& first, const Step& second) {
    return !first.index || first.index->isPlainly(*second.index);
  });
}

}  // namespace

void NestReader::execute(const Node& node) {
  if (node.isExpression()) {
    unconverted(node);
    return;
  }
  if (isOpaque(node)) touchAnything(node);
  switch (node.kind) {
    case Kind::Variable: return declare(node);
    case Kind::If: {
      const Node *condition = node.child(Role::Condition), *init = node.child(Role::Init);
      const Node *first = node.child(Role::Then), *second = node.child(Role::Else);
      if (init) execute(*init);
      if (!condition || !condition->isExpression()) break;
      const std::optional<Set> holds =
          branch(truthOf(*condition), [&] { execute(*first); }, [&] { second ? execute(*second) : void(); });
      if (holds && !init) recordDecision(node, *condition, *holds, first, second);
      return;
    }
    case Kind::For:
    case Kind::While:
      hasEffects_ = true;
      if (tryInnerLoop(node)) return;
      break;
    case Kind::Return:
      if (const Node* operand = node.child(Role::Operand)) {
        const Type* function = frames_.empty() ? nullptr : frames_.back().function->symbol->type;
        const bool givesReference = function && isOfKind(function->element, Type::Kind::Reference);
        const Known result = givesReference ? Known{.address = placeOf(*operand)} : valueOf(*operand);
        // Only a function's one closing return gives a known result.
        if (!frames_.empty() && !mayBeSkipped_ && node.parent->parent == frames_.back().function)
          frames_.back().result = result;
      }
      [[fallthrough]];
    case Kind::Break:
    case Kind::Continue:
    case Kind::Goto: mayBeSkipped_ = true; return;
    case Kind::Block:
    case Kind::ExpressionStatement:
    case Kind::DeclarationStatement:
    case Kind::Empty:
      for (const Node& child : node.children()) execute(child);
      return;
    case Kind::Case:
    case Kind::Label:
      for (const Node* around = node.parent; around; around = around->parent)
        if (around->kind == Kind::Switch || around->kind == Kind::Function) {
          forgetWrittenIn(*around);
          if (node.kind == Kind::Case) break;
        }
      break;
    default:
      if (node.isDeclaration()) return;
  }
  executeUncounted(node);
}

/// Runs the parts of `node` any number of times, none included.
void NestReader::executeUncounted(const Node& node) {
  const bool wasCertain = isCertain_, wasSkippable = mayBeSkipped_;
  hasEffects_ = true;
  for (const Node& part : node.children()) {
    const bool runsOnce =
        part.role == Role::Init || (node.kind == Kind::ForEach && part.role == Role::Operand);
    if (part.role == Role::Init && node.kind == Kind::If) continue;
    if (!runsOnce) forgetWrittenIn(node);
    if (node.kind == Kind::ForEach && part.role == Role::Variable) continue;
    if (node.kind == Kind::ForEach && part.role == Role::Operand && !isOpaque(node)) {
      const Path all = placeOf(part);
      Path each =
          pointee(part.type->kind == Type::Kind::Array ? load(all, part)
                                                       : Known{.address = firstItem(all, *part.type, part)});
      if (each.isKnown()) each.steps.back().index.reset();
      isCertain_ = false;
      touch(each, part, false);
      const Symbol& element = *node.child(Role::Variable)->symbol;
      if (isOfKind(element.type, Type::Kind::Reference)) environment_[&element] = {.address = each};
      continue;
    }
    // The first test of a loop's condition is sure to happen, and a later one reads the same objects or
    // unknown ones.
    if (!runsOnce && part.role != Role::Condition) isCertain_ = false;
    execute(part);
  }
  forgetWrittenIn(node);
  isCertain_ = wasCertain;
  mayBeSkipped_ = wasSkippable || !jumpsOutOf(node).empty() || node.kind == Kind::Label;
}

bool NestReader::isTrackable(const Symbol& variable, const Node& place) const {
  if (irregular_.variables.contains(&variable) || variable.storage != Symbol::Storage::Automatic)
    return false;
  if (isOfKind(variable.type, Type::Kind::Reference)) return true;
  return (isInteger(variable.type) || isOfKind(variable.type, Type::Kind::Pointer)) &&
         !escapes(variable, place);
}

void NestReader::declare(const Node& variable) {
  const Symbol* symbol = variable.symbol;
  const Node* init = variable.child(Role::Init);
  if (!symbol) return;
  if (symbol->storage != Symbol::Storage::Automatic) {
    if (init && !init->constant && !symbol->type->isConst) touchAnything(variable);
    return;
  }
  // The length of a variable-length array is computed here, and may not be part of the tree.
  for (const Node& part : variable.children())
    if (&part != init) execute(part);
  bind(*symbol, variable, init);
  if (init && !environment_.contains(symbol) && !isOwnVariable(*symbol))
    touch({.root = Path::Root::Variable, .variable = symbol, .rootText = symbol->name}, variable, true);
}

void NestReader::bind(const Symbol& variable, const Node& place, const Node* value) {
  Known known;
  if (value && isOfKind(variable.type, Type::Kind::Reference)) {
    const Type *wanted = variable.type->element, *given = value->type;
    const bool isDirect = value->is(Flag::LValue) && given &&
                          (wanted->kind == Type::Kind::Record ||
                           wanted->canonical->unqualified == given->canonical->unqualified);
    const Symbol* named = variableOf(*value);
    const bool isCounter =
        named && environment_.contains(named) && !isOfKind(named->type, Type::Kind::Reference);
    if (isDirect && !(isCounter && wanted->isConst))
      known.address = placeOf(*value);
    else
      known.address = (valueOf(*value), Path{});
  } else if (value) {
    known = valueOf(*value);
  }
  if (isTrackable(variable, place))
    assign(variable, std::move(known));
  else
    environment_.erase(&variable);
}

std::vector<const Symbol*> NestReader::trackedWrittenIn(const Nodes& nodes) const {
  std::vector<const Symbol*> written;
  for (const Node* code : nodes) {
    if (!code) continue;
    for (const Node& node : code->subtree()) {
      const Symbol* variable = node.is(Flag::Written) ? variableOf(node) : nullptr;
      if (variable && environment_.contains(variable) && !isOfKind(variable->type, Type::Kind::Reference) &&
          std::ranges::find(written, variable) == written.end())
        written.push_back(variable);
    }
  }
  return written;
}

void NestReader::forgetWrittenIn(const Node& node) {
  for (const Symbol* variable : trackedWrittenIn({&node})) {
    ++assignments_;
    // A pointer that only moves stays in its array.
    Known& known = environment_[variable];
    const bool onlyMoves = std::ranges::none_of(node.subtree(), [&](const Node& part) {
      return part.kind == Kind::Binary && part.text == "=" && variableOf(*part.child(Role::Left)) == variable;
    });
    if (onlyMoves && known.address && !known.address->steps.empty() &&
        known.address->steps.back().isIndexed()) {
      Step& step = known.address->steps.back();
      step.index.reset();
      if (step.kind != Step::Kind::Element) step.limit.reset();
    } else {
      known = {};
    }
  }
}

std::optional<Set> NestReader::branch(const Known& condition, const std::function<void()>& whenTrue,
                                      const std::function<void()>& whenFalse) {
  const std::optional<Set> holds = condition.truth && accept(condition) ? condition.truth : std::nullopt;
  const Set outer = domain_;
  const bool wasCertain = isCertain_, wasSkippable = mayBeSkipped_;
  const Environment before = environment_;
  const unsigned assigned = assignments_;
  isCertain_ = wasCertain && holds;

  domain_ = (outer & holds.value_or(condition.possible.value_or(Set()))).simplified();
  whenTrue();
  const Environment afterTrue = std::exchange(environment_, before);
  const bool trueMayLeave = std::exchange(mayBeSkipped_, wasSkippable);
  domain_ = holds ? (outer - *holds).simplified() : outer;
  whenFalse();

  domain_ = outer;
  isCertain_ = wasCertain;
  mayBeSkipped_ = mayBeSkipped_ || trueMayLeave;
  if (assignments_ == assigned) return holds;
  for (auto& [variable, value] : environment_) {
    const auto other = afterTrue.find(variable);
    if (other == afterTrue.end()) continue;
    if (holds)
      value = choose(other->second, value, *holds);
    else if (!plainlySame(other->second, value))
      value = {};
  }
  return holds;
}

Known NestReader::choose(const Known& first, const Known& second, const Set& firstHolds) const {
  const std::optional<Affine> a = first.number ? first.number->affine() : std::nullopt;
  const std::optional<Affine> b = second.number ? second.number->affine() : std::nullopt;
  Known chosen{.isExact = first.isExact && second.isExact};
  if (a && b) {
    chosen.number = a->on(firstHolds).orElse(b->on(~firstHolds)).given(domain_);
  } else if (plainlySame(first, second)) {
    chosen.number = first.number;
    chosen.address = first.address;
  }
  chosen.relyOn(first);
  chosen.relyOn(second);
  return chosen;
}

void NestReader::recordDecision(const Node& node, const Node& condition, const Set& holds,
                                const Node* whenTrue, const Node* whenFalse, const Known& first,
                                const Known& second) {
  const auto mayAct = [](const Node& code) {
    return std::ranges::any_of(code.subtree(), [](const Node& part) {
      return part.is(Flag::Written) ||
             (part.kind == Kind::Call && classifyCall(part) == LibraryCall::Unknown);
    });
  };
  // What the source itself decides, such as an assertion, is left as it is written.
  if (!frames_.empty() || mayAct(condition) || std::ranges::none_of(holds.variables(), names::varies) ||
      domain_.implies(holds) || (domain_ & holds).isEmpty())
    return;
  Decision& decision = decisions_.emplace_back(Decision{&node, domain_, holds, whenTrue, whenFalse});
  if (!first.number || !second.number || first.wrong || second.wrong || mayAct(node)) return;
  // Each value was simplified for its own branch, so only one that is still whole can be compared.
  const auto isWhole = [](const Node* part) {
    return std::ranges::none_of(part->subtree(), [](const Node& inner) {
      return inner.kind == Kind::Conditional || inner.kind == Kind::Call || inner.kind == Kind::ArrayAccess ||
             (inner.kind == Kind::Binary && inner.text != "+" && inner.text != "-" && inner.text != "*");
    });
  };
  const std::optional<Affine> difference = (*first.number - *second.number).affine();
  if (difference && isWhole(whenTrue) && isWhole(whenFalse)) decision.tied = difference->equalTo(0);
}

Known NestReader::extremum(const Node& node, bool isMinimum) {
  const Nodes arguments = node.children(Role::Argument);
  Known first = asAffine(*arguments[0], valueOf(*arguments[0]));
  Known second = asAffine(*arguments[1], valueOf(*arguments[1]));
  if (!first.number || !second.number) return {};
  settle(first, node.type);
  settle(second, node.type);
  const std::optional<Affine> a = first.number->affine(), b = second.number->affine();
  if (!a || !b) return {};
  const Set takesFirst = isMinimum ? *a <= *b : *a >= *b;
  if (!first.wrong && !second.wrong)
    recordDecision(node, node, takesFirst, arguments[0], arguments[1], first, second);
  return choose(first, second, takesFirst);
}

Known NestReader::call(const Node& node) {
  const Nodes arguments = node.children(Role::Argument);
  const LibraryCall known = classifyCall(node);
  switch (known) {
    case LibraryCall::Report: hasEffects_ = true; return {};
    case LibraryCall::Minimum:
    case LibraryCall::Maximum: return extremum(node, known == LibraryCall::Minimum);
    case LibraryCall::Size: return sizeOfSequence(node);
    case LibraryCall::Data:
      return {.address = firstItem(placeOf(*receiverOf(node)), *receiverOf(node)->type, node)};
    case LibraryCall::Update: update(*arguments.front(), "+", arguments.back(), false); return {};
    case LibraryCall::Pure:
      for (const Node* argument : arguments) valueOf(*argument);
      return {};
    case LibraryCall::Unknown: break;
  }
  if (const Node* callee = calleeOf(program_, node)) {
    const Known result = enterCallee(node, *callee);
    return node.is(Flag::LValue) ? load(pointee(result), node) : result;
  }
  if (const Node* callee = node.child(Role::Callee))
    callee->kind == Kind::Member ? void(placeOf(*callee)) : execute(*callee);
  for (const Node* argument : arguments) valueOf(*argument);
  if (node.symbol && node.symbol->writesNoMemory)
    touch({.root = Path::Root::Anywhere}, node, false);
  else
    touchAnything(node);
  return {};
}

Known NestReader::enterCallee(const Node& node, const Node& callee) {
  Nodes arguments = node.children(Role::Argument);
  const Nodes parameters = callee.children(Role::Parameter);
  Frame frame{&node, &callee};
  if (const Node* named = node.child(Role::Callee); named && named->kind == Kind::Member) {
    frame.self = placeOfMember(*named);
  } else if (!named && arguments.size() == parameters.size() + 1) {
    frame.self = placeOf(*arguments.front());
    arguments.erase(arguments.begin());
  }
  const bool recurses =
      std::ranges::any_of(frames_, [&](const Frame& outer) { return outer.function == &callee; }) ||
      callee.contains(*nest_.roots.front());
  if (recurses || frames_.size() >= deepestCall || ++callsEntered_ > mostCalls ||
      arguments.size() != parameters.size()) {
    for (const Node* argument : arguments) valueOf(*argument);
    if (!effectsOf(program_, callee).changesNothing())
      touchAnything(node);
    else
      touch({.root = Path::Root::Anywhere}, node, false);
    return {};
  }
  // An argument may itself call this function, so no parameter is set until all are known.
  Environment bound;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Symbol* parameter = parameters[at]->symbol;
    if (!parameter) {
      valueOf(*arguments[at]);
      continue;
    }
    bind(*parameter, *callee.child(Role::Body), arguments[at]);
    if (auto entry = environment_.extract(parameter)) bound.insert(std::move(entry));
  }
  environment_.merge(bound);
  const bool wasSkippable = mayBeSkipped_, wasCertain = isCertain_;
  isCertain_ = isCertain_ && !std::exchange(mayBeSkipped_, false);
  frames_.push_back(std::move(frame));
  execute(*callee.child(Role::Body));
  Known result = std::move(frames_.back().result);
  frames_.pop_back();
  mayBeSkipped_ = wasSkippable;
  isCertain_ = wasCertain;
  std::erase_if(environment_, [&](const auto& entry) { return declares(callee, *entry.first); });
  return result;
}

}  // namespace weft
