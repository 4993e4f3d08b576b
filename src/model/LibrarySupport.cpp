// The functions that weft's own library is built on.
#include <fmt/core.h>

#include "base/Encoding.h"
#include "model/Entry.h"
#include "model/Families.h"
#include "transform/java/Members.h"

namespace weft::model {
namespace {

void addSupportCode(Call& c) {
  const Tree& tree = c.program.tree(**held<SourceFile*>(c.point(0, "file")));
  const std::string guard = c.text(1);
  const std::string opening = "#ifndef " + guard;
  const std::string& text = tree.expanded->text;
  // The plan's tag catches a repeat until the next parse, and this one after it.
  if (tree.universe->macros.contains(guard) && text.find(opening) != std::string::npos) return;
  const Offset start = text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  const Snippet code =
      Snippet::hidden(fmt::format("{}\n#define {}\n{}\n#endif\n", opening, guard, c.text(2)));
  c.program.apply(tree, EditPlan().wrap({start, start}, code, "", guard));
}

}  // namespace

void addLibrarySupport(Table& table) {
  table.add("function", {action("setCompilerFlags", "void",
                                "Has this function compiled with more flags, or by another compiler.",
                                {{"flags", "string | string[]"}, {"compiler", "string", true}}, nullptr)});
  table.addFunctions({
      query("freshName", "string",
            "`wanted`, or that with a number, so that it is no name of the program nor was given before.",
            {{"wanted", "string"}}, [](Call& c) { return c.program.freshName(c.text(0)); }),
      action("addSupport", "void",
             "Puts code that selects don't see at the start of a file, once, inside `#ifndef guard`.",
             {{"file", "FileJp"}, {"guard", "string"}, {"code", "string"}}, addSupportCode),
      action("requireCompileFlag", "void", "Has the program compiled with a flag.", {{"flag", "string"}},
             [](Call& c) { c.program.requireCompileFlag(c.text(0)); }),
      action("addSupportClass", "string",
             "Adds a Java class that selects don't see, once, and returns its qualified name.",
             {{"name", "string"}, {"code", "string"}},
             [](Call& c) {
               java::supportClass(c.program, c.text(0), c.text(1));
               return fmt::format("{}.{}", java::supportPackageOf(c.program), c.text(0));
             }),
      action("saveProgram", "void", "Remembers the program as it is.", {}, [](Call& c) { c.program.save(); }),
      action("restoreProgram", "void", "Undoes everything since the last `saveProgram`.", {},
             [](Call& c) { c.program.restore(); }),
  });
}

}  // namespace weft::model
