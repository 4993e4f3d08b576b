#include "frontend/clang/PreprocessorLog.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SmallBitVector.h>

#include <limits>

#include "frontend/clang/CompilerIdentity.h"

namespace weft {
namespace {

namespace tok = clang::tok;

/// Which parameters the macro uses exactly once, with no # or ##.
llvm::SmallBitVector findPlainParameters(const clang::MacroInfo& macro) {
  const llvm::ArrayRef<clang::Token> body = macro.tokens();
  std::vector<unsigned> uses(macro.getNumParams());
  bool hasOptionalPart = false;
  bool hasOperator = false;
  for (std::size_t i = 0; i < body.size(); ++i) {
    hasOperator |= body[i].isOneOf(tok::hash, tok::hashhash);
    const clang::IdentifierInfo* name = body[i].getIdentifierInfo();
    hasOptionalPart |= name && name->isStr("__VA_OPT__");
    const int parameter = name ? macro.getParameterNum(name) : -1;
    if (parameter < 0) continue;
    // GNU's `, ## __VA_ARGS__` pastes nothing.
    const bool swallowsComma = macro.isVariadic() && name == macro.params().back() && i >= 2 &&
                               body[i - 2].is(tok::comma) && body[i - 1].is(tok::hashhash);
    const bool isOperand = (i > 0 && body[i - 1].isOneOf(tok::hash, tok::hashhash) && !swallowsComma) ||
                           (i + 1 < body.size() && body[i + 1].is(tok::hashhash));
    uses[parameter] += isOperand ? 2 : 1;
  }
  llvm::SmallBitVector plain(uses.size());
  for (std::size_t i = 0; i < uses.size(); ++i) plain[i] = uses[i] == 1 && !(hasOptionalPart && hasOperator);
  return plain;
}

/// Macros of one token, whose value only the user's compiler knows.
bool isCompilerFact(llvm::StringRef name) {
  static constexpr llvm::StringRef facts[] = {
      "__FILE__", "__FILE_NAME__", "__BASE_FILE__",  "__INCLUDE_LEVEL__",   "__DATE__",    "__TIME__",
      "__GNUC__", "__GNUG__",      "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__", "__VERSION__", "__TIMESTAMP__"};
  return name.starts_with("__") && llvm::is_contained(facts, name);
}

class Logger : public clang::PPCallbacks {
public:
  Logger(clang::Preprocessor& preprocessor, PreprocessorLog& log, LogSettings settings)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        log_(log),
        settings_(settings) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID,
                        clang::SourceLocation) override {
    if (reason == LexedFileChangeReason::ExitFile) {
      open_.pop_back();
    } else if (clang::SrcMgr::isSystem(kind) || !sources_.getFileEntryRefForID(file)) {
      open_.push_back(nullptr);
    } else {
      open_.push_back(&log_.inclusions.emplace_back(Inclusion{.file = file}));
      if (settings_.distrustsCompilerTests && asksForCompiler(sources_.getBufferData(file)))
        distrusted_.insert(file);
    }
    current_ = settings_.withMacros && !open_.empty() ? open_.back() : nullptr;
    if (current_) start_ = sources_.getLocForStartOfFile(current_->file);
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation) override {
    if (current_) current_->skipped.push_back({offsetOf(range.getBegin()), offsetOf(range.getEnd())});
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange range, const clang::MacroArgs* arguments) override {
    if (!current_ || preprocessor_.isParsingIfOrElifDirective()) return;
    const clang::MacroInfo& macro = *definition.getMacroInfo();
    if (macro.isBuiltinMacro() && name.getIdentifierInfo()->isStr("__COUNTER__"))
      current_->hazards.push_back({originOf(name.getLocation()), "it uses __COUNTER__"});
    if (!distrusted_.empty() && macro.getDefinitionLoc().isValid() &&
        distrusted_.contains(sources_.getFileID(macro.getDefinitionLoc())))
      current_->hazards.push_back({originOf(name.getLocation()),
                                   "its definition may depend on the compiler, and Clang can't read the "
                                   "source as that compiler does"});
    if (isCompilerFact(name.getIdentifierInfo()->getName()))
      facts_[name.getLocation()] = name.getIdentifierInfo();

    MacroInvocation* invocation = nullptr;
    if (range.getEnd().isFileID()) {
      const Offset end = offsetOf(range.getEnd()) + (arguments ? 1 : name.getLength());
      invocation = &current_->invocations.emplace_back(
          MacroInvocation{.written = {offsetOf(sources_.getExpansionLoc(name.getLocation())), end},
                          .firstToken = static_cast<std::uint32_t>(current_->tokens.size()),
                          .isBuiltIn = macro.isBuiltinMacro()});
    }
    if (!arguments) return;
    const Offset user = originOf(name.getLocation());
    if (!invocation && originOf(range.getEnd()) != user) {
      // The name and the parentheses met only after substitution.
      constexpr Offset nowhere = std::numeric_limits<Offset>::max();
      current_->tamperings.push_back({user, nowhere});
      current_->tamperings.push_back({originOf(range.getEnd()), nowhere});
    }
    logArguments(macro, *arguments, user, invocation);
  }

  void PragmaDirective(clang::SourceLocation at, clang::PragmaIntroducerKind introducer) override {
    if (!current_ || introducer != clang::PIK__Pragma || at.isFileID()) return;
    // The operator's string has become the buffer of a lexer of its own.
    const auto& lexer = *static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer());
    const llvm::StringRef text(lexer.getBufferLocation(),
                               lexer.getBuffer().end() - lexer.getBufferLocation());
    MacroToken pragma;
    pragma.token.startToken();
    pragma.token.setLocation(at);
    pragma.token.setFlag(clang::Token::LeadingSpace);
    pragma.pragma = &log_.pragmas.emplace_back("_Pragma(\"" + clang::Lexer::Stringify(text.trim()) + "\")");
    current_->tokens.push_back(pragma);
  }

  void see(const clang::Token& token) {
    if (token.isAnnotation()) return seeAnnotation(token.getKind());
    if (pragmaOperands_ > 0) {
      --pragmaOperands_;
      return;
    }
    if (token.getLocation().isFileID()) {
      if (!facts_.empty()) facts_.clear();
    } else if (current_ && !isInOpenMpPragma_ && token.isNot(tok::eof)) {
      current_->tokens.push_back({.token = token, .rescan = rescanOf(token), .keptName = factOf(token)});
    }
  }

private:
  Offset offsetOf(clang::SourceLocation at) const { return at.getRawEncoding() - start_.getRawEncoding(); }
  /// Where the token is written or, if it is from a macro's body, where that macro is invoked.
  Offset originOf(clang::SourceLocation at) const { return offsetOf(sources_.getFileLoc(at)); }

  void logArguments(const clang::MacroInfo& macro, const clang::MacroArgs& arguments, Offset user,
                    MacroInvocation* invocation) {
    const auto [known, isNew] = plainParameters_.try_emplace(&macro);
    if (isNew) known->second = findPlainParameters(macro);
    for (unsigned i = 0; i < macro.getNumParams(); ++i) {
      const bool isPlain = known->second[i];
      if (isPlain && !invocation) continue;
      const clang::Token* first = arguments.getUnexpArgument(i);
      const llvm::ArrayRef tokens(first, clang::MacroArgs::getArgLength(first));
      if (isPlain) {
        if (!tokens.empty() && first->getLocation().isFileID())
          invocation->plainArguments.push_back(
              {offsetOf(first->getLocation()), offsetOf(tokens.back().getEndLoc())});
        continue;
      }
      for (const clang::Token& token : tokens) {
        if (token.getLocation().isFileID()) continue;
        const Offset written = originOf(token.getLocation());
        if (written != user) current_->tamperings.push_back({written, user});
      }
    }
  }

  /// Some pragmas hand their operands to the parser as ordinary tokens.
  void seeAnnotation(tok::TokenKind kind) {
    if (kind == tok::annot_pragma_openmp || kind == tok::annot_pragma_openacc) isInOpenMpPragma_ = true;
    if (kind == tok::annot_pragma_openmp_end || kind == tok::annot_pragma_openacc_end)
      isInOpenMpPragma_ = false;
    if (kind == tok::annot_pragma_unused || kind == tok::annot_pragma_weak) pragmaOperands_ = 1;
    if (kind == tok::annot_pragma_weakalias || kind == tok::annot_pragma_redefine_extname)
      pragmaOperands_ = 2;
  }

  const clang::IdentifierInfo* factOf(const clang::Token& token) const {
    if (facts_.empty() || !token.isLiteral()) return nullptr;
    clang::SourceLocation at = token.getLocation();
    while (sources_.isMacroArgExpansion(at)) at = sources_.getImmediateSpellingLoc(at);
    return at.isMacroID() ? facts_.lookup(sources_.getImmediateExpansionRange(at).getBegin()) : nullptr;
  }

  MacroToken::Rescan rescanOf(const clang::Token& token) const {
    const clang::IdentifierInfo* name = token.getIdentifierInfo();
    const clang::MacroInfo* macro = name ? preprocessor_.getMacroInfo(name) : nullptr;
    if (!macro) return MacroToken::Rescan::Stays;
    if (macro->isFunctionLike()) return MacroToken::Rescan::ExpandsBeforeParenthesis;
    // As in `#define stderr stderr`.
    const bool isItself = macro->getNumTokens() == 1 && macro->tokens().front().getIdentifierInfo() == name;
    return isItself ? MacroToken::Rescan::Stays : MacroToken::Rescan::Expands;
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  PreprocessorLog& log_;
  const LogSettings settings_;
  llvm::DenseSet<clang::FileID> distrusted_;
  /// The files being read; null for the system's.
  std::vector<Inclusion*> open_;
  Inclusion* current_ = nullptr;
  clang::SourceLocation start_;
  llvm::DenseMap<const clang::MacroInfo*, llvm::SmallBitVector> plainParameters_;
  /// The compiler's facts that were expanded since the last token of the file's own, by where their names
  /// stand.
  llvm::DenseMap<clang::SourceLocation, const clang::IdentifierInfo*> facts_;
  bool isInOpenMpPragma_ = false;
  unsigned pragmaOperands_ = 0;
};

}  // namespace

std::function<void(const clang::Token&)> keepLog(clang::Preprocessor& preprocessor, PreprocessorLog& log,
                                                 LogSettings settings) {
  auto logger = std::make_unique<Logger>(preprocessor, log, settings);
  auto see = [logger = logger.get()](const clang::Token& token) { logger->see(token); };
  preprocessor.addPPCallbacks(std::move(logger));
  return see;
}

}  // namespace weft
