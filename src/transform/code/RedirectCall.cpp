#include "transform/code/RedirectCall.h"

#include <fmt/core.h>

#include "transform/code/Declarator.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"
#include "transform/code/Temporaries.h"

namespace weft {
namespace {

const Type& checkedCalleeType(const Program& program, const Node& call, const std::string& name) {
  checkIdentifier(name);
  const Node* callee = call.child(Role::Callee);
  const char* obstacle = nullptr;
  if (!callee || !call.symbol || callee->withoutParens().kind != Kind::Name ||
      !callee->withoutParens().type || callee->withoutParens().type->kind != Type::Kind::Function)
    obstacle =
        "it calls a method, an operator, a built-in or a pointer, or depends on a template's parameter";
  else if (neverRuns(call) || mayRunInCompiler(call))
    obstacle = "the compiler may evaluate it";
  else if (call.text.find("setjmp") != std::string_view::npos || call.text == "alloca" ||
           call.text == "vfork")
    obstacle = "it works only in the function that makes it";
  if (obstacle)
    refuseAt(program, call, fmt::format("can't redirect this call: {}", obstacle), "this is the call");
  return *callee->withoutParens().type;
}

/// How the callee is named from outside the caller.
std::string calleeName(Program& program, const Node& call) {
  const std::string written = program.textOf(call.child(Role::Callee)->withoutParens());
  const std::string& qualified = call.symbol->qualifiedName;
  return isIdentifier(written) && !qualified.empty() && qualified.find('(') == std::string::npos ? qualified
                                                                                                 : written;
}

/// Whether the file has, or is about to get, `declaration` or something else of that name and type.
bool isDeclaredAlready(Program& program, const Node& call, const std::string& name,
                       const std::string& declaration, const Type& type) {
  const Tree& tree = *call.tree;
  const bool isCpp = tree.universe->language == Language::Cpp;
  for (const Node* other : nodesNamed(tree, name))
    if (other->isDeclaration() &&
        (!isCpp || other->kind != Kind::Function || other->type->canonical == type.canonical)) {
      const Type* own =
          other->type && other->type->kind == Type::Kind::Pointer ? other->type->element : other->type;
      const bool leadsThere = std::ranges::any_of(
          other->descendants(), [&](const Node& use) { return isSameSymbol(use.symbol, call.symbol); });
      if (own && own->canonical == type.canonical && leadsThere) return true;
      refuseAt(program, *other, fmt::format("can't redirect the call through '{}': that name is taken", name),
               "it is declared here");
    }
  return program.writes(tree, tree.root().range, [&](std::string_view text) {
    return text.find(declaration) != std::string_view::npos;
  });
}

Handle redirect(Program& program, const Node& call, const std::string& name, const std::string& declaration,
                const Type& type) {
  const Node& caller = topLevelDeclarationOf(call);
  EditPlan plan;
  Handle handle;
  if (!isDeclaredAlready(program, call, name, declaration, type)) {
    handle = program.reserveHandle(program.fileOf(call));
    const bool isRecursion = isSameSymbol(caller.symbol, call.symbol);
    const Snippet forward =
        isRecursion && declarationsOf(program, caller).size() == 1 ? prototypeOf(program, caller) + "\n" : "";
    addEdit(plan, wholeExtentOf(caller), Side::Before,
            forward + Snippet::marked(handle.state().mark, declaration) + "\n\n", layer::ordinary);
  }
  const Node& callee = call.child(Role::Callee)->withoutParens();
  plan.replace(callee.range, Snippet::standingFor(callee.range, name));
  program.apply(*call.tree, plan);
  return handle;
}

}  // namespace

void wrapCall(Program& program, const Node& call, const std::string& name) {
  const Type& type = checkedCalleeType(program, call, name);
  const Node* definition = definitionOf(program, call);
  const std::vector<const Node*> named =
      definition ? definition->children(Role::Parameter) : std::vector<const Node*>();
  const std::vector<const Node*> passed = call.children(Role::Argument);
  std::vector<std::string> parameters, arguments;
  for (std::size_t i = 0; i < passed.size(); ++i) {
    // Past the declared parameters, it takes what this call passes.
    const Type& own = i < type.parameters.size() ? *type.parameters[i] : *passed[i]->converted;
    const bool hasName = i < named.size() && !named[i]->text.empty() && named[i]->text != call.text;
    const std::string parameter = hasName ? std::string(named[i]->text) : fmt::format("arg{}", i + 1);
    parameters.push_back(own.declare(parameter));
    if (!movesUnseen(program, *call.tree, own))
      refuseAt(program, *passed[i], "can't wrap this call without moving an argument once more",
               fmt::format("the program could notice a move of '{}'", own.spelling),
               "insert around the call, or use callThroughVariable");
    const bool moves = own.isRvalueReference || (own.kind != Type::Kind::Reference && !own.isTrivial &&
                                                 call.tree->universe->language == Language::Cpp);
    arguments.push_back(moves ? fmt::format("static_cast<decltype({0})&&>({0})", parameter) : parameter);
  }
  if (parameters.empty() && call.tree->universe->language == Language::C) parameters.emplace_back("void");
  const std::string wrapper =
      fmt::format("static {}{} {{\n{}{}{}({});\n}}", program.fileOf(call).isHeader() ? "inline " : "",
                  type.element->declare(fmt::format("{}({})", name, joinedWith(parameters, ", "))),
                  indentationStep(program, call), isVoid(type.element) ? "" : "return ",
                  calleeName(program, call), joinedWith(arguments, ", "));
  redirect(program, call, name, wrapper, type);
}

Handle callThroughVariable(Program& program, const Node& call, const std::string& name) {
  const Type& type = checkedCalleeType(program, call, name);
  if (call.children(Role::Argument).size() < type.parameters.size())
    refuseAt(program, call, "can't redirect this call: a pointer has no default arguments",
             "this call relies on one");
  const Type& spelled = type.afterName.empty() ? *type.canonical : type;
  return redirect(
      program, call, name,
      fmt::format("static {} = {};",
                  spelled.declare(spelled.afterName.starts_with(')') ? "*" + name : "(*" + name + ")"),
                  calleeName(program, call)),
      type);
}

}  // namespace weft
