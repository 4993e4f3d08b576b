// The program and its files.
#include "base/Files.h"

#include <fmt/core.h>

#include <filesystem>

#include "model/Edits.h"
#include "model/Families.h"
#include "model/Search.h"
#include "transform/code/Additions.h"
#include "transform/code/Insert.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"

namespace weft::model {
namespace {

std::string baseNameOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string folderOf(const std::string& path) {
  return path.find('/') == std::string::npos ? "" : path.substr(0, path.rfind('/'));
}

std::string shownPathOf(const Call& c) {
  const auto* detached = held<Detached>(c.self);
  return detached ? detached->path : c.file().name();
}

const Node* mainIn(Program& program, SourceFile& file) {
  for (const Node* node : nodesNamed(program.tree(file), "main"))
    if (node->kind == Kind::Function && node->is(Flag::Definition) &&
        (isJava(*node) ? node->is(Flag::Static) : node->parent->kind == Kind::File))
      return node;
  return nullptr;
}

const Node* mainOf(Call& c) {
  refreshMentions(c.program, "main");
  for (SourceFile* file : c.program.files())
    if (const Node* found = mainIn(c.program, *file)) return found;
  return nullptr;
}

SourceFile& firstFileOf(const Call& c) {
  if (c.program.files().empty()) throw Error("the program has no files");
  return *c.program.files().front();
}

std::string standardOf(Call& c) {
  const Universe& universe = *c.program.tree(firstFileOf(c)).universe;
  if (universe.language == Language::Java) return fmt::format("java{}", universe.standard);
  return fmt::format("{}{:02}", universe.language == Language::Cpp ? "c++" : "c", universe.standard % 100);
}

SourceFile* addFileTo(Call& c) {
  if (std::holds_alternative<std::string>(c.value(0).held))
    return &c.program.addFile(c.text(0), c.has(1) ? c.text(1) : "");
  const JoinPoint& file = c.point(0, "file");
  if (const auto* detached = held<Detached>(file))
    file.subject->held = &c.program.addFile(detached->path, detached->code());
  return *held<SourceFile*>(file);
}

void includeIn(const Call& c, const std::string& name, bool isAngled) {
  auto* detached = held<Detached>(c.self);
  if (!detached) return addInclude(c.program, c.file(), name, isAngled);
  const std::string line =
      fmt::format(isAngled ? fmt::runtime("#include <{}>\n") : fmt::runtime("#include \"{}\"\n"), name);
  if (detached->head.find(line) == std::string::npos) detached->head += line;
}

void includeFileOf(Call& c) {
  const Place place = placeOf(c.program, c.point(0));
  if (!place.tree) c.reject(0, "part of a header");
  const std::string& own = c.file().path();
  const std::string folder = folderOf(own) + '/';
  const std::string& path = place.tree->path;
  if (path != own) includeIn(c, path.starts_with(folder) ? path.substr(folder.size()) : path, false);
}

Value addGlobalTo(Call& c) {
  const std::string name = c.text(0);
  checkIdentifier(name);
  const TypeRef type = c.type(1);
  const std::string value = c.has(2) ? c.code(2) : "";
  const std::string declaration = type->declare(name) + (value.empty() ? "" : " = " + value) + ";";
  if (auto* detached = held<Detached>(c.self)) {
    detached->tail.insert(0, declaration + "\n");
    Detached variable = detachedCode(declaration, name);
    variable.type = type;
    return {pointOf("vardecl", std::move(variable))};
  }
  return {declaredPoint(addSharedGlobal(c.program, c.file(), name, *type, value, c.flag(3, false)), "vardecl",
                        name)};
}

Value addFunctionTo(Call& c) {
  std::string code = statementsFrom(c, 0);
  const std::string name = isIdentifier(code) ? code : "";
  if (!name.empty()) code = fmt::format("void {}(void) {{\n}}", name);
  const Value text{code};
  if (held<Detached>(c.self)) return insertInside({c.program, c.self, {&text, 1}, c.member}, Side::After, 0);
  return {declaredPoint(insertAtEnd(c.program, c.node(), code), "function", name)};
}

std::string writeInto(Call& c) {
  std::string path = c.text(0) + '/' + baseNameOf(shownPathOf(c));
  for (const SourceFile* file : c.program.files())
    if (std::error_code unknown; std::filesystem::equivalent(path, file->path(), unknown))
      throw Refusal(fmt::format("can't write '{}': it is one of the sources", path), {},
                    "name another folder");
  writeFile(path, codeOf(c.program, c.self));
  return path;
}

void addProgram(Table& table) {
  table.add(
      "program",
      {
          attribute("files", "FileJp[]",
                    "The sources, each followed by the project's headers that it is the first to include.",
                    [](Call& c) { return c.program.files(); })
              .selectable("file", "file"),
          attribute("name", "string", "The name of the first source, without its extension.",
                    [](Call& c) {
                      const std::string name = baseNameOf(firstFileOf(c).name());
                      return name.substr(0, name.rfind('.'));
                    }),
          attribute("isCxx", "boolean", "Whether any source is C++.",
                    [](Call& c) {
                      return std::ranges::any_of(c.program.files(), [](SourceFile* file) {
                        return file->command().language == Language::Cpp;
                      });
                    }),
          attribute("standard", "string", "That of the first source, such as `c17`, `c++20` or `java17`.",
                    standardOf),
          attribute("stdFlag", "string", "The same as a flag.",
                    [](Call& c) { return "-std=" + standardOf(c); }),
          attribute("userFlags", "string[]", "The flags of the first source.",
                    [](Call& c) { return firstFileOf(c).command().flags; }),
          attribute("baseFolder", "string", "The folder of the first source.",
                    [](Call& c) { return folderOf(firstFileOf(c).path()); }),
          attribute("main", "FunctionJp | undefined", "The definition of `main`.", mainOf),
          action("addFile", "FileJp",
                 "Adds a source or header. A relative path starts at the first source's folder.",
                 {{"file", "FileJp | string"}, {"code", "string", true}}, addFileTo),
          action("addExtraLib", "void", "Links the woven program with a library.", {{"name", "string"}},
                 [](Call& c) {
                   c.program.requireLinkFlag(c.text(0).starts_with('-') ? c.text(0) : "-l" + c.text(0));
                 }),
          action("addExtraInclude", "void", "Adds a folder of headers.", {{"folder", "string"}},
                 [](Call& c) { c.program.requireCompileFlag("-I" + c.text(0)); }),
          action("addFlags", "void", "Builds the woven program with these flags, after the user's own.",
                 {{"...flags", "(string | string[])[]"}}, nullptr),
          action("rebuild", "boolean",
                 "Parses what was edited now, and throws if it doesn't compile. It is never needed.", {},
                 [](Call& c) {
                   for (std::size_t i = 0; i < c.program.files().size(); ++i)
                     c.program.freshTree(*c.program.files()[i]);
                   return true;
                 }),
      });
}

void addFileAttributes(Table& table) {
  table.add("file",
            {
                attribute("name", "string", "Without the folder.",
                          [](Call& c) { return baseNameOf(shownPathOf(c)); }),
                attribute("path", "string", "Its absolute folder.",
                          [](Call& c) {
                            return folderOf(held<Detached>(c.self) ? shownPathOf(c) : c.file().path());
                          }),
                attribute("relativeFilepath", "string", "As the user or the compiler names it.",
                          [](Call& c) { return shownPathOf(c); }),
                attribute("relativeFolderpath", "string", "The folder of that.",
                          [](Call& c) { return folderOf(shownPathOf(c)); }),
                attribute("isHeader", "boolean", "Whether it is included, and not compiled by itself.",
                          [](Call& c) {
                            return held<Detached>(c.self)
                                       ? shownPathOf(c).substr(shownPathOf(c).rfind('.') + 1).starts_with('h')
                                       : c.file().isHeader();
                          }),
                attribute("isCxx", "boolean", "Whether it is read as C++.",
                          [](Call& c) { return c.file().command().language == Language::Cpp; }),
                attribute("hasMain", "boolean", "Whether it defines `main`.",
                          [](Call& c) {
                            refreshMentions(c.program, "main");
                            return mainIn(c.program, c.file()) != nullptr;
                          }),
                attribute("includes", "Include[]", "Its #include lines.",
                          [](Call& c) { return descendantsOf(c.program, c.self, {"include"}); }),
            });
}

void addFileActions(Table& table) {
  const Parameter code{"code", "string | Joinpoint"};
  table.add(
      "file",
      {
          action("addInclude", "void",
                 "Includes a header after those that open the file, unless it is among them.",
                 {{"name", "string"}, {"isAngled", "boolean", true}},
                 [](Call& c) { includeIn(c, c.text(0), c.flag(1)); })
              .alias("addCInclude"),
          action("addIncludeJp", "void", "Includes the header that a join point lies in.",
                 {{"point", "Joinpoint"}}, includeFileOf),
          action("addGlobal", "Vardecl",
                 "Declares a variable as early as it can. Added to several files, it is one variable: one "
                 "source defines it. The linker merges weak ones, which is the default under `weft cc`.",
                 {{"name", "string"},
                  {"type", "Type | string"},
                  {"value", "string | Expression", true},
                  {"isWeak", "boolean", true}},
                 addGlobalTo),
          action("addFunction", "FunctionJp",
                 "Adds a function at the end: the one given, or an empty one of that name.",
                 {{"nameOrCode", "string | FunctionJp"}}, addFunctionTo),
          action("insertBegin", "Joinpoint", "Inserts code first, but inside an include guard.", {code},
                 [](Call& c) { return insertInside(c, Side::Before, 0); }),
          action("insertEnd", "Joinpoint", "Inserts code last, but inside an include guard.", {code},
                 [](Call& c) { return insertInside(c, Side::After, 0); }),
          action("rebuild", "FileJp", "Parses it now, and throws if it doesn't compile.", {},
                 [](Call& c) {
                   c.program.freshTree(c.file());
                   return c.self;
                 }),
          query("write", "string", "Writes its text to a folder, and returns the path.",
                {{"folder", "string"}}, writeInto),
      });
}

}  // namespace

void addFiles(Table& table) {
  addProgram(table);
  addSearches(
      table, "file",
      {"function", "method", "constructor", "destructor", "record", "struct", "class", "namespace",
       "enumDecl", "typedefDecl", "vardecl", "decl", "pragma", "marker", "tag", "omp", "comment", "include"});
  addStatementSearches(table, "file");
  addSearches(
      table, "file",
      {"call", "memberCall", "constructExpr", "varref", "memberAccess", "arrayAccess", "expression", "op",
       "binaryOp", "unaryOp", "ternaryOp", "cast", "literal", "newExpr", "deleteExpr", "lambda"});
  addFileAttributes(table);
  addFileActions(table);
}

}  // namespace weft::model
