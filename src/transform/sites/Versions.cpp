#include "transform/sites/Versions.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/Obstacle.h"
#include "base/Spelling.h"
#include "transform/code/Clone.h"
#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"
#include "transform/code/Repeat.h"
#include "transform/sites/JavaSites.h"
#include "transform/sites/Reach.h"
#include "transform/sites/Signature.h"

namespace weft {
namespace {

bool namesFunction(const Node& node) {
  if (node.kind != Kind::Name && node.kind != Kind::Member) return false;
  return node.symbol ? node.symbol->kind == Symbol::Kind::Function : node.role == Role::Callee;
}

/// Which overload is meant, where the tree knows.
std::string keyOf(const Node& use) { return use.symbol ? use.symbol->id : std::string(nameOf(use)); }

std::string leadingParametersOf(const VersionOptions& options, const Node& code) {
  std::vector<std::string> parameters;
  parameters.reserve(options.leading.size());
  for (const auto& [type, name] : options.leading)
    parameters.push_back(
        fmt::format("{} {} {}", isJava(code) ? "final" : "__attribute__((unused)) const", type, name));
  return joinedWith(parameters, ", ");
}

/// Makes one version's code call the replacements, also through the functions that lie between.
class Redirection {
public:
  Redirection(Program& program, const VersionOptions& options) : program_(program), options_(options) {}

  /// Finds what `code` must call instead, declares it and copies what lies between. It may parse.
  void prepare(const Handle& code) {
    for (const auto& [callee, wanted] : options_.replacements) {
      refreshFor(program_, wanted);
      requireCalled(program_.freshNode(code), callee);
    }
    if (options_.replacements.empty()) return;
    if (const Node& node = program_.node(code); node.kind == Kind::Function) root_ = keyOf(node);
    prepareUsesIn(code);
    if (targets_.empty() && isJava(program_.node(code)))
      refuseAt(program_, program_.node(code),
               fmt::format("can't replace '{}': only methods that can be overridden call it",
                           options_.replacements.begin()->first),
               "this is the code", "take the method that calls it as the site");
  }

  void plan(const Node& code, EditPlan& changes) const {
    for (const Node& use : code.subtree()) {
      const auto found = namesFunction(use) ? targets_.find(keyOf(use)) : targets_.end();
      if (found == targets_.end()) continue;
      const bool keepsObject =
          found->second.isMember && (use.kind == Kind::Member || (use.symbol && use.symbol->isMember));
      changes.replace({keepsObject ? use.name.begin : use.range.begin, use.name.end},
                      isJava(use) ? java::shortened(found->second.name, use) : found->second.name);
    }
  }

  /// A copy of a function, which is private unless `user` is in another file.
  Handle clone(const Handle& function, const Handle& user, const std::string& name,
               CloneOptions options) const {
    options.isPrivate = &function.file() == &user.file() || function.file().isHeader();
    if (const Node& original = program_.node(function); options.isPrivate && isJava(original))
      options.isPrivate = &outermostAround(original) == &outermostAround(program_.node(user));
    options.side = Side::Before;
    options.recurseIntoCopy = !targets_.contains(keyOf(program_.node(function))) && options.recurseIntoCopy;
    options.change = [&](const Node& original, EditPlan& changes) {
      plan(*original.child(Role::Body), changes);
    };
    return cloneFunction(program_, function, name, options);
  }

private:
  const FunctionChoice* replacementOf(const Node& use) const {
    for (const auto& [callee, wanted] : options_.replacements)
      if (nameOf(use) == callee || (use.symbol && pathOf(*use.symbol) == callee)) return &wanted;
    return nullptr;
  }

  std::vector<const Node*> withCallees(const Node& code) const {
    std::vector<const Node*> parts = functionsReachedFrom(program_, code);
    parts.push_back(&code);
    return parts;
  }

  void requireCalled(const Node& code, const std::string& callee) const {
    std::vector<std::string> called;
    for (const Node* part : withCallees(code))
      for (const Node& use : part->subtree()) {
        if (!namesFunction(use)) continue;
        if (nameOf(use) == callee || (use.symbol && pathOf(*use.symbol) == callee)) return;
        called.emplace_back(nameOf(use));
      }
    throw Error(
        Diagnostic{.message = fmt::format("can't replace '{}': the site's code doesn't call it", callee),
                   .notes = {{program_.locationOf(*code.tree, code.name.empty() ? code.range : code.name),
                              "this is the code"}},
                   .help = didYouMean(callee, called)});
  }

  bool leadsToReplaced(const Node& function) const {
    return std::ranges::any_of(withCallees(function), [&](const Node* part) {
      return std::ranges::any_of(part->subtree(),
                                 [&](const Node& use) { return namesFunction(use) && replacementOf(use); });
    });
  }

  void prepareUsesIn(const Handle& code) {
    std::vector<Handle> uses;
    for (const Node& use : program_.freshNode(code).subtree())
      if (namesFunction(use)) uses.push_back(program_.handleOf(use));
    for (const Handle& handle : uses) {
      const Node& use = program_.node(handle);
      if (const FunctionChoice* wanted = replacementOf(use))
        prepareReplacement(code, handle, *wanted);
      else if (use.symbol && !use.symbol->isVirtual && keyOf(use) != root_)
        prepareGoBetween(code, use);
    }
  }

  void prepareReplacement(const Handle& code, const Handle& use, const FunctionChoice& wanted) {
    const Substitute substitute = findSubstitute(program_, use, wanted);
    const Callee callee = substitute.function
                              ? declareFor(program_, program_.node(code), program_.node(substitute.function))
                              : Callee{substitute.name};
    targets_[keyOf(program_.node(use))] = callee;
  }

  void prepareGoBetween(const Handle& code, const Node& use) {
    const Node* definition = use.symbol->isSystem ? nullptr : definitionOf(program_, use);
    if (!definition || !leadsToReplaced(*definition)) return;
    const std::string key = keyOf(use);
    const Handle original = program_.handleOf(*definition);
    if (!targets_.contains(key)) {
      std::string path = pathOf(*use.symbol);
      const std::string name =
          program_.freshName(options_.name + (isIdentifier(use.symbol->name) ? "_" + use.symbol->name : ""));
      path.replace(path.size() - use.symbol->name.size(), std::string::npos, name);
      targets_[key] = isJava(use) ? java::calleeBeside(*use.symbol, name)
                                  : Callee{use.symbol->isMember ? name : path, use.symbol->isMember};
      prepareUsesIn(original);
      goBetweens_[key] = clone(original, code, name, {});
    }
    // In a cycle it is still being copied, and gets a prototype beside the original's.
    if (const auto copy = goBetweens_.find(key); copy != goBetweens_.end()) {
      const Node& function = program_.node(copy->second);
      declareFor(program_, program_.node(code), function);
    }
  }

  Program& program_;
  const VersionOptions& options_;
  std::string root_;
  std::map<std::string, Callee> targets_;
  std::map<std::string, Handle> goBetweens_;
};

}  // namespace

FunctionVersion copyFunctionFor(Program& program, const Handle& site, const Handle& function,
                                const VersionOptions& options) {
  Redirection redirection(program, options);
  redirection.prepare(function);
  std::vector<std::string> names;
  names.reserve(options.leading.size());
  for (const auto& parameter : options.leading) names.push_back(parameter.name);
  const std::string name = program.freshName(options.name);
  const Handle copy =
      redirection.clone(function, site, name,
                        {.leadingParameters = leadingParametersOf(options, program.node(function)),
                         .leadingArguments = joinedWith(names, ", ")});

  // A copy just above the site is in scope there, and asking about it would take a parse.
  if (const Node& original = program.node(function); &original == &program.node(site))
    return {copy, {name, original.symbol->isMember, !templateParametersOf(original).empty()}};
  const Node& made = program.node(copy);
  return {copy, declareFor(program, program.node(site), made)};
}

Handle copyStatementFor(Program& program, const Handle& statement, const VersionOptions& options) {
  Redirection redirection(program, options);
  redirection.prepare(statement);
  const Node& node = program.freshNode(statement);
  try {
    checkRepeatable(node);
  } catch (const Obstacle& obstacle) {
    refuse(program, "make a version of this statement", obstacle, "take the function as the site");
  }
  EditPlan changes;
  planNewLabels(program, changes, node);
  redirection.plan(node, changes);
  const Range extent = wholeExtentOf(node);
  const std::string outer = program.indentationAt(*node.tree, node.range.begin);
  const std::string inner = outer + indentationStep(program, node);
  const Handle block = program.reserveHandle(statement.file());
  const Snippet text =
      "{\n" + inner + indentedCopy(program, *node.tree, extent, inner, changes) + ("\n" + outer + "}");
  program.apply(*node.tree, EditPlan().insert(extent, Side::Before,
                                              Snippet::marked(block.state().mark, text) + ("\n" + outer)));
  return block;
}

OutlinedCopy outlineStatementFor(Program& program, const Handle& statement, const VersionOptions& options) {
  const Node& node = program.freshNode(statement);
  const std::string name = program.freshName(options.name), leading = leadingParametersOf(options, node);
  OutlinedCopy outlined = isJava(node) ? java::outlineCopy(program, node, name, leading)
                                       : outlineCopy(program, node, node, name, leading);
  Redirection redirection(program, options);
  redirection.prepare(outlined.function);
  if (options.replacements.empty()) return outlined;
  const Node& function = program.freshNode(outlined.function);
  EditPlan changes;
  redirection.plan(function, changes);
  program.apply(*function.tree, changes);
  return outlined;
}

}  // namespace weft
