#include "driver/CompilerArguments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <utility>

#include <algorithm>

#include "base/Diagnostic.h"
#include "driver/JavaProject.h"
#include "driver/Paths.h"

namespace weft {
namespace {

/// Whether `word` is in the list of names, where a name that ends in `*` stands for all that start with it.
bool isListed(std::string_view word, llvm::StringRef names) {
  for (llvm::StringRef name : llvm::split(names, " "))
    if (name.consume_back("*") ? word.starts_with(name) : llvm::StringRef(word) == name) return true;
  return false;
}

constexpr std::string_view flagsWithValue =
    "-o -x -D -U -I -L -l -A -B -F -T -u -e -z -MF -MT -MQ -MJ -include -imacros -include-pch -iquote "
    "-isystem "
    "-isystem-after -cxx-isystem -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib "
    "-imultiarch -ivfsoverlay -Xpreprocessor -Xassembler -Xlinker -Xclang -Xanalyzer -Xopenmp-target -mllvm "
    "-target -arch -rpath -specs -wrapper -aux-info -dumpbase -dumpbase-ext -dumpdir -resource-dir "
    "-serialize-diagnostics --serialize-diagnostics --param --sysroot --specs --std --include --config "
    "--output";
constexpr std::string_view longFlags =
    "--coverage --param* --sysroot* --specs* --std* --include* --imacros* --config* --target=* --gcc-* "
    "--ld-path=* --rtlib=* --unwindlib=* --static* --shared --pipe --pie --no-* --pedantic* --ansi "
    "--save-temps* --debug --optimize* --verbose --define-macro=* --undefine-macro=* --entry=* --offload* "
    "--system-header-prefix=* --serialize-diagnostics --driver-mode=* --all-warnings --extra-warnings "
    "--start-no-unused-arguments --end-no-unused-arguments";
constexpr std::string_view stageFlags = "-c -S -E -M -MM -fsyntax-only -### --precompile --analyze";
constexpr std::string_view dependencyFlags = "-MD -MMD -MP -MG -MF* -MT* -MQ* -MJ* -Wp,-M*";
constexpr std::string_view compileOnlyFlags =
    "-D* -U* -I* -i* --include* -std=* --std --std=* -ansi -undef -nostdinc* -Wp,* -Xpreprocessor -Xclang -H";
constexpr std::string_view linkOnlyFlags =
    "-l* -L* -Wl,* -Xlinker -T* -u* -e -z* -s -r -shared* --shared -static* --static* -rdynamic -pie -no-pie "
    "-nostdlib* -nostartfiles -nodefaultlibs -nolibc -fuse-ld=* --ld-path=* -rpath -rtlib=* --rtlib=* "
    "--unwindlib=*";

ArgumentRole roleOfFlag(const std::string& flag) {
  if (isListed(flag, stageFlags)) return ArgumentRole::Stage;
  if (isListed(flag, "-o* --output --output=*")) return ArgumentRole::Output;
  if (isListed(flag, dependencyFlags)) return ArgumentRole::DependencyFlag;
  if (isListed(flag, compileOnlyFlags)) return ArgumentRole::CompileFlag;
  return isListed(flag, linkOnlyFlags) ? ArgumentRole::LinkFlag : ArgumentRole::Flag;
}

CompilerArgument inputArgument(const std::string& file, const std::string& forced, bool isCppCompiler) {
  const std::string extension = extensionOf(file);
  const bool isC = forced.empty() ? extension == ".c" : forced == "c";
  const bool isCpp = forced.empty() ? isListed(extension, ".cc .cp .cxx .cpp .CPP .c++ .C") : forced == "c++";
  const bool isOther = !forced.empty() || isListed(extension,
                                                   ".s .S .sx .i .ii .h .hh .hpp .hxx .H .m .mm .cu "
                                                   ".f .F .f90 .F90");
  const bool isStream = file == "-" || file == "/dev/null" || file == "/dev/stdin";
  return {.role = (isC || isCpp) && !isStream ? ArgumentRole::Source
                  : isOther                   ? ArgumentRole::OtherSource
                                              : ArgumentRole::LinkInput,
          .words = {file},
          .forcedLanguage = forced,
          .language = isCpp || (forced.empty() && isCppCompiler) ? Language::Cpp : Language::C};
}

/// How many words name the compiler and the launchers before it.
size_t compilerWordCount(const std::vector<std::string>& words) {
  const auto isArgument = [](const std::string& word) {
    return isListed(word, "-* @*") || inputArgument(word, "", false).role != ArgumentRole::LinkInput ||
           isListed(extensionOf(word), ".o .obj .os .lo .bc .a .so") ||
           word.find(".so.") != std::string::npos;
  };
  return words.empty() ? 0 : std::find_if(words.begin() + 1, words.end(), isArgument) - words.begin();
}

}  // namespace

std::optional<std::string> CompilerArgument::valueOf(std::string_view flag) const {
  if (!word().starts_with(flag)) return std::nullopt;
  if (words.size() == 1) return word().substr(flag.size());
  return word() == flag ? std::optional(words[1]) : std::nullopt;
}

CompilerArguments::CompilerArguments(const std::vector<std::string>& words, bool isCppCompiler) {
  std::string forcedLanguage;
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (word.size() < 2 || !word.starts_with('-')) {
      arguments_.push_back(inputArgument(word, forcedLanguage, isCppCompiler));
      continue;
    }
    CompilerArgument argument{.role = roleOfFlag(word), .words = {word}};
    if (takesSeparateValue(word) && at + 1 < words.size()) argument.words.push_back(words[++at]);
    if (const auto language = argument.valueOf("-x"))
      forcedLanguage = *language == "none" ? "" : *language;
    else
      arguments_.push_back(std::move(argument));
  }
}

std::vector<std::string> CompilerArguments::wordsOf(std::initializer_list<ArgumentRole> roles) const {
  std::vector<std::string> words;
  for (const CompilerArgument& argument : arguments_)
    if (std::ranges::count(roles, argument.role)) append(words, argument.words);
  return words;
}

bool CompilerArguments::has(std::string_view flag) const {
  return std::ranges::count(arguments_, flag, &CompilerArgument::word) > 0;
}

std::vector<std::string> CompilerArguments::valuesOf(std::string_view flag) const {
  std::vector<std::string> values;
  for (const CompilerArgument& argument : arguments_)
    if (const auto value = argument.valueOf(flag)) values.push_back(*value);
  return values;
}

std::vector<std::string> CompilerArguments::compileFlags(std::optional<Language> language) const {
  std::vector<std::string> flags;
  for (const CompilerArgument& argument : arguments_) {
    if (argument.role != ArgumentRole::Flag && argument.role != ArgumentRole::CompileFlag) continue;
    const bool isStandard = isListed(argument.word(), "-std=* --std --std=*");
    const bool isForCpp = argument.words.back().find("++") != std::string::npos;
    if (isStandard && language != (isForCpp ? Language::Cpp : Language::C)) continue;
    if (argument.word().starts_with("-stdlib=") && language != Language::Cpp) continue;
    append(flags, argument.words);
  }
  return flags;
}

CompilerCall::CompilerCall(const std::vector<std::string>& words, const std::string& directory)
    : compiler(words.begin(), words.begin() + compilerWordCount(words)),
      arguments(expandResponseFiles({words.begin() + compiler.size(), words.end()}, directory),
                !compiler.empty() &&
                    compiler.back().find("++", compiler.back().rfind('/') + 1) != std::string::npos) {}

bool takesSeparateValue(std::string_view flag) {
  return isListed(flag, flagsWithValue) || javaFlagTakesValue(flag);
}

bool isCompilerFlag(std::string_view flag) {
  return !flag.starts_with("--") || isListed(flag, longFlags) || isLongJavaFlag(flag);
}

std::vector<std::string> expandResponseFiles(const std::vector<std::string>& words,
                                             const std::string& directory) {
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error failure = context.setCurrentDir(directory).expandResponseFiles(pointers))
    throw Error("can't read a response file: " + llvm::toString(std::move(failure)));
  return {pointers.begin(), pointers.end()};
}

std::vector<std::string> splitCommand(std::string_view command) {
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (size_t at = 0; at < command.size(); ++at) {
    const char byte = command[at];
    if (!quote && llvm::isSpace(byte)) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    const bool escapes = byte == '\\' && at + 1 < command.size() && quote != '\'' &&
                         (!quote || llvm::StringRef("\"\\$`").contains(command[at + 1]));
    if (escapes)
      words.back() += command[++at];
    else if (quote ? byte == quote : byte == '"' || byte == '\'')
      quote = quote ? '\0' : byte;
    else
      words.back() += byte;
  }
  return words;
}

}  // namespace weft
