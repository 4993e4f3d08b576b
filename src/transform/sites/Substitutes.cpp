#include "transform/sites/Substitutes.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/Spelling.h"
#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"
#include "transform/sites/JavaSites.h"
#include "transform/sites/Probe.h"
#include "transform/sites/Reach.h"
#include "transform/sites/Signature.h"

namespace weft {
namespace {

std::string lastPartOf(const std::string& name) { return name.substr(name.find_last_of(":.") + 1); }

[[noreturn]] void rejectUnknown(Program& program, const std::string& name) {
  std::vector<std::string> known;
  for (SourceFile* file : program.files())
    for (const Node& node : program.tree(*file).nodes)
      if (node.kind == Kind::Function) known.emplace_back(node.text);
  const std::string near = didYouMean(lastPartOf(name), known);
  throw Error(fmt::format("the program has no function named '{}'", name),
              near.empty() ? "give weft the file that defines it, or declare it in the site's file" : near);
}

[[noreturn]] void rejectSignature(Program& program, const Node& model, const std::string& name,
                                  std::vector<Note> others) {
  others.push_back({program.locationOf(*model.tree, model.name.empty() ? model.range : model.name),
                    fmt::format("'{}' is {}", nameOf(model), describeSignature(model))});
  throw Error(Diagnostic{.message = fmt::format("'{}' has another signature than '{}'", name, nameOf(model)),
                         .notes = std::move(others),
                         .help = "write a small function of the same signature that calls it"});
}

Substitute findInLibrary(Program& program, const Handle& model, const std::string& name) {
  // A method has no type to ask for; javac will check the call.
  if (isJava(program.node(model)) && name.find('.') != std::string::npos) return {{}, name};
  if (isJava(program.node(model))) rejectUnknown(program, name);
  const Probed probed = probe(program, model, {name}).front();
  // An overloaded name has no type of its own; the compiler will choose at the call.
  if (probed.error.find("overloaded") != std::string::npos) return {{}, name};
  if (!probed.error.empty() || !probed.type || probed.type->kind != Type::Kind::Function)
    rejectUnknown(program, name);
  const Node& node = program.node(model);
  if (!haveSameSignature(node, Node{.kind = Kind::Name, .type = probed.type.get()}))
    rejectSignature(program, node, name, {{{}, fmt::format("'{}' is {}", name, probed.type->spelling)}});
  return {{}, name};
}

/// The namespaces and `extern "C"` blocks around `node`, from the outermost in.
std::vector<const Node*> namespacesAround(const Node& node) {
  std::vector<const Node*> all;
  for (const Node* outer = node.ancestor(Kind::Namespace); outer; outer = outer->ancestor(Kind::Namespace))
    all.insert(all.begin(), outer);
  return all;
}

std::string openingTextOf(const Node& space) {
  std::string text;
  for (const CodeToken& token : tokensIn(*space.tree, {space.range.begin, (&space + 1)->range.begin})) {
    if (token.text == "{") break;
    (text += token.text) += ' ';
  }
  return text + "{";
}

bool isDeclaredBefore(Program& program, const Node& function, const Node& place) {
  return std::ranges::any_of(declarationsOf(program, function), [&](const Node* declaration) {
    if (declaration->tree == place.tree)
      return declaration->range.begin <= place.range.begin && !declaration->ancestor(Kind::Function);
    return program.fileOf(*declaration).isHeader() &&
           place.tree->universe->identifiers.contains(function.symbol->name);
  });
}

void addPrototype(Program& program, const Node& user, const Node& function, bool atFileScope) {
  const bool isPrivate =
      function.is(Flag::Inline) || function.is(Flag::Templated) || !function.symbol->isExternal;
  if (function.tree != user.tree && isPrivate)
    refuseAt(program, function,
             fmt::format("can't call '{}' from {}: only its own file can", function.text,
                         program.fileOf(user).name()),
             "it is declared here", "make it an ordinary external function, or move it to a header");
  const std::vector<const Node*> ours = namespacesAround(user), theirs = namespacesAround(function);
  size_t shared = 0;
  while (!atFileScope && shared < ours.size() && shared < theirs.size() &&
         openingTextOf(*ours[shared]) == openingTextOf(*theirs[shared]))
    ++shared;
  std::string text = prototypeOf(program, function);
  for (size_t level = theirs.size(); level-- > shared;)
    text = fmt::format("{} {} }}", openingTextOf(*theirs[level]), text);
  if (user.tree->universe->language == Language::Cpp && function.tree->universe->language == Language::C)
    text.insert(0, "extern \"C\" ");

  const Node& first = shared < ours.size() ? *ours[shared] : topLevelDeclarationOf(user);
  const std::string indentation = program.indentationAt(*first.tree, first.range.begin);
  EditPlan plan;
  // It goes above any copies that have been put there.
  addEdit(plan, wholeExtentOf(first), Side::Before, Snippet::hidden(text + "\n\n" + indentation),
          layer::braces, text);
  program.apply(*first.tree, plan);
}

}  // namespace

void refreshFor(Program& program, const FunctionChoice& wanted) {
  if (const auto* name = std::get_if<std::string>(&wanted))
    refreshMentions(program, lastPartOf(*name));
  else
    program.node(std::get<Handle>(wanted));
}

std::vector<const Node*> functionsNamed(Program& program, const Node& near, const std::string& name) {
  std::vector<const Node*> found;
  for (SourceFile* file : program.files())
    for (const Node* node : nodesNamed(program.tree(*file), lastPartOf(name))) {
      if (node->kind != Kind::Function) continue;
      if (isJava(*node)
              ? !("." + node->symbol->qualifiedName).ends_with("." + name)
              : !("::" + pathOf(*node->symbol)).ends_with(name.starts_with("::") ? name : "::" + name))
        continue;
      const Node* definition = definitionOf(program, *node);
      const auto isSame = [&](const Node* other) { return isSameSymbol(other->symbol, node->symbol); };
      if (std::ranges::none_of(found, isSame)) found.push_back(definition ? definition : node);
    }
  const auto distance = [&](const Node* one) {
    const bool isSibling =
        near.symbol && one->symbol->owner && isSameSymbol(one->symbol->owner, near.symbol->owner);
    return std::tuple(!isSibling, one->tree != near.tree, one->tree->path, one->range.begin);
  };
  std::ranges::sort(found, {}, distance);
  return found;
}

Substitute findSubstitute(Program& program, const Handle& model, const FunctionChoice& wanted) {
  const Node& node = program.node(model);
  const auto* name = std::get_if<std::string>(&wanted);
  std::vector<const Node*> named;
  if (name) {
    named = functionsNamed(program, node, *name);
    if (named.empty()) return findInLibrary(program, model, *name);
  } else {
    const Node& given = program.node(std::get<Handle>(wanted));
    const Node* definition = definitionOf(program, given);
    named.push_back(definition ? definition : &given);
  }
  std::vector<Note> others;
  for (const Node* one : named) {
    if (haveSameSignature(node, *one))
      return {program.handleOf(*one), isJava(*one) ? one->symbol->name : pathOf(*one->symbol)};
    others.push_back({program.locationOf(*one->tree, one->name),
                      fmt::format("'{}' is {}", one->text, describeSignature(*one))});
  }
  rejectSignature(program, node, std::string(named.front()->text), std::move(others));
}

bool mayCall(Program& program, const Substitute& substitute, const Node& function) {
  if (!substitute.function) return false;
  const Node& node = program.node(substitute.function);
  if (!node.child(Role::Body)) return function.symbol->isExternal;
  return &node == &function || std::ranges::count(functionsReachedFrom(program, node), &function) > 0;
}

Callee declareFor(Program& program, const Node& user, const Node& function, bool atFileScope) {
  const Symbol& symbol = *function.symbol;
  if (isJava(function)) {
    Callee callee = java::calleeBeside(symbol, symbol.name);
    // Copies in other classes may call it too.
    if (user.kind == Kind::Call) callee.name = java::shortened(callee.name, user);
    return callee;
  }
  const size_t templateParameters = templateParametersOf(function).size();
  Callee callee{
      .name = pathOf(symbol),
      .isTemplate = templateParameters > 0 &&
                    (user.kind != Kind::Function || templateParametersOf(user).size() == templateParameters)};
  if (symbol.isMember) {
    callee.isMember =
        !function.is(Flag::Static) || !user.symbol || isSameSymbol(symbol.owner, user.symbol->owner);
    if (callee.isMember) callee.name = symbol.name;
  } else if (!isDeclaredBefore(program, function, atFileScope ? outermostAround(user) : user)) {
    addPrototype(program, user, function, atFileScope);
  }
  return callee;
}

}  // namespace weft
