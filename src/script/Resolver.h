#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::script {

/// Finds the file that an import names. Throws Error, with no location, if there is none.
class Resolver {
public:
  /// `folders` are searched in order, after the importing file's own and before the library.
  explicit Resolver(std::vector<std::string> folders);

  /// `a.b.C` gives one file, and `a.b.*` those of a folder.
  std::vector<std::string> findDotted(const std::string& name, const std::string& importer) const;
  std::string findModule(const std::string& specifier, const std::string& importer) const;

  /// The dotted names of the library's modules.
  std::vector<std::string> libraryNames() const;
  std::string libraryFile(const std::string& relative) const { return library_ + '/' + relative; }
  bool isInLibrary(std::string_view path) const {
    return path.starts_with(library_) && path.substr(library_.size()).starts_with('/');
  }

private:
  std::vector<std::string> searchPath(const std::string& importer) const;
  std::string adviceFor(const std::string& dottedName, const std::string& importer) const;

  std::vector<std::string> folders_;
  std::string library_;
};

}  // namespace weft::script
