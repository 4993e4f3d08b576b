#include "frontend/clang/CompilerIdentity.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

#include <mutex>

#include "base/Diagnostic.h"
#include "base/Process.h"

namespace weft {
namespace {

constexpr llvm::StringRef versionMacros[] = {
    "__GNUC__",  "__GNUG__",        "__GNUC_MINOR__",  "__GNUC_PATCHLEVEL__",
    "__clang__", "__clang_major__", "__clang_minor__", "__clang_patchlevel__",
    "__llvm__",  "_OPENMP"};
/// Built into Clang, and into GCC from version 14.
constexpr llvm::StringRef laterTests[] = {"__has_feature", "__has_extension"};
constexpr llvm::StringRef clangOnlyMacros[] = {"__has_warning", "__clang_version__"};

CompilerIdentity askCompiler(const CompileCommand& command) {
  Process process{.arguments = command.compiler,
                  .directory = command.directory,
                  .input = "",
                  .output = Process::Output::Captured};
  process.arguments.insert(process.arguments.end(), {"-dM", "-E", "-fopenmp", "-x", "c", "/dev/null"});
  CompilerIdentity identity;
  try {
    const ProcessResult result = runProcess(process);
    for (llvm::StringRef line : llvm::split(result.output, '\n')) {
      if (!line.consume_front("#define ")) continue;
      const auto [name, value] = line.split(' ');
      if (!value.empty() && llvm::all_of(value, llvm::isDigit)) identity.macros.emplace(name, value);
    }
  } catch (const Error&) {
    // Weaving needs no compiler. A build will report that it is missing.
    return {};
  }
  if (identity.macros.contains("__GNUC__")) identity.macros["__GNUG__"] = identity.macros["__GNUC__"];
  return identity;
}

class CompilerMask : public clang::PPCallbacks {
public:
  CompilerMask(clang::Preprocessor& preprocessor, const CompileCommand& command, bool withItsMacros)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        command_(command),
        mayAsk_(withItsMacros) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID,
                        clang::SourceLocation) override {
    if (file.isInvalid()) return;
    const bool isUsers = !clang::SrcMgr::isSystem(kind) && sources_.getFileEntryRefForID(file);
    const clang::SourceLocation at = sources_.getLocForStartOfFile(file);
    // The source itself is entered before the predefined macros are, and so is first seen on the way back.
    if (file == sources_.getMainFileID() && reason == LexedFileChangeReason::EnterFile) return;
    const bool isNew = reason == LexedFileChangeReason::EnterFile ||
                       (file == sources_.getMainFileID() && !std::exchange(hasSeenSource_, true));
    if (mayAsk_ && isUsers && isNew && asksForCompiler(sources_.getBufferData(file))) prepare(at);
    if (isUsers != isWorn_) exchangeDefinitions(at);
  }

  /// In an invocation of several lines, Clang's __LINE__ is that of its end and GCC's that of its name.
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (!definition.getMacroInfo()->isBuiltinMacro() || !name.getIdentifierInfo()->isStr("__LINE__")) return;
    const clang::SourceLocation forGcc = sources_.getFileLoc(name.getLocation());
    const clang::SourceLocation forClang = sources_.getExpansionRange(name.getLocation()).getEnd();
    // The preprocessor goes on to read the line from this very token.
    if (sources_.getSpellingLineNumber(forGcc) != sources_.getSpellingLineNumber(forClang) &&
        identifyCompiler(command_).isGcc())
      const_cast<clang::Token&>(name).setLocation(forGcc);
  }

private:
  struct Alternative {
    clang::IdentifierInfo* name;
    /// The one that is not in force; null for none.
    clang::MacroInfo* definition = nullptr;
  };

  void prepare(clang::SourceLocation at) {
    mayAsk_ = false;
    const CompilerIdentity& identity = identifyCompiler(command_);
    if (!identity.macros.contains("__GNUC__")) return;
    isWorn_ = false;
    for (const llvm::StringRef name : versionMacros) {
      if (!preprocessor_.isMacroDefined(name)) continue;
      const auto value = identity.macros.find(name.str());
      alternatives_.push_back({preprocessor_.getIdentifierInfo(name),
                               value == identity.macros.end() ? nullptr : numberMacro(value->second, at)});
    }
    if (identity.isClang()) return;
    for (const llvm::StringRef name : clangOnlyMacros)
      alternatives_.push_back({preprocessor_.getIdentifierInfo(name)});
    if (unsigned major = 0; llvm::to_integer(identity.macros.at("__GNUC__"), major) && major < 14)
      for (const llvm::StringRef name : laterTests)
        alternatives_.push_back({preprocessor_.getIdentifierInfo(name)});
  }

  clang::MacroInfo* numberMacro(llvm::StringRef digits, clang::SourceLocation at) {
    clang::Token number;
    number.startToken();
    number.setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString(digits, number);
    clang::MacroInfo* macro = preprocessor_.AllocateMacroInfo(at);
    macro->setTokens(number, preprocessor_.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(at);
    return macro;
  }

  void exchangeDefinitions(clang::SourceLocation at) {
    isWorn_ = !isWorn_;
    for (auto& [name, other] : alternatives_) {
      if (clang::MacroInfo* next = std::exchange(other, preprocessor_.getMacroInfo(name)))
        preprocessor_.appendDefMacroDirective(name, next, at);
      else if (other)
        preprocessor_.appendMacroDirective(
            name, new (preprocessor_.getPreprocessorAllocator()) clang::UndefMacroDirective(at));
    }
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  const CompileCommand& command_;
  bool mayAsk_;

  bool hasSeenSource_ = false;
  bool isWorn_ = false;
  std::vector<Alternative> alternatives_;
};

}  // namespace

const CompilerIdentity& identifyCompiler(const CompileCommand& command) {
  static std::mutex asking;
  static std::map<std::vector<std::string>, CompilerIdentity> known{{{}, {}}};
  const std::lock_guard lock(asking);
  const auto [entry, isNew] = known.try_emplace(command.compiler);
  if (isNew) entry->second = askCompiler(command);
  return entry->second;
}

bool asksForCompiler(std::string_view text) {
  return llvm::any_of(std::array{"__GNU", "__clang", "__llvm__", "_OPENMP", "__has_"},
                      [&](const char* start) { return llvm::StringRef(text).contains(start); });
}

std::unique_ptr<clang::PPCallbacks> poseAsCompiler(clang::Preprocessor& preprocessor,
                                                   const CompileCommand& command, bool withItsMacros) {
  return std::make_unique<CompilerMask>(preprocessor, command, withItsMacros);
}

}  // namespace weft
