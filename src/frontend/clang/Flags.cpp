#include "frontend/clang/Flags.h"

#include <clang/Basic/LangStandard.h>
#include <clang/Driver/Options.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <map>
#include <mutex>

#include "base/Diagnostic.h"
#include "base/Process.h"
#include "tree/KernelSource.h"

namespace weft {
namespace {

namespace options = clang::driver::options;

bool isAnyOf(const llvm::opt::Option& option, std::initializer_list<options::ID> ids) {
  return llvm::any_of(ids, [&](options::ID id) { return option.matches(id); });
}

/// Flags of otherwise meaningful groups that read or write files, print, or change only the object code.
bool hasOnlySideEffects(llvm::StringRef spelling) {
  for (const char* prefix : {"-fprofile",
                             "-fcoverage",
                             "-ftest-coverage",
                             "-fauto-profile",
                             "-ftime-",
                             "-fplugin",
                             "-fpass-plugin",
                             "-fsave-optimization",
                             "-foptimization-record",
                             "-fdiagnostics",
                             "-flto",
                             "-fstack-usage",
                             "-fpch-",
                             "-fproc-stat",
                             "-ferror-limit",
                             "-fcrash-",
                             "-finput-charset",
                             "-fexec-charset",
                             "-mtune",
                             "-mllvm"})
    if (spelling.starts_with(prefix)) return true;
  return false;
}

/// GCC ignores a C standard for a C++ file and the other way round, so one command can compile both.
bool isForOtherLanguage(llvm::StringRef name, Language language) {
  const clang::LangStandard* standard = clang::LangStandard::getLangStandardForName(name);
  return standard && standard->isCPlusPlus() != (language == Language::Cpp);
}

bool isMeaningful(const llvm::opt::Arg& flag, Language language, bool isKernel) {
  using namespace options;
  const llvm::opt::Option& option = flag.getOption();
  if (isKernel) return isAnyOf(option, {OPT_D, OPT_U, OPT_I, OPT_cl_std_EQ});
  if (option.hasFlag(Unsupported) || option.hasFlag(Ignored) || option.hasFlag(LinkerInput)) return false;
  if (hasOnlySideEffects(flag.getSpelling())) return false;
  if (option.matches(OPT_std_EQ)) return !isForOtherLanguage(flag.getValue(), language);
  if (isAnyOf(option, {OPT_M_Group, OPT_d_Group, OPT_H, OPT_C, OPT_CC, OPT_P, OPT_include_pch, OPT_I_}))
    return false;
  return isAnyOf(option, {OPT_Preprocessor_Group, OPT_f_Group, OPT_f_clang_Group, OPT_m_Group, OPT_O_Group,
                          OPT_ansi, OPT_pthread, OPT_undef, OPT_trigraphs, OPT_nostdinc, OPT_nostdincxx,
                          OPT_nostdlibinc, OPT_nobuiltininc, OPT_stdlib_EQ, OPT_target, OPT__sysroot_EQ,
                          OPT_gcc_toolchain, OPT_gcc_install_dir_EQ});
}

void keepMeaningful(llvm::ArrayRef<const char*> words, const CompileCommand& command,
                    std::vector<std::string>& kept) {
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList flags = clang::driver::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, llvm::opt::Visibility(options::ClangOption));
  std::vector<const char*> forPreprocessor;
  for (const llvm::opt::Arg* flag : flags) {
    if (isAnyOf(flag->getOption(), {options::OPT_Wp_COMMA, options::OPT_Xpreprocessor})) {
      llvm::append_range(forPreprocessor, flag->getValues());
    } else if (isMeaningful(*flag, command.language, isKernelSource(command.file))) {
      llvm::opt::ArgStringList rendered;
      flag->render(flags, rendered);
      llvm::append_range(kept, rendered);
    }
  }
  if (!forPreprocessor.empty()) keepMeaningful(forPreprocessor, command, kept);
}

/// The folders and macros that an MPI compiler wrapper adds. Open MPI's and MPICH's both show their command.
std::vector<std::string> askWrapper(const CompileCommand& command) try {
  Process process{.arguments = command.compiler,
                  .directory = command.directory,
                  .input = "",
                  .output = Process::Output::Captured};
  process.arguments.emplace_back("-show");
  std::vector<std::string> flags;
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(runProcess(process).output, saver, words);
  for (const std::string word : words) {
    // As system headers, they are not woven.
    if (word.starts_with("-I") && word.size() > 2) flags.push_back("-isystem" + word.substr(2));
    if (word.starts_with("-D") || word == "-pthread") flags.push_back(word);
  }
  return flags;
} catch (const Error&) {
  return {};  // A build will report that it is missing.
}

std::vector<std::string> flagsOfWrapper(const CompileCommand& command) {
  if (llvm::none_of(command.compiler, [](const std::string& word) {
        return llvm::sys::path::filename(word).starts_with("mpi");
      }))
    return {};
  static std::mutex asking;
  static std::map<std::vector<std::string>, std::vector<std::string>> known;
  const std::lock_guard lock(asking);
  const auto [entry, isNew] = known.try_emplace(command.compiler);
  if (isNew) entry->second = askWrapper(command);
  return entry->second;
}

}  // namespace

std::vector<std::string> meaningfulFlags(const CompileCommand& command) {
  llvm::SmallVector<const char*> words;
  for (const std::string& flag : command.flags) words.push_back(flag.c_str());
  llvm::BumpPtrAllocator storage;
  llvm::cl::ExpansionContext responseFiles(storage, llvm::cl::TokenizeGNUCommandLine);
  // A response file that can't be read is the compiler's to report.
  llvm::consumeError(responseFiles.setCurrentDir(command.directory).expandResponseFiles(words));
  std::vector<std::string> kept;
  keepMeaningful(words, command, kept);
  llvm::append_range(kept, flagsOfWrapper(command));
  return kept;
}

}  // namespace weft
