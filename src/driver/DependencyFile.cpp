#include "driver/DependencyFile.h"

#include <algorithm>
#include <set>

#include "base/Files.h"
#include "driver/Paths.h"

namespace weft {
namespace {

std::vector<std::string> dependencyFilesOf(const CompilerArguments& arguments) {
  for (const char* flag : {"-Wp,-MD,", "-Wp,-MMD,"})
    for (const std::string& list : arguments.valuesOf(flag)) return {list.substr(0, list.find(','))};
  if (!arguments.has("-MD") && !arguments.has("-MMD")) return {};
  if (const auto named = arguments.valuesOf("-MF"); !named.empty()) return {named.back()};
  if (const auto named = arguments.valuesOf("-o"); !named.empty())
    return {named.back().substr(0, named.back().size() - extensionOf(named.back()).size()) + ".d"};
  std::vector<std::string> files;
  for (const std::string& source : arguments.wordsOf({ArgumentRole::Source})) {
    files.push_back(stemOf(source) + ".d");
    if (!arguments.has("-c") && !arguments.has("-S")) files.push_back("a-" + stemOf(source) + ".d");
  }
  return files;
}

std::string escapedForMake(const std::string& path) {
  std::string escaped;
  for (char byte : path) {
    if (byte == ' ' || byte == '\t' || byte == '#') escaped += '\\';
    if (byte == '$') escaped += '$';
    escaped += byte;
  }
  return escaped;
}

struct MakeWord {
  std::string written;
  std::string path;
};

/// The words of the first rule, which is then taken off `rules`.
std::vector<MakeWord> takeFirstRule(std::string_view& rules) {
  std::vector<MakeWord> words(1);
  while (!rules.empty() && !rules.starts_with('\n')) {
    const bool isPair = rules.starts_with("\\\n") || rules.starts_with("\\ ") || rules.starts_with("\\\t") ||
                        rules.starts_with("\\#") || rules.starts_with("$$");
    const std::string_view piece = rules.substr(0, isPair ? 2 : 1);
    rules.remove_prefix(piece.size());
    if (piece == " " || piece == "\\\n") {
      words.emplace_back();
    } else {
      words.back().written += piece;
      words.back().path += piece.back();
    }
  }
  std::erase_if(words, [](const MakeWord& word) { return word.path.empty(); });
  return words;
}

std::string amendedRules(std::string_view rules, const Weaving& weaving, bool wantsEmptyRules) {
  std::set<std::string> added;
  for (const SourceFile* file : weaving.program().files())
    if (file->isNew()) added.insert(file->path());

  std::string text;
  bool inPrerequisites = false;
  for (const MakeWord& word : takeFirstRule(rules)) {
    if (inPrerequisites && !added.empty() && added.contains(realPath(word.path))) continue;
    text.append(inPrerequisites ? " \\\n " : text.empty() ? "" : " ").append(word.written);
    inPrerequisites = inPrerequisites || word.written.ends_with(':');
  }
  for (const std::string& file : weaving.strategyFiles()) text.append(" \\\n ").append(escapedForMake(file));
  text += rules.empty() ? "\n" : rules;
  if (wantsEmptyRules)
    for (const std::string& file : weaving.strategyFiles()) text.append(escapedForMake(file)).append(":\n");
  return text;
}

}  // namespace

void addStrategyToDependencyFiles(const CompilerArguments& arguments, const Weaving& weaving) {
  for (const std::string& path : dependencyFilesOf(arguments))
    if (modificationTime(path)) writeFile(path, amendedRules(readFile(path), weaving, arguments.has("-MP")));
}

}  // namespace weft
