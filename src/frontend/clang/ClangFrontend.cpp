#include "frontend/clang/ClangFrontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

#include <mutex>
#include <numeric>

#include "frontend/clang/Compilation.h"
#include "frontend/clang/Expander.h"
#include "frontend/clang/Lowering.h"
#include "frontend/clang/bitcode/MarkedFunctions.h"
#include "frontend/clang/bitcode/QuotePieces.h"

namespace weft {
namespace {

/// Above what `Lowering::maxDepth` levels take, and well below the size of the compiler's stack.
constexpr std::uintptr_t maxParserStackBytes = 128U << 20;

void reportTooDeep(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation at) {
  diagnostics.Report(
      at, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal,
                                      "code nests more than %0 levels deep, which is weft's limit"))
      << Lowering::maxDepth;
}

unsigned standardOf(const clang::LangOptions& language) {
  if (language.CPlusPlus)
    return language.CPlusPlus23   ? 2023
           : language.CPlusPlus20 ? 2020
           : language.CPlusPlus17 ? 2017
           : language.CPlusPlus14 ? 2014
           : language.CPlusPlus11 ? 2011
                                  : 1998;
  return language.C23 ? 2023 : language.C17 ? 2017 : language.C11 ? 2011 : language.C99 ? 1999 : 1989;
}

std::shared_ptr<Universe> makeUniverse(const clang::Preprocessor& preprocessor) {
  auto universe = std::make_shared<Universe>();
  universe->language = preprocessor.getLangOpts().CPlusPlus ? Language::Cpp : Language::C;
  universe->standard = standardOf(preprocessor.getLangOpts());
  universe->identifiers.reserve(preprocessor.getIdentifierTable().size());
  for (const auto& entry : preprocessor.getIdentifierTable()) {
    // There are thousands of these, and nobody would make up such a name.
    if (entry.getKey().starts_with("__builtin_")) continue;
    universe->identifiers.emplace(entry.getKey());
    if (entry.getValue()->hadMacroDefinition()) universe->macros.emplace(entry.getKey());
  }
  return universe;
}

Offset skippedBytes(const Inclusion* inclusion) {
  return std::accumulate(inclusion->skipped.begin(), inclusion->skipped.end(), Offset{0},
                         [](Offset sum, Range skipped) { return sum + skipped.size(); });
}

class ParseAction : public clang::ASTFrontendAction {
public:
  ParseAction(const ParseRequest& request, bool posesAsCompiler, ParseResult& result)
      : request_(request), settings_{request.wantsTree != nullptr, !posesAsCompiler}, result_(result) {}

private:
  struct UserFile {
    std::string path;
    std::vector<Inclusion*> inclusions;
  };

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    watchTokens(compiler.getPreprocessor());
    ASTFrontendAction::ExecuteAction();
    std::vector<UserFile> files = listFiles(compiler.getSourceManager());
    if (request_.wantsTree && !compiler.getDiagnostics().hasErrorOccurred()) lower(compiler, files);
  }

  void watchTokens(clang::Preprocessor& preprocessor) {
    const auto stackBase = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    preprocessor.setTokenWatcher(
        [&preprocessor, stackBase, isCutOff = false,
         log = keepLog(preprocessor, log_, settings_)](const clang::Token& token) mutable {
          if (!isCutOff && stackBase - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) >
                               maxParserStackBytes) {
            isCutOff = true;
            reportTooDeep(preprocessor.getDiagnostics(), token.getLocation());
          }
          // The parser has no limit of its own, so it is shown the end of the file. The token is its own, not
          // a copy.
          if (isCutOff)
            const_cast<clang::Token&>(token).setKind(clang::tok::eof);
          else
            log(token);
        });
  }

  std::vector<UserFile> listFiles(const clang::SourceManager& sources) {
    std::vector<UserFile> files;
    llvm::StringMap<std::size_t> indexes;
    for (Inclusion& inclusion : log_.inclusions) {
      const std::string path = resolvedPath(sources, inclusion.file);
      const auto [index, isNew] = indexes.try_emplace(path, files.size());
      if (isNew) files.push_back({path});
      files[index->second].inclusions.push_back(&inclusion);
      if (isNew && inclusion.file != sources.getMainFileID())
        result_.headers.push_back({path, sources.getFileEntryRefForID(inclusion.file)->getName().str()});
    }
    return files;
  }

  void lower(clang::CompilerInstance& compiler, std::vector<UserFile>& files) {
    const std::shared_ptr<Universe> universe = makeUniverse(compiler.getPreprocessor());
    std::map<clang::FileID, TreeBuilder> builders;
    std::vector<TreeBuilder*> inOrder;
    for (auto& [path, inclusions] : files) {
      if (!request_.wantsTree(path)) continue;
      // A file has one tree: that of the inclusion which shows most of it.
      std::swap(inclusions.front(), *std::ranges::min_element(inclusions, {}, skippedBytes));
      auto tree = std::make_shared<Tree>();
      tree->path = path;
      tree->universe = universe;
      FileTokens tokens = expandMacros(compiler.getPreprocessor(), request_.command, *inclusions.front(),
                                       std::span(inclusions).subspan(1), *tree);
      inOrder.push_back(
          &builders.try_emplace(inclusions.front()->file, std::move(tree), std::move(tokens)).first->second);
    }
    for (Inclusion& inclusion : log_.inclusions) inclusion = {};
    const clang::SourceLocation tooDeep = Lowering(compiler.getASTContext(), *universe, builders).run();
    if (tooDeep.isValid()) return reportTooDeep(compiler.getDiagnostics(), tooDeep);
    for (TreeBuilder* builder : inOrder) result_.trees.push_back(builder->finish());
  }

  const ParseRequest& request_;
  const LogSettings settings_;
  ParseResult& result_;
  PreprocessorLog log_;
};

ParseResult parseOnce(const ParseRequest& request, bool posesAsCompiler) {
  ParseResult result;
  ParseAction action(request, posesAsCompiler, result);
  result.errors = Compilation{.posesAsCompiler = posesAsCompiler}.run(request, action);
  if (!result.errors.empty()) result.trees.clear();
  return result;
}

class ClangFrontend : public Frontend {
public:
  /// A source's branches for GCC may hold what Clang can't read. Then it is read as for Clang, from here on.
  ParseResult parse(const ParseRequest& request) override {
    const CompileCommand& command = request.command;
    if (command.compiler.empty()) return parseOnce(request, true);
    const std::string unit = command.directory + '\0' + command.file;
    if (const std::optional<bool> known = poses(unit)) return parseOnce(request, *known);
    ParseResult posing = parseOnce(request, true);
    ParseResult plain = posing.errors.empty() ? ParseResult{} : parseOnce(request, false);
    const bool isPosingBetter = posing.errors.size() <= plain.errors.size();
    const std::lock_guard lock(remembering_);
    posing_[unit] = isPosingBetter;
    return std::move(isPosingBetter ? posing : plain);
  }

  BitcodeResult emitBitcode(const BitcodeRequest& request) override {
    return request.wantsQuotes ? emitQuotePieces(request.unit) : emitMarkedFunctions(request);
  }

private:
  std::optional<bool> poses(const std::string& unit) {
    const std::lock_guard lock(remembering_);
    const auto known = posing_.find(unit);
    return known == posing_.end() ? std::nullopt : std::optional(known->second);
  }

  std::mutex remembering_;
  std::map<std::string, bool> posing_;
};

}  // namespace

std::shared_ptr<Frontend> makeClangFrontend() { return std::make_shared<ClangFrontend>(); }

}  // namespace weft
