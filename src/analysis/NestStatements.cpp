#include <algorithm>
#include <utility>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "program/Program.h"

namespace weft {
namespace {

using Form = NestStatement::Form;

bool continuesLoop(const Node& code, const Node* loop) {
  return std::ranges::any_of(jumpsOutOf(code), [&](const Node* jump) { return targetOf(*jump) == loop; });
}

/// Whether `node` is `if (...) continue;`.
bool onlySkips(const Node& node) {
  if (node.kind != Kind::If || node.child(Role::Else) || node.child(Role::Init)) return false;
  const Node& taken = *node.child(Role::Then);
  return taken.kind == Kind::Continue || (taken.descendantCount == 1 && (&taken + 1)->kind == Kind::Continue);
}

bool isScalar(const Type* type) {
  return isInteger(type) || isOfKind(type, Type::Kind::Floating) || isOfKind(type, Type::Kind::Pointer) ||
         isOfKind(type, Type::Kind::Boolean) || isOfKind(type, Type::Kind::Enum);
}

}  // namespace

NestReader::NestReader(Program& program, Nest& nest, Irregularities& irregular)
    : program_(program), nest_(nest), irregular_(irregular), signedWraps_(isJava(*nest.roots.front())) {
  for (const std::string& flag : program.fileOf(*nest.roots.front()).command().flags)
    signedWraps_ = signedWraps_ || flag == "-fwrapv" || flag == "-fno-strict-overflow";
  for (const Node* root : nest.roots) mayStop_ = mayStop_ || effectsOf(program, *root).unknown;
}

void NestReader::read() {
  trackOuterVariables();
  for (const Node* root : nest_.roots) readItem(*root);
  collectResults();
}

void NestReader::trackOuterVariables() {
  const Node& first = *nest_.roots.front();
  const auto inSomeRoot = [&](const Symbol& variable, const auto& test) {
    return std::ranges::any_of(nest_.roots, [&](const Node* root) { return test(*root, variable); });
  };
  for (const Node* root : nest_.roots) {
    for (const Node& node : root->descendants()) {
      const Symbol* variable = node.is(Flag::Written) ? variableOf(node) : nullptr;
      if (!variable || environment_.contains(variable)) continue;
      Path path{.root = Path::Root::Variable, .variable = variable, .rootText = variable->name};
      const Type* type = variable->type;
      if (!isScalar(type)) continue;
      written_.insert(variable);
      if (inSomeRoot(*variable, declares) || irregular_.variables.contains(variable)) continue;
      if (!isTrackable(*variable, first)) {
        // A global counter is derived too, if a guard can show that no pointer of the nest leads to it.
        if (!isInteger(type) || type->isVolatile || type->isAtomic || mayStop_ || variable->isMember ||
            variable->storage == Symbol::Storage::Thread ||
            variable->qualifiedName.find("::") != std::string::npos)
          continue;
        nest_.accesses.push_back({.node = &node, .path = path, .isWrite = true, .isAssumedFixed = true});
      } else if ((mayStop_ || isJava(first)) && first.ancestor(Kind::Try) &&
                 isLiveAfter(*nest_.roots.back(), *variable)) {
        continue;
      }
      nest_.derived.push_back(variable);
      Known& value = environment_[variable];
      const bool isNeeded = inSomeRoot(*variable, readsIncomingValue);
      if (isInteger(type))
        value.number = isNeeded ? addParameter({.name = names::parameter + variable->name,
                                                .text = variable->name,
                                                .type = type,
                                                .variable = variable})
                                : Affine::undefined();
      else if (isNeeded)
        value.address =
            path.then({.kind = Step::Kind::Pointee, .type = type->element, .index = Polynomial()});
    }
  }
}

void NestReader::collectResults() {
  for (const Symbol* variable : nest_.derived) {
    if (!isLiveAfter(*nest_.roots.back(), *variable)) continue;
    const Known& value = environment_[variable];
    if (value.number || (value.address && value.address->isNameable() && value.address->regionDepth() <= 1))
      nest_.results.push_back({variable, value.number, value.address, !value.isExact});
    else
      irregular_.variables.insert(variable);
  }
}

std::vector<NestItem>& NestReader::currentBody() {
  return loops_.empty() ? nest_.body : nest_.loops[loops_.back()].body;
}

NestReader::Snapshot NestReader::snapshot() const {
  const std::vector<NestItem>& body = loops_.empty() ? nest_.body : nest_.loops[loops_.back()].body;
  return {environment_,
          domain_,
          nest_.invalid,
          loops_,
          irregular_.variables,
          nest_.loops.size(),
          nest_.statements.size(),
          body.size(),
          nest_.parameters.size(),
          nest_.accesses.size(),
          nest_.privates.size(),
          nest_.rangeChecks.size(),
          decisions_.size(),
          nest_.hazards.size(),
          isInsideStatement_,
          isCertain_,
          mayBeSkipped_,
          isRehearsal_};
}

void NestReader::restore(const Snapshot& saved) {
  environment_ = saved.environment;
  domain_ = saved.domain;
  nest_.invalid = saved.invalid;
  loops_ = saved.loops;
  irregular_.variables = saved.irregularVariables;
  nest_.loops.resize(saved.loopCount);
  nest_.statements.resize(saved.statementCount);
  currentBody().resize(saved.itemCount);
  nest_.parameters.resize(saved.parameterCount);
  nest_.accesses.resize(saved.accessCount);
  nest_.hazards.resize(saved.hazardCount);
  nest_.privates.resize(saved.privateCount);
  nest_.rangeChecks.resize(saved.checkCount);
  decisions_.resize(std::min(decisions_.size(), saved.decisionCount));
  isInsideStatement_ = saved.isInsideStatement;
  isCertain_ = saved.isCertain;
  mayBeSkipped_ = saved.mayBeSkipped;
  isRehearsal_ = saved.isRehearsal;
}

void NestReader::readItem(const Node& node) {
  if (node.kind == Kind::Block || node.kind == Kind::DeclarationStatement) {
    Nodes nodes;
    for (const Node& child : node.children()) nodes.push_back(&child);
    const Node* loop = node.role == Role::Body && node.parent->isLoop() ? node.parent : nullptr;
    return readSequence(node.kind == Kind::Block ? nodes : Nodes{&node}, loop);
  }
  if (node.role == Role::Body && continuesLoop(node, node.parent)) return readSequence({&node}, node.parent);
  if (node.isLoop() && tryLoop(node)) return;
  const Node *condition = node.child(Role::Condition), *otherwise = node.child(Role::Else);
  if (node.kind == Kind::If && condition && !node.child(Role::Init) &&
      std::ranges::any_of(node.descendants(), &Node::isLoop) &&
      readBranches(
          *condition, [&] { readItem(*node.child(Role::Then)); },
          [&] { otherwise ? readItem(*otherwise) : void(); }))
    return;
  if (node.kind != Kind::Empty) readStatement(Form::Statements, {&node});
}

void NestReader::readSequence(const Nodes& nodes, const Node* loop) {
  for (auto next = nodes.begin(); next != nodes.end(); ++next) {
    const Node& node = **next;
    const Nodes rest(next, nodes.end());
    if (loop && continuesLoop(node, loop)) {
      const auto readRest = [&] { readSequence({next + 1, nodes.end()}, loop); };
      if (!onlySkips(node) || !readBranches(*node.child(Role::Condition), [] {}, readRest))
        readStatement(Form::Statements, rest, true);
      return;
    }
    if (node.kind != Kind::DeclarationStatement) {
      readItem(node);
    } else if (!readDeclarations(node)) {
      // What can't be declared apart from its initializer keeps the rest of its scope with it.
      const auto continues = [&](const Node* later) { return loop && continuesLoop(*later, loop); };
      return readStatement(Form::Statements, rest, std::ranges::any_of(rest, continues));
    }
  }
}

bool NestReader::readDeclarations(const Node& statement) {
  for (const Node& variable : statement.children()) {
    const Symbol* symbol = variable.symbol;
    const Node* init = variable.child(Role::Init);
    if (variable.kind != Kind::Variable || isOpaque(variable)) return false;
    const bool isBraced = init && init->kind == Kind::InitList;
    if (isBraced ||
        (!isTrackable(*symbol, variable) && (!isScalar(symbol->type) || escapes(*symbol, variable))))
      return false;
  }
  for (const Node& variable : statement.children()) {
    const Symbol* symbol = variable.symbol;
    if (!isTrackable(*symbol, variable)) {
      written_.insert(symbol);
      nest_.privates.push_back({symbol, loops_});
    }
    if (variable.child(Role::Init))
      readStatement(Form::Declarator, {&variable});
    else if (isTrackable(*symbol, variable))
      environment_[symbol] = {};
  }
  return true;
}

void NestReader::readHeaderPart(const Node* part) {
  if (!part || part->kind == Kind::Empty) return;
  if (isInsideStatement_) return execute(*part);
  if (part->kind == Kind::DeclarationStatement) {
    if (!readDeclarations(*part))
      throw Obstacle("its header declares something other than a plain number or pointer",
                     {{part, "it is declared here"}});
  } else if (part->kind == Kind::ExpressionStatement) {
    readHeaderPart(part->child(Role::Operand));
  } else if (const Node& bare = part->withoutParens(); bare.kind == Kind::Binary && bare.text == ",") {
    readHeaderPart(bare.child(Role::Left));
    readHeaderPart(bare.child(Role::Right));
  } else {
    readStatement(Form::Expression, {part});
  }
}

bool NestReader::readBranches(const Node& condition, const std::function<void()>& whenTrue,
                              const std::function<void()>& whenFalse) {
  if (!condition.isExpression()) return false;
  const Snapshot saved = snapshot();
  hasEffects_ = false;
  const Known test = truthOf(condition);
  if (hasEffects_ || !test.truth || !accept(test)) return restore(saved), false;
  branch({.truth = test.truth}, whenTrue, whenFalse);
  return true;
}

bool NestReader::isUsable(const Known& value) const {
  if (value.number) return domain_.implies(value.number->domain());
  return value.address && value.address->isNameable();
}

std::vector<DerivedValue> NestReader::bindingsFor(const Nodes& nodes,
                                                  std::vector<const Symbol*>& lacking) const {
  std::vector<const Symbol*> used;
  const auto use = [&](const Symbol* variable) {
    const auto declaresIt = [&](const Node* code) { return declares(*code, *variable); };
    if (environment_.contains(variable) && std::ranges::find(used, variable) == used.end() &&
        std::ranges::none_of(nodes, declaresIt))
      used.push_back(variable);
  };
  for (const Node* code : nodes)
    for (const Node& node : code->subtree()) use(variableOf(node));

  std::vector<DerivedValue> bindings;
  for (const Symbol* variable : used) {
    const Known& value = environment_.at(variable);
    DerivedValue& binding = bindings.emplace_back(DerivedValue{variable});
    const auto first =
        std::ranges::find_if(nodes, [&](const Node* code) { return mentions(*code, *variable); });
    const bool isSetFirst = !isOfKind(variable->type, Type::Kind::Reference) &&
                            std::none_of(first, nodes.end(), [&](const Node* code) {
                              return readsIncomingValue(*code, *variable);
                            });
    if (isSetFirst) continue;
    if (!isUsable(value)) lacking.push_back(variable);
    binding = {variable, value.number, value.address, !value.isExact};
  }
  return bindings;
}

void NestReader::readStatement(Form form, const Nodes& nodes, bool continues) {
  std::vector<const Symbol*> lacking;
  NestStatement statement{form, nodes, loops_, domain_, bindingsFor(nodes, lacking)};
  statement.continues = continues;
  const std::size_t firstAccess = nest_.accesses.size(), firstHazard = nest_.hazards.size();
  statement_ = static_cast<int>(nest_.statements.size());
  statementNodes_ = nodes;
  isInsideStatement_ = true;
  hasEffects_ = false;
  decisions_.clear();
  for (const Node* node : nodes) execute(*node);
  // What a jump may have skipped leaves its variables in doubt.
  if (std::exchange(mayBeSkipped_, false))
    for (const Node* node : nodes) forgetWrittenIn(*node);
  std::erase_if(environment_, [&](const auto& entry) { return isOwnVariable(*entry.first); });
  statement_ = -1;
  statementNodes_.clear();
  isInsideStatement_ = false;

  const Symbol* declared = form == Form::Declarator ? nodes.front()->symbol : nullptr;
  const bool declaresDerived = declared && environment_.contains(declared);
  if (!hasEffects_ && (declaresDerived || !trackedWrittenIn(nodes).empty())) {
    for (std::size_t at = firstAccess; at < nest_.accesses.size(); ++at) nest_.accesses[at].statement = -1;
    for (std::size_t at = firstHazard; at < nest_.hazards.size(); ++at) nest_.hazards[at].statement = -1;
    return;
  }
  if (declaresDerived) lacking.push_back(declared);
  irregular_.variables.insert(lacking.begin(), lacking.end());
  statement.decisions = std::move(decisions_);
  currentBody().push_back({.statement = static_cast<int>(nest_.statements.size())});
  nest_.statements.push_back(std::move(statement));
}

}  // namespace weft
