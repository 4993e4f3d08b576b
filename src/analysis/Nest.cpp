#include "analysis/Nest.h"

#include <algorithm>
#include <utility>

#include "analysis/Areas.h"
#include "analysis/ClassInitializers.h"
#include "analysis/Dependences.h"
#include "analysis/NestReader.h"
#include "analysis/Scalars.h"
#include "analysis/Subscripts.h"
#include "tree/Tree.h"

namespace weft {
namespace {

VariableNames variablesOf(const DerivedValue& binding) {
  return binding.number    ? binding.number->variables()
         : binding.address ? binding.address->variables()
                           : VariableNames();
}

/// Drops the parameters that the model turned out not to need, and marks the reads that give the others.
void keepUsedParameters(Nest& nest) {
  VariableNames used = nest.invalid.variables();
  for (const NestLoop& loop : nest.loops) used.merge(loop.domain.variables());
  for (const DerivedValue& result : nest.results) used.merge(variablesOf(result));
  for (const Access& hazard : nest.hazards)
    used.merge(hazard.domain.variables()), used.merge(hazard.path.variables());
  for (const RangeCheck& check : nest.rangeChecks)
    used.merge(check.value.variables()), used.merge(check.domain.variables());
  for (const NestStatement& statement : nest.statements) {
    used.merge(statement.domain.variables());
    for (const DerivedValue& binding : statement.bindings) used.merge(variablesOf(binding));
  }
  for (std::size_t before = 0; std::exchange(before, used.size() + 1) != used.size() + 1;) {
    for (Access& access : nest.accesses) {
      for (const std::string& name : access.feeds)
        access.isAssumedFixed = access.isAssumedFixed || used.contains(name);
      if (access.statement < 0 && !access.isAssumedFixed) continue;
      used.merge(access.domain.variables());
      used.merge(access.path.variables());
    }
    for (const NestParameter& parameter : nest.parameters)
      if (used.contains(parameter.name)) used.merge(parameter.readable.variables());
  }
  for (NestStatement& statement : nest.statements) {
    std::erase_if(statement.decisions, [&](const Decision& decision) {
      return std::ranges::any_of(
          ((decision.holds | decision.tied) & decision.reached).variables(), [&](const std::string& name) {
            const NestParameter* parameter = nest.parameter(name);
            return names::isParameter(name) && !used.contains(name) && !(parameter && parameter->variable);
          });
    });
    for (const Decision& decision : statement.decisions) used.merge(decision.holds.variables());
  }
  std::erase_if(nest.accesses,
                [](const Access& access) { return access.statement < 0 && !access.isAssumedFixed; });
  for (Access& hazard : nest.hazards)
    std::erase_if(hazard.feeds, [&](const std::string& name) { return !used.contains(name); });
  std::erase_if(nest.parameters,
                [&](const NestParameter& parameter) { return !used.contains(parameter.name); });
}

/// Notes each bound or pointer that the nest may change, although the reader took it to be fixed.
void findChanged(const Nest& nest, Irregularities& irregular) {
  for (const Access& fixed : nest.accesses) {
    if (!fixed.isAssumedFixed) continue;
    for (const Access& other : nest.accesses) {
      if (&other == &fixed || !(fixed.isWrite || other.isWrite)) continue;
      const Overlap overlap = overlapOf(nest, fixed, other);
      if (overlap == Overlap::Never || overlap == Overlap::NotIfApart) continue;
      if (fixed.isWrite) irregular.variables.insert(fixed.path.variable);
      irregular.shapes.insert(fixed.path.shape());
    }
  }
}

/// A member that the nest reads only under a condition on data may lie behind a dangling pointer. It is fixed
/// only where the nest surely uses its struct.
void requireFollowed(Nest& nest, Irregularities& irregular) {
  VariableNames earlier;
  for (NestParameter& parameter : nest.parameters) {
    for (const Path& pointer : parameter.pointers)
      parameter.readable &=
          surelyFollowed(nest, pointer, [&](const std::string& name) { return earlier.contains(name); });
    if (!parameter.pointers.empty() && !isTolerable(~parameter.readable))
      for (const Access& read : nest.accesses)
        if (std::ranges::count(read.feeds, parameter.name) > 0) irregular.shapes.insert(read.path.shape());
    earlier.insert(parameter.name);
  }
}

void numberStatements(Nest& nest, const std::vector<NestItem>& body, int& next) {
  for (const NestItem& item : body) {
    if (item.loop >= 0)
      numberStatements(nest, nest.loops[item.loop].body, next);
    else
      nest.statements[item.statement].position = next++;
  }
}

[[noreturn]] void explainFailure(const Nest& nest, const Node& root) {
  Obstacle obstacle = nest.unmodelled.at(&root);
  const auto opaque = std::ranges::find_if(nest.accesses, &Access::isOpaque);
  if (opaque != nest.accesses.end() && obstacle.reason.find("fixed") != std::string::npos)
    obstacle.places.push_back({opaque->node, nameOf(*opaque) + " may change any value in memory"});
  throw Obstacle(std::move(obstacle));
}

}  // namespace

const NestParameter* Nest::parameter(const std::string& name) const {
  const auto found = std::ranges::find(parameters, name, &NestParameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

int Nest::loopAt(const Node& node) const {
  const auto found = std::ranges::find(loops, &node, &NestLoop::node);
  return found == loops.end() ? -1 : static_cast<int>(found - loops.begin());
}

Set fitsType(const Affine& value, const Type& type) {
  if (type.kind == Type::Kind::Boolean) return (value >= 0) & (value <= 1);
  constexpr int widest = 62;
  const std::int64_t limit = std::int64_t{1}
                             << std::min(static_cast<int>(8 * type.size) - type.isSigned, widest);
  return (value >= (type.isSigned ? -limit : 0)) & (value < limit);
}

Set rangeOf(const NestParameter& parameter) {
  const Affine value = Affine::variable(parameter.name);
  const Set limited = (value >= -largestParameter) & (value <= largestParameter);
  return (parameter.type ? limited & fitsType(value, *parameter.type) : limited).simplified();
}

std::shared_ptr<const Nest> modelNest(Program& program, const std::vector<const Node*>& roots) {
  Irregularities irregular;
  while (true) {
    const std::size_t known = irregular.count();
    const auto nest = std::make_shared<Nest>();
    nest->roots = roots;
    NestReader(program, *nest, irregular).read();
    if (irregular.count() > known) continue;
    keepUsedParameters(*nest);
    if (!isJava(*roots.front())) requireFollowed(*nest, irregular);
    findPrivateVariables(*nest);
    findAreas(*nest);
    findChanged(*nest, irregular);
    if (irregular.count() > known) continue;
    for (const Node* root : roots)
      if (nest->loopAt(*root) < 0) explainFailure(*nest, *root);
    int position = 0;
    numberStatements(*nest, nest->body, position);
    findReductions(*nest);
    findCoordinates(*nest);
    findDependences(*nest);
    findReaches(*nest);
    if (isJava(*roots.front())) findFirstUsesOfClasses(program, *nest);
    return nest;
  }
}

}  // namespace weft
