#include "transform/java/Members.h"

#include <fmt/core.h>

#include <cctype>
#include <filesystem>

#include "analysis/Liveness.h"
#include "transform/code/Insert.h"
#include "transform/code/Layout.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"

namespace weft::java {
namespace {

std::string withoutBlanks(std::string_view text) {
  std::string joined;
  for (const CodeToken& token : tokensOf(text)) joined += token.text;
  return joined;
}

std::string folderOfPackage(std::string package) {
  std::ranges::replace(package, '.', '/');
  return package;
}

/// Relative to the first source's folder.
std::string pathForClass(Program& program, const std::string& qualifiedName) {
  SourceFile& first = *program.files().front();
  const std::string own = folderOfPackage(program.tree(first).package);
  const std::filesystem::path wanted = folderOfPackage(qualifiedName) + ".java";
  if (own.empty()) return wanted;
  if (std::filesystem::path(first.path()).parent_path().string().ends_with('/' + own))
    return wanted.lexically_relative(own);
  return wanted.parent_path() == own ? wanted.filename() : wanted;
}

}  // namespace

bool isJavaProgram(const Program& program) {
  return !program.files().empty() && program.files().front()->command().language == Language::Java;
}

std::string supportPackageOf(Program& program) {
  SourceFile& first = *program.files().front();
  const std::string& package = program.tree(first).package;
  std::string name =
      "weft_" + (package.empty() ? "" : package + '_') + std::filesystem::path(first.path()).stem().string();
  std::ranges::replace_if(name, [](unsigned char byte) { return !std::isalnum(byte); }, '_');
  return name;
}

bool hasModifier(const Node& declaration, std::string_view modifier) {
  return declaration.symbol && hasWord(declaration.symbol->modifiers, modifier);
}

bool takesPartInOverriding(Program& program, const Node& method) {
  if (method.kind != Kind::Function) return false;
  if (method.symbol->keyword == "override") return true;
  const auto mayOverride = [&](const Node* other) {
    return other->kind == Kind::Function && other->symbol->keyword == "override" &&
           other->type->parameters.size() == method.type->parameters.size();
  };
  return method.symbol->isVirtual && std::ranges::any_of(std::vector(program.files()), [&](SourceFile* file) {
           return std::ranges::any_of(nodesNamed(program.tree(*file), method.text), mayOverride);
         });
}

std::size_t skipAnnotation(const std::vector<CodeToken>& tokens, std::size_t at) {
  for (at += 2; at < tokens.size() && tokens[at].text == ".";) at += 2;
  return at < tokens.size() && tokens[at].text == "(" ? closingBracket(tokens, at) + 1 : at;
}

std::size_t skipModifiers(const std::vector<CodeToken>& tokens) {
  std::size_t at = 0;
  while (at + 1 < tokens.size()) {
    if (tokens[at].text == "@")
      at = skipAnnotation(tokens, at);
    else if (tokens[at].text == "<")
      at = closingBracket(tokens, at) + 1;
    else if (tokens[at].is({"public", "protected", "private", "static", "final", "abstract", "default",
                            "native", "synchronized", "transient", "volatile", "strictfp"}))
      ++at;
    else
      break;
  }
  return std::min(at, tokens.size() - 1);
}

Offset endOfImports(const Tree& tree) {
  Offset end = 0;
  for (const Trivia& line : tree.trivia)
    if (line.kind != Trivia::Kind::Comment) end = line.range.end;
  if (end == 0) return contentsOfFile(tree).begin;
  return endsLine(tree, end)
             ? std::min(tree.expanded->text.find('\n', end), tree.expanded->text.size() - 1) + 1
             : end;
}

void addImport(Program& program, SourceFile& file, const std::string& name) {
  const std::string line = fmt::format("import {};", name);
  if (isBlankText(name) || !std::ranges::all_of(tokensOf(name), [](const CodeToken& token) {
        return token.isWord() || token.is({".", "*"});
      }))
    throw Error(fmt::format("'{}' can't be imported", name), "give a name such as java.util.List");
  const Tree& tree = program.tree(file);
  for (const Trivia& other : tree.trivia)
    if (other.kind == Trivia::Kind::Include &&
        withoutBlanks(tree.textOf(other.range)) == withoutBlanks(line) &&
        !program.isGone(program.handleOf(tree, other.range)))
      return;
  const Offset at = endOfImports(tree);
  EditPlan plan;
  addEdit(plan, {at, at}, Side::Before, (startsLine(tree, at) ? "" : "\n") + line + "\n", layer::braces,
          line);
  program.apply(tree, plan);
}

SourceFile& addFileForClass(Program& program, const std::string& qualifiedName) {
  for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1)
    checkIdentifier(qualifiedName.substr(begin, (end = qualifiedName.find('.', begin)) - begin));
  const std::size_t dot = qualifiedName.rfind('.');
  return program.addFile(
      pathForClass(program, qualifiedName),
      dot == std::string::npos ? "" : fmt::format("package {};\n\n", qualifiedName.substr(0, dot)));
}

SourceFile& supportClass(Program& program, const std::string& name, const std::string& code) {
  for (SourceFile* file : program.files())
    if (file->isNew() && file->path().ends_with(fmt::format("/{}/{}.java", supportPackageOf(program), name)))
      return *file;
  SourceFile& file = addFileForClass(program, fmt::format("{}.{}", supportPackageOf(program), name));
  const Tree& tree = program.tree(file);
  const Offset end = tree.root().range.end;
  program.apply(tree, EditPlan().insert({end, end}, Side::Before, Snippet::hidden(code + "\n")));
  program.freshTree(file);
  return file;
}

Handle addGlobal(Program& program, SourceFile& file, const std::string& name, const Type& type,
                 const std::string& value) {
  for (const Node* other : nodesNamed(program.tree(file), name))
    if (other->symbol && other->symbol->isMember && other->symbol->kind != Symbol::Kind::Function &&
        !other->child(Role::Base) && !other->symbol->id.starts_with(supportPackageOf(program) + '/'))
      refuseAt(program, *other, fmt::format("can't add a variable '{}': a field has that name", name),
               "here");
  SourceFile& holder =
      supportClass(program, "Globals", "public final class Globals {\n  private Globals() {}\n}");
  if (&file != &holder)
    addImport(program, file, fmt::format("static {}.Globals.{}", supportPackageOf(program), name));
  const Tree& known = program.tree(holder);
  if (program.writes(known, known.root().range, [&](std::string_view text) { return hasWord(text, name); }))
    program.freshTree(holder);
  const Node& record = program.tree(holder).nodes.at(1);
  for (const Node& field : record.children())
    if (field.kind == Kind::Field && field.text == name) return program.handleOf(field);
  return insertAtEnd(
      program, record,
      fmt::format("public static {} {}{};", type.spelling, name, value.empty() ? "" : " = " + value));
}

void addInterface(Program& program, const Handle& handle, const std::string& interface) {
  if (const Node& known = program.node(handle);
      program.isEdited(*known.tree, {known.range.begin, openingOf(known).begin + 1}))
    program.freshTree(handle.file());
  const Node& record = program.node(handle);
  if (record.name.empty() || record.symbol->keyword == "annotation")
    refuseAt(program, record, "can't add an interface to an anonymous class or an annotation", "this is it");
  for (const Type* base : record.symbol->supertypes)
    if (base->spelling == interface || base->symbol->qualifiedName == interface ||
        base->symbol->name == interface)
      return;
  const std::string_view keyword = record.is(Flag::Interface) ? "extends" : "implements";
  const std::vector<CodeToken> tokens = tokensIn(*record.tree, {record.name.begin, openingOf(record).begin});
  std::size_t end = 1;
  bool hasList = false;
  for (; end < tokens.size() && tokens[end].text != "permits"; ++end) {
    if (tokens[end].is({"<", "("})) end = closingBracket(tokens, end);
    hasList |= tokens[end].text == keyword;
  }
  const Offset at = tokens[end - 1].range.end;
  program.apply(*record.tree,
                EditPlan().insert({at, at}, Side::Before,
                                  hasList ? ", " + interface : fmt::format(" {} {}", keyword, interface)));
}

}  // namespace weft::java
