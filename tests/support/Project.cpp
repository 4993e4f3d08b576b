#include "support/Project.h"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "base/Files.h"
#include "frontend/clang/ClangFrontend.h"

namespace weft::test {

Project::Project()
    : folder_(std::filesystem::canonical(std::filesystem::temp_directory_path()) / "weft-test-XXXXXX") {
  if (!mkdtemp(folder_.data())) throw std::runtime_error("can't make " + folder_);
}

Project::~Project() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Project::write(const std::string& name, std::string_view text) const {
  std::string path = folder_ + "/" + name;
  writeFile(path, text);
  return path;
}

CompileCommand Project::command(const std::string& name, std::vector<std::string> flags) const {
  return {.file = name,
          .directory = folder_,
          .flags = std::move(flags),
          .language = name.ends_with(".c") ? Language::C : Language::Cpp};
}

Program& Project::load(const std::string& name, std::string_view text, std::vector<std::string> flags) {
  write(name, text);
  program_ = std::make_unique<Program>(std::vector{command(name, std::move(flags))}, makeClangFrontend());
  return *program_;
}

const Tree& Project::tree() const { return program_->tree(*program_->files().front()); }

std::string Project::woven() const {
  program_->finish();
  return program_->files().front()->text().str();
}

const Node& find(const Tree& tree, Kind kind, std::string_view start, unsigned skipped) {
  for (const Node& node : tree.nodes)
    if (node.kind == kind && tree.textOf(node.range).starts_with(start) && skipped-- == 0) return node;
  throw std::runtime_error("no such node starts with '" + std::string(start) + "'");
}

}  // namespace weft::test
