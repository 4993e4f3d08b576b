#include "script/Resolver.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/Diagnostic.h"
#include "base/Installation.h"
#include "base/Spelling.h"

namespace weft::script {
namespace {

using Path = std::filesystem::path;

constexpr std::string_view strategyExtensions[] = {".lara", ".js", ".mjs"};
/// The npm packages of Clava, today and before 3.5, whose `api` folders the library stands for.
constexpr std::string_view clavaPackages[] = {"@specs-feup/lara/api/", "@specs-feup/clava/api/",
                                              "lara-js/api/", "clava-js/api/"};
constexpr std::pair<std::string_view, std::string_view> movedModules[] = {
    {"weft:host", "core/Host.js"},
    {"Joinpoints.js", "clava/Joinpoints.js"},
    {"LaraJoinPoint.js", "weaver/LaraJoinPoint.js"}};

bool isStrategyFile(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::is_regular_file(path, unreadable);
}

std::string withSeparator(std::string name, char from, char to) {
  std::ranges::replace(name, from, to);
  return name;
}

std::vector<std::string> strategiesIn(const Path& folder) {
  std::vector<std::string> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, missing))
    if (std::ranges::count(strategyExtensions, entry.path().extension().string()) > 0 &&
        isStrategyFile(entry.path()))
      files.push_back(entry.path().lexically_normal());
  std::ranges::sort(files);
  return files;
}

std::string withKnownExtension(const Path& stem) {
  for (const std::string_view extension : strategyExtensions)
    if (const Path path = stem.string() + std::string(extension); isStrategyFile(path))
      return path.lexically_normal();
  return {};
}

}  // namespace

Resolver::Resolver(std::vector<std::string> folders)
    : folders_(std::move(folders)),
      library_(std::filesystem::weakly_canonical(installedPath("share/weft/library"))) {}

std::vector<std::string> Resolver::searchPath(const std::string& importer) const {
  if (isInLibrary(importer)) return {library_};
  std::vector<std::string> path = {Path(importer).parent_path()};
  path.insert(path.end(), folders_.begin(), folders_.end());
  path.push_back(library_);
  return path;
}

std::vector<std::string> Resolver::findDotted(const std::string& name, const std::string& importer) const {
  const Path relative = name == "Joinpoints" ? "clava/Joinpoints" : withSeparator(name, '.', '/');
  for (const std::string& folder : searchPath(importer)) {
    if (name.ends_with('*')) {
      if (auto files = strategiesIn(folder / relative.parent_path()); !files.empty()) return files;
    } else if (std::string file = withKnownExtension(folder / relative); !file.empty()) {
      return {std::move(file)};
    }
  }
  throw Error(fmt::format("can't find the import '{}'", name), adviceFor(name, importer));
}

std::string Resolver::findModule(const std::string& specifier, const std::string& importer) const {
  std::string relative = specifier;
  std::vector<std::string> folders = searchPath(importer);
  if (specifier.starts_with('.')) folders = {Path(importer).parent_path()};
  for (const std::string_view package : clavaPackages)
    if (specifier.starts_with(package)) relative = specifier.substr(package.size()), folders = {library_};
  for (const auto& [from, to] : movedModules)
    if (relative == from) relative = to, folders = {library_};
  for (const std::string& folder : folders) {
    const Path path = Path(folder) / relative;
    if (isStrategyFile(path)) return path.lexically_normal();
    if (std::string file = withKnownExtension(path); !file.empty()) return file;
  }

  std::vector<std::string> known;
  const std::string prefix = specifier.substr(0, specifier.rfind('/') + 1);
  for (const std::string& folder : folders)
    for (const std::string& file : strategiesIn((Path(folder) / relative).parent_path()))
      known.push_back(Path(file).filename());
  std::string help = didYouMean(specifier.substr(prefix.size()), known);
  if (help.empty() && !specifier.starts_with('.'))
    help =
        "weft has its own library (docs/library.md) and no packages of Node's; lara/Io.js reads and writes "
        "files";
  throw Error(fmt::format("can't find the module '{}'", specifier), help);
}

std::vector<std::string> Resolver::libraryNames() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(library_)) {
    Path relative = entry.path().lexically_relative(library_);
    if (relative.extension() == ".js" && *relative.begin() != "core")
      names.push_back(withSeparator(relative.replace_extension(), '/', '.'));
  }
  std::ranges::sort(names);
  return names;
}

std::string Resolver::adviceFor(const std::string& dottedName, const std::string& importer) const {
  const std::string package = dottedName.substr(0, dottedName.rfind('.') + 1);
  const std::string last = dottedName.substr(package.size());
  std::vector<std::string> known = libraryNames();
  for (const std::string& name : known)
    if (name.ends_with('.' + last)) return fmt::format("did you mean '{}'?", name);
  for (const std::string& folder : searchPath(importer))
    for (const std::string& file : strategiesIn(Path(folder) / withSeparator(package, '.', '/')))
      known.push_back(package + Path(file).stem().string());
  // A long package would make any name in it look near.
  std::erase_if(known, [&](const std::string& name) {
    return didYouMean(last, {name.substr(name.rfind('.') + 1)}).empty();
  });
  if (std::string near = didYouMean(dottedName, known); !near.empty()) return near;
  return fmt::format(
      "there is no {}.lara, .js or .mjs beside the strategy, in an include folder or in weft's library",
      withSeparator(dottedName, '.', '/'));
}

}  // namespace weft::script
