#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/CountedLoop.h"
#include "analysis/Liveness.h"
#include "analysis/NestReader.h"

namespace weft {

/// What is learnt about one loop on the way into it.
struct NestReader::Counting {
  const Node& loop;
  const Node* condition = loop.child(Role::Condition);
  const Node* step = loop.child(Role::Step);
  const Node* body = loop.child(Role::Body);
  Environment before;
  Set outer;
  /// The derived variables that it changes.
  std::vector<const Symbol*> written;
  /// Those to which each iteration adds the same amount.
  std::vector<std::pair<const Symbol*, Polynomial>> steps;
  NestLoop model;
  /// How many iterations precede the one that `model.variable` names.
  Affine passed;
  /// `model.variable` in the first iteration.
  Affine start;
  Affine trips;
  bool mayLeave = false;
};

namespace {

Known advanced(const Known& start, const std::optional<Polynomial>& distance, bool staysExact) {
  if (!distance) return {};
  if (start.number) return {.number = *start.number + *distance, .isExact = start.isExact && staysExact};
  if (!start.address || start.address->steps.empty() || !start.address->steps.back().index) return {};
  Known moved{.address = start.address};
  std::optional<Polynomial>& index = moved.address->steps.back().index;
  index = *index + *distance;
  return moved;
}

const std::optional<Polynomial>& positionOf(const Known& value) {
  return value.address && !value.address->steps.empty() ? value.address->steps.back().index : value.number;
}

bool isOnlyStepped(const Node& loop, const Symbol& variable) {
  return std::ranges::all_of(loop.descendants(), [&](const Node& node) {
    const Node* init = loop.child(Role::Init);
    if (node.kind != Kind::Name || node.symbol != &variable || !node.is(Flag::Written) ||
        (init && init->contains(node)))
      return true;
    const Node* update = node.parent;
    while (update->kind == Kind::Paren) update = update->parent;
    return incrementOf(*update).has_value();
  });
}

}  // namespace

bool NestReader::tryLoop(const Node& loop) {
  const Snapshot saved = snapshot();
  try {
    readLoop(loop);
    return true;
  } catch (const Obstacle& obstacle) {
    // A spent budget throws again here.
    restore(saved);
    domain_ &= Set();
    if (!isInsideStatement_) nest_.unmodelled.insert_or_assign(&loop, obstacle);
    return false;
  }
}

/// A counter that is not derived, since a search leaves it at a value that data decides, is still regular
/// inside.
bool NestReader::tryInnerLoop(const Node& loop) {
  const Symbol* counter = controlVariableOf(loop);
  const Node* init = loop.child(Role::Init);
  if (!counter || environment_.contains(counter) || !init || declares(*init, *counter) ||
      !overwrites(*init, *counter) || !isInteger(counter->type) || escapes(*counter, loop))
    return tryLoop(loop);
  const Node& name = *std::ranges::find(init->descendants(), counter, &Node::symbol);
  touch(placeOf(name), name, true);
  environment_[counter] = {};
  const bool isCounted = tryLoop(loop);
  environment_.erase(counter);
  return isCounted;
}

void NestReader::readLoop(const Node& loop) {
  Counting counting{loop};
  if (loop.kind != Kind::For && loop.kind != Kind::While)
    throw Obstacle(
        loop.kind == Kind::ForEach ? "it has no counter" : "its body runs before its condition is tested",
        {{&loop, "the loop is here"}});
  if (!counting.condition || !counting.condition->isExpression())
    throw Obstacle("it has no condition on a counter", {{&loop, "the loop is here"}});
  for (const Node* jump : jumpsOutOf(*counting.body)) {
    if (jump->kind == Kind::Continue && targetOf(*jump) == &loop) continue;
    if (!isInsideStatement_) throw Obstacle("it may end early", {{jump, "control leaves it here"}});
    counting.mayLeave = true;
  }

  readHeaderPart(loop.child(Role::Init));
  counting.before = environment_;
  counting.outer = domain_;
  counting.written = trackedWrittenIn({counting.condition, counting.step, counting.body});
  std::erase_if(counting.written,
                [&](const Symbol* variable) { return declares(*counting.body, *variable); });
  findSteps(counting);
  chooseCounter(counting);
  findTrips(counting);

  const bool wasCertain = isCertain_, wasSkippable = mayBeSkipped_, isModelled = !isInsideStatement_;
  isCertain_ = isCertain_ && !counting.mayLeave;
  domain_ = counting.model.domain;
  enterIteration(counting, counting.passed);
  if (writesVariables(*counting.condition)) valueOf(*counting.condition);
  if (isModelled) {
    nest_.unmodelled.erase(&loop);
    currentBody().push_back({.loop = static_cast<int>(nest_.loops.size())});
    counting.model.outerLoops = loops_;
    loops_.push_back(static_cast<int>(nest_.loops.size()));
    nest_.loops.push_back(counting.model);
    readItem(*counting.body);
  } else {
    execute(*counting.body);
    if (std::exchange(mayBeSkipped_, wasSkippable)) forgetWrittenIn(*counting.body);
  }
  readHeaderPart(counting.step);
  if (isModelled) loops_.pop_back();
  isCertain_ = wasCertain;
  leaveLoop(counting);
  mayBeSkipped_ = wasSkippable || !jumpsOutOf(loop).empty();
}

/// Runs one iteration with each candidate at an unknown distance from its start, to see how far it moves.
void NestReader::findSteps(Counting& counting) {
  const Snapshot saved = snapshot();
  const auto distanceName = [](const Symbol* variable) {
    return fmt::format("~{}", static_cast<const void*>(variable));
  };
  std::vector<const Symbol*> candidates;
  for (const Symbol* variable : counting.written) {
    Known& value = environment_.at(variable);
    const bool isCandidate = isUsable(value) && isOnlyStepped(counting.loop, *variable);
    value = isCandidate ? advanced(value, Affine::variable(distanceName(variable)), true) : Known{};
    if (isCandidate && positionOf(value)) candidates.push_back(variable);
  }
  const Environment start = environment_;
  const std::vector<const Symbol*> steppedInBody = trackedWrittenIn({counting.body});
  isInsideStatement_ = isRehearsal_ = true;
  mayBeSkipped_ = false;
  execute(*counting.condition);
  if (std::ranges::find_first_of(candidates, steppedInBody) != candidates.end()) {
    const Nodes outer =
        std::exchange(statementNodes_, statementNodes_.empty() ? Nodes{counting.body} : statementNodes_);
    execute(*counting.body);
    statementNodes_ = outer;
    if (mayBeSkipped_) forgetWrittenIn(*counting.body);
  }
  if (counting.step) execute(*counting.step);

  for (const Symbol* variable : candidates) {
    const std::optional<Polynomial>&from = positionOf(start.at(variable)),
          &to = positionOf(environment_.at(variable));
    if (!to) continue;
    const Polynomial step =
        (*to - *from).mapped([&](const Affine& factor) { return factor.given(counting.outer); });
    if (step.isFixed() && counting.outer.implies(step.domain())) counting.steps.emplace_back(variable, step);
  }
  restore(saved);
}

void NestReader::chooseCounter(Counting& counting) {
  NestLoop& model = counting.model;
  model.node = &counting.loop;
  model.variable = isInsideStatement_ ? fmt::format("{}{}", names::inner, innerLoops_++)
                                      : fmt::format("{}{}", names::counter, nest_.loops.size());
  const Affine variable = Affine::variable(model.variable);
  counting.passed = variable;
  for (const auto& [counter, step] : counting.steps) {
    const std::int64_t amount = step.constant().value_or(0);
    if (amount == 0 || !mentions(*counting.condition, *counter)) continue;
    const std::optional<Polynomial>& start = counting.before.at(counter).number;
    model.counter = counter;
    model.counterDescends = amount < 0;
    if (!start || !start->affine()) return;
    model.counterValue = *start->affine() + variable * amount;
    if (amount == 1 || amount == -1) {
      model.descends = amount < 0;
      model.counterValue = variable;
      counting.start = *start->affine();
      counting.passed = (variable - counting.start) * amount;
    }
    return;
  }
  const Symbol* counter = controlVariableOf(counting.loop);
  if (!counter) throw Obstacle("it has no counter", {{counting.condition, "its condition is here"}});
  const Node* place = counting.step ? counting.step : counting.condition;
  if (!environment_.contains(counter))
    throw Obstacle(
        "the values of its counter '" + counter->name + "' can't be followed",
        {{place,
          "the counter must be a local integer or pointer, set only by sums of counters and fixed values"}});
  if (!isUsable(counting.before.at(counter)))
    throw Obstacle("the first value of '" + counter->name + "' is no sum of counters and fixed values",
                   {{&counting.loop, "the loop starts here"}});
  throw Obstacle("its counter '" + counter->name + "' doesn't change by the same constant in each iteration",
                 {{place, "it is stepped here"}});
}

void NestReader::enterIteration(const Counting& counting, const Affine& number) {
  ++assignments_;
  environment_ = counting.before;
  for (const Symbol* variable : counting.written)
    environment_[variable] = isInteger(variable->type) ? Known{.number = Affine::undefined()} : Known{};
  for (const auto& [variable, step] : counting.steps) {
    const Type& type = *variable->type;
    const bool staysExact = type.isSigned && type.size >= sizeof(int) && !signedWraps_;
    Known& value = environment_[variable];
    value = advanced(counting.before.at(variable), Polynomial(number).times(step), staysExact);
    if (value.number)
      value.number = value.number->mapped([&](const Affine& factor) { return factor.given(domain_); });
  }
}

void NestReader::findTrips(Counting& counting) {
  const Node& condition = *counting.condition;
  const std::string& variable = counting.model.variable;
  const bool hadEffects = std::exchange(hasEffects_, false), wasCertain = isCertain_;
  // Only the first test is sure to happen, so it alone says what a guard may read.
  enterIteration(counting, 0);
  truthOf(condition);
  const Set begun = (counting.outer & (counting.passed >= 0)).simplified();
  domain_ = begun;
  isCertain_ = false;
  enterIteration(counting, counting.passed);
  const std::size_t accessCount = nest_.accesses.size(), decisionCount = decisions_.size(),
                    hazardCount = nest_.hazards.size();
  const Set invalid = nest_.invalid;
  const bool wasRehearsal = std::exchange(isRehearsal_, true);
  Known test = truthOf(condition);
  isRehearsal_ = wasRehearsal;
  isCertain_ = wasCertain;
  nest_.accesses.resize(accessCount);
  // What only a later test may throw is beyond a guard.
  if (std::any_of(nest_.hazards.begin() + static_cast<std::ptrdiff_t>(hazardCount), nest_.hazards.end(),
                  [&](const Access& hazard) {
                    return hazard.path.variables().contains(variable) || !begun.implies(hazard.domain);
                  }))
    test.truth.reset();
  nest_.hazards.resize(hazardCount);
  decisions_.resize(decisionCount);
  std::erase_if(decisions_, [&](const Decision& decision) { return condition.contains(*decision.node); });
  nest_.invalid = invalid;
  if (!test.truth || hasEffects_ || !test.checks.empty())
    throw Obstacle(
        "its condition doesn't compare sums of counters and of values that are fixed while the nest runs",
        {{&condition, "the condition is here"}});
  hasEffects_ = hadEffects;

  const auto isVariable = [&](const std::string& name) { return name == variable; };
  counting.trips = (begun - *test.truth).minimum(counting.passed, isVariable);
  const Set endless = counting.outer - counting.trips.domain();
  if (test.wrong) test.wrong = *test.wrong & (counting.passed <= counting.trips);
  if (!endless.isEmpty()) test.relyOn({.wrong = endless});
  if (!accept(test))
    throw Obstacle("it ends only once a value wraps around, if ever",
                   {{&condition, "the condition is here"}});
  const Set passes = begun & *test.truth;
  const bool stopsForGood = endless.isEmpty() && (passes & (counting.passed >= counting.trips)).isEmpty();
  counting.model.domain = (stopsForGood ? passes : begun & (counting.passed < counting.trips)).simplified();
  counting.trips = counting.trips.orElse(0).given(counting.outer);
}

void NestReader::leaveLoop(const Counting& counting) {
  const Environment last = environment_;
  domain_ = counting.outer;
  enterIteration(counting, counting.trips);
  const auto isVariable = [&](const std::string& name) { return name == counting.model.variable; };
  for (const Symbol* variable : counting.written) {
    if (std::ranges::count(counting.steps, variable, &std::pair<const Symbol*, Polynomial>::first) > 0)
      continue;
    const Known &end = last.at(variable), &before = counting.before.at(variable);
    const std::optional<Affine> value = end.number ? end.number->affine() : std::nullopt;
    Known& after = environment_[variable] = {};
    if (!value || !isLiveAfter(counting.loop, *variable)) continue;
    const Affine passed = (counting.model.domain & value->domain()).maximum(counting.passed, isVariable);
    Affine result = value
                        ->substituted(counting.model.variable,
                                      counting.start + passed * (counting.model.descends ? -1 : 1))
                        .on(passed.domain());
    if (const std::optional<Affine> earlier = before.number ? before.number->affine() : std::nullopt)
      result = result.orElse(*earlier);
    else if (!domain_.implies(result.domain()))
      continue;
    after = {.number = result.given(domain_), .isExact = end.isExact && before.isExact};
  }
  if (writesVariables(*counting.condition)) valueOf(*counting.condition);
  if (counting.mayLeave) forgetWrittenIn(counting.loop);
  std::erase_if(environment_, [&](const auto& entry) { return declares(counting.loop, *entry.first); });
}

}  // namespace weft
