#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "program/Program.h"

namespace weft::test {

/// A temporary folder of sources. A name that ends in ".c" is C, any other C++.
///
///   test::Project project;
///   Program& program = project.load("a.c", "int f(void) { return 1 + 2; }");
///   const Node& sum = test::find(project.tree(), Kind::Binary, "1 + 2");
class Project {
public:
  Project();
  ~Project();
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  /// Returns its absolute path.
  std::string write(const std::string& name, std::string_view text) const;
  CompileCommand command(const std::string& name, std::vector<std::string> flags = {}) const;
  const std::string& folder() const { return folder_; }

  /// Writes the file and makes a program of it, in place of any earlier one.
  Program& load(const std::string& name, std::string_view text, std::vector<std::string> flags = {});
  Program& program() const { return *program_; }
  /// The latest tree of the source.
  const Tree& tree() const;
  /// Finishes the program, and returns the source's woven text.
  std::string woven() const;

private:
  std::string folder_;
  std::unique_ptr<Program> program_;
};

/// The first node of that kind, after `skipped` others, whose expanded text starts so. Throws if there is
/// none.
const Node& find(const Tree& tree, Kind kind, std::string_view start = {}, unsigned skipped = 0);

}  // namespace weft::test
