#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/Diagnostic.h"
#include "lara/SourceMap.h"

/// LARA and ES modules to plain JavaScript. The text is rewritten in place, so every line keeps its number.
/// What aspects become calls the global `__weft`, which library/core/Language.js defines.
namespace weft::lara {

enum class Dialect { JavaScript, Lara };

/// By the file's extension, in either case; none if it is no strategy's.
std::optional<Dialect> dialectOf(std::string_view path);

/// How deep statements, expressions and patterns may lie in one another.
constexpr unsigned deepestNesting = 256;
constexpr size_t largestStrategy = size_t{16} << 20;

/// Stands for a whole module in `import * as name` and `export *`.
constexpr std::string_view wholeModule = "*";

struct ImportedName {
  std::string name;
  /// What the importing file calls it or, in `export ... from`, exports it as.
  std::string alias;
  Location location;
};

struct Import {
  enum class Form {
    /// `import a.b.C;`
    Dotted,
    /// `import ... from "path";`
    Module,
    /// `export ... from "path";`
    Reexport,
  };
  Form form = Form::Module;
  std::string specifier;
  Location location;
  std::vector<ImportedName> names;
};

struct Export {
  std::string name;
  std::string variable;
  /// Declared with `let` or `var`, so importers must see later assignments.
  bool isMutable = false;
};

struct Translation {
  /// Without its imports and exports, which the loader links. `import.meta` and `import()` use `__module`.
  std::string code;
  SourceMap map;
  std::vector<Import> imports;
  std::vector<Export> exports;
  std::vector<std::string> aspects;
  /// JavaScript with an `import`, an `export` or an `await` outside functions.
  bool isModule = false;
  bool awaits = false;
  /// Lines that hold more than white space and comments.
  unsigned lines = 0;
};

/// Throws Error at the first mistake. Rules beyond the grammar are left to the JavaScript engine.
Translation translate(const std::string& file, std::string_view source, Dialect dialect);

/// The bytes as a JavaScript string literal on one line.
std::string stringLiteral(std::string_view text);

}  // namespace weft::lara
