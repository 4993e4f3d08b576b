#include "frontend/clang/Compilation.h"

#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/thread.h>

#include "frontend/clang/CompilerIdentity.h"
#include "frontend/clang/Flags.h"
#include "frontend/clang/Overlays.h"
#include "tree/KernelSource.h"

namespace weft {
namespace {

/// Clang recurses as deeply as the source nests. Only the pages that it touches cost memory.
constexpr unsigned compilerStackBytes = 512U << 20;

class ErrorCollector : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    const bool isNote = level == clang::DiagnosticsEngine::Note;
    if (!isNote) isKeeping_ = level >= clang::DiagnosticsEngine::Error && !isAboutGccFlag(diagnostic);
    if (!isKeeping_) return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    ParseMessage message{.text = text.c_str(), .isNote = isNote};
    if (diagnostic.getLocation().isValid() && diagnostic.hasSourceManager()) {
      const clang::SourceManager& sources = diagnostic.getSourceManager();
      const auto [file, offset] = sources.getDecomposedLoc(sources.getFileLoc(diagnostic.getLocation()));
      message.path = resolvedPath(sources, file);
      if (!message.path.empty()) message.offset = offset;
    }
    errors.push_back(std::move(message));
  }

  std::vector<ParseMessage> errors;
  bool isReadingFlags = true;

private:
  /// GCC takes values that Clang doesn't, as in -fsanitize=bounds-strict. Only a standard can't be done
  /// without.
  bool isAboutGccFlag(const clang::Diagnostic& diagnostic) const {
    if (!isReadingFlags) return false;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    return diagnostic.getID() != clang::diag::err_drv_invalid_value || !text.str().contains("-std=");
  }

  bool isKeeping_ = false;
};

/// Runs an action with the request's line marks, in the guise of its compiler.
class GuidedAction : public clang::WrapperFrontendAction {
public:
  GuidedAction(const ParseRequest& request, bool posesAsCompiler, clang::FrontendAction& action)
      : WrapperFrontendAction(std::unique_ptr<clang::FrontendAction>(&action)),
        request_(request),
        posesAsCompiler_(posesAsCompiler) {}
  /// The wrapped action stays its caller's.
  ~GuidedAction() override { std::ignore = WrappedAction.release(); }

private:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(applyLineMarks(request_, compiler.getSourceManager()));
    preprocessor.addPPCallbacks(poseAsCompiler(preprocessor, request_.command, posesAsCompiler_));
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }

  const ParseRequest& request_;
  bool posesAsCompiler_;
};

std::vector<std::string> commandLine(const CompileCommand& command,
                                     const std::vector<std::string>& extraFlags) {
  // The driver finds Clang's own headers from the program's path, and needs no program there.
  std::vector<std::string> words{WEFT_CLANG_PROGRAM, "-fbracket-depth=2048"};
  llvm::append_range(words, meaningfulFlags(command));
  // -Wno-everything also lifts the warnings that Clang, unlike GCC, makes errors.
  words.insert(words.end(), {"-w", "-Wno-everything", "-fno-caret-diagnostics"});
  // For Clang alone, fortifying turns printf and its like into macros that call other functions.
  words.emplace_back("-U_FORTIFY_SOURCE");
  llvm::append_range(words, extraFlags);
  words.insert(words.end(), {"-x", isKernelSource(command.file)        ? "cl"
                                   : command.language == Language::Cpp ? "c++"
                                                                       : "c"});
  words.push_back(command.file.starts_with('-') ? "./" + command.file : command.file);
  return words;
}

/// Falls back on the default processor where -march or -mfpmath names one that only GCC knows.
void dropUnknownTarget(clang::TargetOptions& target) {
  clang::DiagnosticsEngine silent(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                  new clang::IgnoringDiagConsumer);
  const auto isKnown = [&] {
    return llvm::IntrusiveRefCntPtr<clang::TargetInfo>(clang::TargetInfo::CreateTargetInfo(
               silent, std::make_shared<clang::TargetOptions>(target))) != nullptr;
  };
  target.FPMath.clear();
  if (!isKnown()) target.CPU.clear();
}

}  // namespace

std::vector<ParseMessage> Compilation::run(const ParseRequest& request, clang::FrontendAction& action) const {
  ErrorCollector collector;
  const auto compile = [&] {
    const auto files = mountOverlays(request);
    const std::vector<std::string> words = commandLine(request.command, extraFlags);
    std::vector<const char*> arguments;
    arguments.reserve(words.size());
    for (const std::string& word : words) arguments.push_back(word.c_str());
    const auto flagErrors = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
        new clang::DiagnosticIDs, new clang::DiagnosticOptions, &collector, false);
    std::shared_ptr<clang::CompilerInvocation> invocation =
        clang::createInvocation(arguments, {.Diags = flagErrors, .VFS = files, .RecoverOnError = true});
    if (!invocation) collector.errors.push_back({.text = "Clang can't make sense of the flags"});
    if (!collector.errors.empty()) return;
    collector.isReadingFlags = false;
    invocation->getFrontendOpts().DisableFree = false;
    invocation->getCodeGenOpts().DisableFree = false;
    invocation->getCodeGenOpts().ClearASTBeforeBackend = false;
    dropUnknownTarget(invocation->getTargetOpts());

    clang::CompilerInstance compiler;
    compiler.setInvocation(std::move(invocation));
    compiler.createDiagnostics(&collector, false);
    compiler.createFileManager(files);
    if (configure) configure(compiler);
    GuidedAction guided(request, posesAsCompiler, action);
    compiler.ExecuteAction(guided);
  };
  llvm::thread(std::optional(compilerStackBytes), compile).join();
  return std::move(collector.errors);
}

}  // namespace weft
