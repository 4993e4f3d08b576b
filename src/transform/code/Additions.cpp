#include "transform/code/Additions.h"

#include <fmt/core.h>

#include <map>

#include "transform/code/Declarator.h"
#include "transform/code/Insert.h"
#include "transform/code/Lookup.h"
#include "transform/java/Members.h"

namespace weft {
namespace {

/// The text above the first declaration.
Range preambleOf(const Tree& tree) {
  const Range contents = contentsOfFile(tree);
  return {contents.begin, tree.nodes.size() > 1 ? wholeExtentOf(tree.nodes[1]).begin : contents.end};
}

/// Where new includes go: after the macros that configure headers, and inside no #if that the code is
/// outside.
Offset endOfIncludes(const Tree& tree) {
  const Range preamble = preambleOf(tree);
  const std::span<const Trivia> lines = triviaIn(tree, preamble);
  const auto last = std::find_if(lines.rbegin(), lines.rend(),
                                 [](const Trivia& line) { return line.kind == Trivia::Kind::Include; });
  for (auto line = last.base(); last != lines.rend() && line <= lines.end(); ++line) {
    const auto end = static_cast<Offset>(
        std::min<std::size_t>(tree.expanded->text.find('\n', (line - 1)->range.end), preamble.end - 1) + 1);
    if ((line == lines.end() || line->range.begin >= end) && hasWholeConditionals(tree, {end, preamble.end}))
      return end;
  }
  return preamble.end;
}

void addLineAt(Program& program, const Tree& tree, Offset at, const Snippet& line, int layer,
               std::string tag = {}) {
  EditPlan plan;
  addEdit(plan, {at, at}, Side::Before, (startsLine(tree, at) ? "" : "\n") + line + "\n", layer,
          std::move(tag));
  program.apply(tree, plan);
}

Range parenthesesToEdit(const Program& program, const Node& node) {
  const std::optional<Range> list = parenthesesOf(node);
  if (!list || (node.kind == Kind::Function && isOldStyle(node)))
    refuseAt(program, node, fmt::format("can't change the list of '{}'", node.text),
             "it is not written as a list in parentheses here");
  return *list;
}

/// Puts `item` last in a list of parameters or arguments, as that reads now.
void planAppend(Program& program, EditPlan& plan, const Node& owner, const std::string& item) {
  const Range list = parenthesesToEdit(program, owner);
  const std::vector<CodeToken> written = tokensIn(*owner.tree, list);
  const std::string now = program.textOf(*owner.tree, list);
  const std::vector<CodeToken> tokens = tokensOf(now);
  const CodeToken& last = written[written.size() - 2];
  if (owner.kind == Kind::Function && last.text == "...")
    plan.insert(last.range, Side::Before, item + ", ");
  else if (tokens.size() == 3 && tokens[1].text == "void")
    plan.replace(last.range, item);
  else
    plan.insert(written.back().range, Side::Before, (tokens.size() > 2 ? ", " : "") + item);
}

std::string withoutDefault(const std::string& parameter) {
  for (const CodeToken& token : tokensOf(parameter))
    if (token.depth == 0 && token.text == "=")
      return std::string(withoutSpace(std::string_view(parameter).substr(0, token.range.begin)));
  return parameter;
}

/// The one that callers see first: a header's, or else the earliest.
const Node* firstDeclarationAmong(Program& program, const std::vector<const Node*>& declarations) {
  const auto inHeader =
      std::ranges::find_if(declarations, [&](const Node* each) { return program.fileOf(*each).isHeader(); });
  return inHeader == declarations.end() ? declarations.front() : *inHeader;
}

}  // namespace

void addInclude(Program& program, SourceFile& file, const std::string& name, bool isAngled) {
  if (name.empty() || name.find_first_of(isAngled ? ">\n\r" : "\"\n\r") != std::string::npos)
    throw Error(fmt::format("'{}' can't be the name of a header", name),
                "give the name alone; pass true for <angle brackets>");
  const Tree& tree = program.tree(file);
  const std::string spelled = isAngled ? "<" + name + ">" : '"' + name + '"';
  for (const Trivia& line : triviaIn(tree, preambleOf(tree)))
    if (line.kind == Trivia::Kind::Include &&
        tree.textOf(line.range).find(spelled) != std::string_view::npos &&
        !program.isGone(program.handleOf(tree, line.range)))
      return;
  addLineAt(program, tree, endOfIncludes(tree), "#include " + spelled, layer::bodyEdge, spelled);
}

Handle addGlobal(Program& program, SourceFile& file, const Code& declaration) {
  const Tree& tree = program.tree(file);
  const std::vector<std::string_view> own = declaration.declaredNames();
  const Node* needed = nullptr;
  for (const CodeToken& token : declaration.tokens()) {
    if (!token.isWord() || isKeyword(token.text) || std::ranges::find(own, token.text) != own.end()) continue;
    const Node* first = nullptr;
    for (const Node* each : nodesNamed(tree, token.text))
      if (each->isDeclaration() && each->symbol && !each->symbol->isLocal && each->kind != Kind::Field &&
          (!first || (each->kind == Kind::Record && each->is(Flag::Definition))))
        first = each;
    while (first && first->parent->parent) first = first->parent;
    needed = std::max(needed, first);
  }
  if (needed) return insertCode(program, *needed, Side::After, declaration);
  // The declaration may use macros, which lie between the includes and the code.
  const bool usesMacro = std::ranges::any_of(declaration.tokens(), [&](const CodeToken& token) {
    return token.isWord() && tree.universe->macros.contains(std::string(token.text));
  });
  const Handle handle = program.reserveHandle(file);
  addLineAt(program, tree, usesMacro ? preambleOf(tree).end : endOfIncludes(tree),
            Snippet::marked(handle.state().mark, declaration.text()), layer::ordinary);
  return handle;
}

Handle addSharedGlobal(Program& program, SourceFile& file, const std::string& name, const Type& type,
                       const std::string& value, bool isWeak) {
  if (file.command().language == Language::Java) return java::addGlobal(program, file, name, type, value);
  const std::string declaration = type.declare(name);
  std::string definition = declaration + (value.empty() ? "" : " = " + value) + ";";
  const bool isOwn = Code(declaration).mentions({"static", "extern"}) ||
                     (type.isConst && file.command().language == Language::Cpp);
  const std::string prefix = isWeak && !isOwn ? "__attribute__((weak)) " : "";
  definition.insert(0, prefix);
  const auto defines = [&](SourceFile* other) {
    const Tree& tree = program.tree(*other);
    const auto isDefinition = [](const Node* node) {
      return node->kind == Kind::Variable && node->is(Flag::Definition) && node->symbol->isExternal;
    };
    return std::ranges::any_of(nodesNamed(tree, name), isDefinition) ||
           program.writes(tree, tree.root().range, [&](std::string_view text) {
             text = withoutSpace(text);
             return text.starts_with(prefix + declaration + " =") ||
                    text.starts_with(prefix + declaration + ";");
           });
  };
  const std::vector<SourceFile*> files = program.files();
  if (isOwn) return addGlobal(program, file, definition);
  if (std::ranges::none_of(files, defines)) {
    if (!file.isHeader()) return addGlobal(program, file, definition);
    const auto source = std::ranges::find_if(files, [&](SourceFile* each) {
      return !each->isHeader() && each->command().file == file.command().file;
    });
    addGlobal(program, source == files.end() ? *files.front() : **source, definition);
  }
  return addGlobal(program, file, "extern " + declaration + ";");
}

Handle addMember(Program& program, const Node& record, const Code& declaration) {
  const Node* definition = definitionOf(program, record);
  if (!definition)
    refuseAt(program, record,
             fmt::format("can't add to '{}': its definition is in none of the sources", record.text),
             "it is only declared here");
  const Node* last = lastChildOf(*definition);
  if (last && last->kind == Kind::Field && last->type->kind == Type::Kind::Array &&
      last->type->length.value_or(0) == 0)
    return insertCode(program, *last, Side::Before, declaration);
  return insertAtEnd(program, *definition, declaration);
}

void addParameter(Program& program, const Handle& handle, const std::string& parameter,
                  const std::string& argument) {
  if (!argument.empty()) refreshMentions(program, std::string(program.node(handle).text));
  const Node& function = program.node(handle);
  if (isJava(function) ? java::takesPartInOverriding(program, function) : function.symbol->isVirtual)
    refuseAt(program, function,
             fmt::format("can't add a parameter to the virtual method '{}'", function.text),
             "it would no longer override, or be overridden");
  const Node* first = firstDeclarationAmong(program, declarationsOf(program, function));
  std::map<const Tree*, EditPlan> plans;
  for (const Node* mention : mentionsOf(program, function)) {
    EditPlan& plan = plans[mention->tree];
    const std::vector<const Node*> passed = mention->children(Role::Argument);
    const std::size_t fixed = function.type->parameters.size();
    if (mention->kind == Kind::Function) {
      // `int f();` in C says nothing about parameters.
      const bool isOpen = !mention->is(Flag::Definition) && !mention->child(Role::Parameter) && fixed > 0;
      if (!isOpen)
        planAppend(program, plan, *mention, mention == first ? parameter : withoutDefault(parameter));
    } else if (mention->kind == Kind::Call && !argument.empty()) {
      if (passed.size() < fixed)
        refuseAt(program, *mention, "can't pass a new last argument in every call",
                 "this one leaves out default arguments");
      if (passed.size() > fixed)
        plan.insert({passed[fixed]->range.begin, passed[fixed]->range.begin}, Side::Before, argument + ", ");
      else
        planAppend(program, plan, *mention, argument);
    }
  }
  program.applyAll({plans.begin(), plans.end()});
}

void setParameters(Program& program, const Node& function, const std::vector<std::string>& parameters) {
  const std::vector<const Node*> declarations = declarationsOf(program, function);
  std::vector<std::string> plain(parameters.size());
  std::ranges::transform(parameters, plain.begin(), withoutDefault);
  if (plain.empty() && function.tree->universe->language == Language::C) plain.emplace_back("void");
  std::map<const Tree*, EditPlan> plans;
  for (const Node* each : declarations) {
    const bool hasDefaults = each == firstDeclarationAmong(program, declarations) && !parameters.empty();
    plans[each->tree].replace(parenthesesToEdit(program, *each),
                              "(" + joinedWith(hasDefaults ? parameters : plain, ", ") + ")");
  }
  program.applyAll({plans.begin(), plans.end()});
}

void addArgument(Program& program, const Node& call, const std::string& argument) {
  EditPlan plan;
  planAppend(program, plan, call, argument);
  program.apply(*call.tree, plan);
}

}  // namespace weft
