#pragma once

#include "program/Program.h"
#include "transform/code/Code.h"

/// Adds to Java files and classes, and tells what the tree has no node for. All handles survive.
namespace weft::java {

/// The package of the classes that weft adds for its own ends. It is named after the first source, so that
/// libraries that are woven apart can share a class path.
std::string supportPackageOf(Program& program);

bool isJavaProgram(const Program& program);
/// Whether the declaration has the modifier, written or implied.
bool hasModifier(const Node& declaration, std::string_view modifier);
/// Whether the method overrides another or, in the program, is overridden.
bool takesPartInOverriding(Program& program, const Node& method);
/// The index of the first token that is no annotation, modifier or list of type parameters.
std::size_t skipModifiers(const std::vector<CodeToken>& tokens);
/// The index of the token after the annotation that starts at `at`.
std::size_t skipAnnotation(const std::vector<CodeToken>& tokens, std::size_t at);
/// Where the line after the file's package and imports starts.
Offset endOfImports(const Tree& tree);

/// `name` is such as `java.util.List` or `static java.lang.Math.*`. Does nothing if the file has it.
void addImport(Program& program, SourceFile& file, const std::string& name);
/// A file for the class of that qualified name, in the first source's tree, that holds only its package.
SourceFile& addFileForClass(Program& program, const std::string& qualifiedName);
/// The same for a class of that package, with its `code`, which selects don't see. Only the first call
/// adds it.
SourceFile& supportClass(Program& program, const std::string& name, const std::string& code);
/// One static field for the whole program, which `file` imports.
Handle addGlobal(Program& program, SourceFile& file, const std::string& name, const Type& type,
                 const std::string& value);
/// Has a class implement `interface`, or an interface extend it.
void addInterface(Program& program, const Handle& record, const std::string& interface);

}  // namespace weft::java
