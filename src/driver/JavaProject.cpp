#include "driver/JavaProject.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "base/Diagnostic.h"
#include "driver/Paths.h"
#include "frontend/java/Jvm.h"

namespace weft {
namespace {

/// Each with the one spelling that weft passes on.
const std::map<std::string_view, std::string_view> javaFlagsWithValue = {
    {"-cp", "-cp"},
    {"-classpath", "-cp"},
    {"--class-path", "-cp"},
    {"-sourcepath", "-sourcepath"},
    {"--source-path", "-sourcepath"},
    {"-source", "-source"},
    {"--source", "-source"},
    {"-target", "-target"},
    {"--target", "-target"},
    {"--release", "--release"},
    {"-encoding", "-encoding"},
    {"--main-class", "--main-class"},
    {"--module-path", "--module-path"},
    {"--module-version", "--module-version"},
    {"--add-modules", "--add-modules"},
    {"--add-exports", "--add-exports"},
    {"--add-reads", "--add-reads"},
    {"--patch-module", "--patch-module"},
    {"--system", "--system"},
    {"-bootclasspath", "-bootclasspath"},
    {"-processor", "-processor"},
    {"-processorpath", "-processorpath"},
    {"--processor-path", "-processorpath"},
    {"--processor-module-path", "--processor-module-path"},
    {"-Xmaxerrs", "-Xmaxerrs"},
    {"-Xmaxwarns", "-Xmaxwarns"}};

/// Those that mean something else to a C compiler, or to weft, and so come only through `weft cc`.
bool isShortJavacFlag(std::string_view flag) {
  return flag == "-d" || flag == "-s" || flag == "-h" || flag == "-p";
}

std::vector<std::string> filesBelow(const std::string& folder, std::string_view extension) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::skip_permission_denied))
    if (entry.path().extension() == extension && entry.is_regular_file())
      files.push_back(entry.path().lexically_normal());
  std::ranges::sort(files);
  return files;
}

/// The entries of a search path that exist, with `dir/*` as the jars in `dir`.
std::vector<std::string> entriesOfPath(const std::string& path) {
  std::vector<std::string> entries;
  for (const llvm::StringRef given : llvm::split(path, ':')) {
    const std::filesystem::path entry = given.empty() ? "." : given.str();
    const std::filesystem::path place = realPath(entry.filename() == "*" ? entry.parent_path() / "." : entry);
    if (!exists(place)) continue;
    std::set<std::string> jars;
    if (entry.filename() != "*" || !is_directory(place))
      jars.insert(place);
    else
      for (const auto& each : std::filesystem::directory_iterator(place))
        if (each.path().extension() == ".jar" || each.path().extension() == ".JAR") jars.insert(each.path());
    entries.insert(entries.end(), jars.begin(), jars.end());
  }
  return entries;
}

class JavaProjectReader {
public:
  explicit JavaProjectReader(const std::vector<std::string>& words) {
    if (const char* inherited = std::getenv("CLASSPATH"); inherited && *inherited) classPath_ = inherited;
    for (std::size_t at = 0; at < words.size(); ++at) {
      const std::string& word = words[at];
      const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
      const std::string name = word.substr(0, equals);
      if (!word.starts_with('-')) {
        addInput(word);
      } else if (!javaFlagTakesValue(name) && !isShortJavacFlag(name)) {
        // Warnings would be about the woven text.
        if (word != "-Werror" && !word.starts_with("-Xlint") && !word.starts_with("-J"))
          flags_.push_back(word);
      } else if (equals == std::string::npos && at + 1 == words.size()) {
        throw UsageError(fmt::format("{} lacks its value", word));
      } else {
        addFlag(isShortJavacFlag(name) ? name : std::string(javaFlagsWithValue.at(name)),
                equals == std::string::npos ? words[++at] : word.substr(equals + 1));
      }
    }
  }

  Project finish() {
    std::vector<std::string> classPath = classPath_ ? entriesOfPath(*classPath_) : std::vector<std::string>();
    std::vector<std::string> folders = entriesOfPath(sourcePath_.value_or(classPath_.value_or(".")));
    if (!sourcePath_)
      std::erase_if(folders, [](const auto& entry) { return !std::filesystem::is_directory(entry); });
    append(project_.java.libraries, classPath);
    if (const std::string runtime = java::runtimeJarPath(); !runtime.empty()) classPath.push_back(runtime);
    // To javac an empty path is the current folder.
    const auto joined = [](const auto& entries) {
      return entries.empty() ? "/dev/null/none" : llvm::join(entries, ":");
    };
    append(flags_, {"-cp", joined(classPath), "-sourcepath", joined(folders)});
    for (BuildUnit& unit : project_.units) unit.command.flags = flags_;
    return std::move(project_);
  }

private:
  void addFlag(const std::string& name, const std::string& value) {
    if (name == "-cp") {
      classPath_ = value;
    } else if (name == "-sourcepath") {
      sourcePath_ = value;
    } else if (name == "--main-class") {
      project_.java.mainClass = value;
    } else if (name == "-d") {
      project_.java.classFolder = value;
    } else {
      append(flags_, {name, value});
    }
    if (name != "--module-path" && name != "-p") return;
    // A jar that is run by itself finds its modules on the class path.
    for (const std::string& entry : entriesOfPath(value)) {
      const std::vector<std::string> jars = entriesOfPath(entry + "/*");
      append(project_.java.libraries, jars.empty() ? std::vector{entry} : jars);
    }
  }

  void addInput(const std::string& word) {
    if (std::filesystem::is_directory(word)) {
      const std::vector<std::string> files = filesBelow(word, ".java");
      if (files.empty()) throw Error(fmt::format("there is no Java source in the folder '{}'", word));
      for (const std::string& file : files) addSource(file);
      return;
    }
    requireFile(word);
    if (extensionOf(word) == ".java") return addSource(word);
    if (isStrategyFile(word)) return project_.setStrategy(word);
    if (extensionOf(word) == ".jar")
      throw UsageError(fmt::format("'{}' is no source", word), "name libraries with -cp");
    if (CompilerArguments({word}).all().front().role == ArgumentRole::LinkInput)
      throw UsageError(fmt::format("'{}' is neither a Java source nor a strategy", word));
    throw UsageError(fmt::format("can't weave Java sources together with '{}'", word),
                     "run weft once for the Java sources, and once for those in C or C++");
  }

  void addSource(const std::string& file) {
    if (!paths_.insert(realPath(file)).second) return;
    project_.units.push_back(
        {.command = {
             .file = file, .directory = realPath("."), .language = Language::Java, .compiler = {"javac"}}});
  }

  Project project_;
  std::set<std::string> paths_;
  std::vector<std::string> flags_;
  std::optional<std::string> classPath_;
  std::optional<std::string> sourcePath_;
};

}  // namespace

bool javaFlagTakesValue(std::string_view flag) { return javaFlagsWithValue.contains(flag); }

bool isLongJavaFlag(std::string_view flag) {
  return flag == "--enable-preview" || javaFlagTakesValue(flag.substr(0, flag.find('=')));
}

bool namesJavaSources(const std::vector<std::string>& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (word.starts_with('-'))
      at += takesSeparateValue(word) ? 1 : 0;
    else if (std::filesystem::is_directory(word) ? !filesBelow(word, ".java").empty()
                                                 : word.ends_with(".java"))
      return true;
  }
  return false;
}

Project loadJavaProject(const std::vector<std::string>& words) { return JavaProjectReader(words).finish(); }

}  // namespace weft
