// The log has the tokens that each outermost invocation yielded. Each leads back to a place in the file: its
// own, if it was written in an argument, or else the name of the innermost written invocation whose body it
// comes from. An argument is kept if the tokens that lead back to it stand together, match it piece by piece,
// and no macro on their way tampered with them.

#include "frontend/clang/Expander.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/clang/CompilerIdentity.h"
#include "frontend/clang/MacroSpelling.h"
#include "frontend/clang/WrittenText.h"

namespace weft {
namespace {

/// Consecutive entries of Inclusion::tokens.
using TokenRun = Range;

class Expander {
public:
  Expander(const clang::Preprocessor& preprocessor, const CompileCommand& command, Inclusion& inclusion,
           std::span<Inclusion* const> others, Tree& tree)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        command_(command),
        inclusion_(inclusion),
        others_(others),
        tree_(tree),
        written_(readWrittenText(preprocessor, inclusion)),
        tokens_(sources_, inclusion.file),
        origins_(inclusion.tokens.size()) {}

  FileTokens run() && {
    orderInvocations();
    std::ranges::sort(inclusion_.tamperings, {}, &Tampering::written);
    std::ranges::sort(inclusion_.hazards, {}, &MacroHazard::at);
    tokens_.reserve(written_.pieces.size(), inclusion_.tokens.size());
    text_.reserve(written_.text.size() + 4 * inclusion_.tokens.size());
    copyWritten({0, static_cast<Offset>(written_.text.size())}, std::nullopt);
    tree_.lineMarks = std::move(written_.lineMarks);
    tree_.expanded = std::make_shared<ExpandedText>(ExpandedText{std::move(text_), std::move(expansions_)});
    return std::move(tokens_);
  }

private:
  using InvocationIterator = std::vector<MacroInvocation>::const_iterator;

  struct Origin {
    Offset offset = 0;
    /// The token itself is written there.
    bool isOwn = false;
  };

  struct KeptArgument {
    Range written;
    TokenRun run;
  };

  Offset size() const { return static_cast<Offset>(text_.size()); }

  std::span<const Piece> piecesIn(Range range) const {
    const auto begin = [](const Piece& piece) { return piece.range.begin; };
    const auto first = std::ranges::lower_bound(written_.pieces, range.begin, {}, begin);
    auto last = first;
    while (last != written_.pieces.end() && last->range.begin < range.end) ++last;
    return {first, last};
  }

  InvocationIterator firstInvocationFrom(Offset offset, InvocationIterator from) const {
    while (from != inclusion_.invocations.end() && from->written.begin < offset) ++from;
    return from;
  }

  bool startsAt(InvocationIterator invocation, Offset offset) const {
    return invocation != inclusion_.invocations.end() && invocation->written.begin == offset;
  }

  /// Joins the invocations that begin at one place, as when `A(x)` is `B(x)`, and drops those in directives.
  void orderInvocations() {
    std::ranges::sort(inclusion_.invocations, {}, &MacroInvocation::written);
    std::vector<MacroInvocation> ordered;
    ordered.reserve(inclusion_.invocations.size());
    auto piece = written_.pieces.begin();
    for (MacroInvocation& invocation : inclusion_.invocations) {
      while (piece != written_.pieces.end() && piece->range.end <= invocation.written.begin) ++piece;
      if (piece == written_.pieces.end() || piece->trivia) continue;
      if (ordered.empty() || ordered.back().written.begin != invocation.written.begin) {
        ordered.push_back(std::move(invocation));
      } else {
        ordered.back().written.end = invocation.written.end;
        llvm::append_range(ordered.back().plainArguments, invocation.plainArguments);
      }
    }
    inclusion_.invocations = std::move(ordered);
  }

  void traceOrigins(TokenRun run) {
    for (Offset i = run.begin; i < run.end; ++i) {
      clang::SourceLocation at = inclusion_.tokens[i].token.getLocation();
      bool isOwn = !inclusion_.tokens[i].pragma;
      while (at.isMacroID()) {
        const auto [entry, offset] = sources_.getDecomposedLoc(at);
        const clang::SrcMgr::ExpansionInfo& step = sources_.getSLocEntry(entry).getExpansion();
        isOwn &= step.isMacroArgExpansion();
        at = step.isMacroArgExpansion() ? step.getSpellingLoc().getLocWithOffset(static_cast<int>(offset))
                                        : step.getExpansionLocStart();
      }
      origins_[i] = {at.getRawEncoding() - start_.getRawEncoding(), isOwn};
    }
  }

  bool comesFrom(Offset token, Range written) const {
    return written.begin <= origins_[token].offset && origins_[token].offset < written.end;
  }

  /// Removes from the front of `run`, and returns, the tokens that lead back to `written`.
  TokenRun takeFrom(TokenRun& run, Range written) const {
    const Offset begin = run.begin;
    while (!run.empty() && comesFrom(run.begin, written)) ++run.begin;
    return {begin, run.begin};
  }

  /// Whether the tokens, written out, would still be part of one argument.
  bool fitsInArgument(TokenRun run) const {
    int depth = 0;
    for (Offset i = run.begin; i < run.end; ++i) {
      const clang::Token& token = inclusion_.tokens[i].token;
      depth += token.is(clang::tok::l_paren) - token.is(clang::tok::r_paren);
      if (depth < 0 || (depth == 0 && token.is(clang::tok::comma))) return false;
    }
    return depth == 0;
  }

  bool isTamperedWith(Range argument) const {
    for (auto tampering =
             std::ranges::lower_bound(inclusion_.tamperings, argument.begin, {}, &Tampering::written);
         tampering != inclusion_.tamperings.end() && tampering->written < argument.end; ++tampering)
      if (tampering->user < argument.begin || tampering->user >= argument.end) return true;
    return false;
  }

  bool matches(Range argument, TokenRun run, InvocationIterator nested) const {
    Offset done = argument.begin;
    for (const Piece& piece : piecesIn(argument)) {
      if (piece.range.begin < done || piece.trivia == Trivia::Kind::Comment) continue;
      nested = firstInvocationFrom(piece.range.begin, nested);
      if (startsAt(nested, piece.range.begin)) {
        if (!argument.contains(nested->written) || !fitsInArgument(takeFrom(run, nested->written)))
          return false;
        done = nested->written.end;
      } else if (run.empty() || !origins_[run.begin].isOwn ||
                 origins_[run.begin].offset != piece.range.begin) {
        return false;
      } else {
        ++run.begin;
      }
    }
    return run.empty();
  }

  /// In the order in which they come out.
  std::vector<KeptArgument> keptArguments(InvocationIterator invocation, TokenRun run) const {
    std::vector<KeptArgument> kept;
    for (const Range argument : invocation->plainArguments) {
      TokenRun rest = run;
      while (!rest.empty() && !comesFrom(rest.begin, argument)) ++rest.begin;
      const TokenRun own = takeFrom(rest, argument);
      while (!rest.empty() && !comesFrom(rest.begin, argument)) ++rest.begin;
      if (!own.empty() && rest.empty() && !isTamperedWith(argument) && matches(argument, own, invocation + 1))
        kept.push_back({argument, own});
    }
    std::ranges::sort(kept, {}, &KeptArgument::run);
    return kept;
  }

  /// Copies the whole file, or else a kept argument, whose tokens are `run`, expanding the invocations in it.
  void copyWritten(Range range, std::optional<TokenRun> run, InvocationIterator next = {}) {
    if (!run) next = inclusion_.invocations.begin();
    Offset copied = range.begin;
    for (const Piece& piece : piecesIn(range)) {
      if (piece.range.begin < copied) continue;
      const Range placed{size() + piece.range.begin - copied, size() + piece.range.end - copied};
      if (piece.trivia) {
        tree_.trivia.push_back({*piece.trivia, placed});
        if (piece.trivia == Trivia::Kind::Include)
          tokens_.add({placed, piece.range.begin, FileTokens::include});
        continue;
      }
      next = firstInvocationFrom(piece.range.begin, next);
      if (startsAt(next, piece.range.begin)) {
        text_ += written_.text.substr(copied, piece.range.begin - copied);
        expand(next, run ? takeFrom(*run, next->written) : enterOutermost(next));
        copied = next->written.end;
      } else if (run) {
        tokens_.add({placed, outermost_, piece.kind, true},
                    inclusion_.tokens[run->begin++].token.getLocation());
      } else {
        tokens_.add({placed, piece.range.begin, piece.kind});
      }
    }
    text_ += written_.text.substr(copied, range.end - copied);
  }

  TokenRun enterOutermost(InvocationIterator invocation) {
    outermost_ = invocation->written.begin;
    const auto next = firstInvocationFrom(invocation->written.end, invocation);
    const TokenRun run{invocation->firstToken, next == inclusion_.invocations.end()
                                                   ? static_cast<Offset>(inclusion_.tokens.size())
                                                   : next->firstToken};
    if (!invocation->plainArguments.empty()) traceOrigins(run);
    return run;
  }

  bool holdsDirective(Range written) const {
    if (written_.text.substr(written.begin, written.size()).find('\n') == std::string_view::npos)
      return false;
    return std::ranges::any_of(piecesIn(written), [&](const Piece& piece) {
      return piece.trivia && piece.trivia != Trivia::Kind::Comment && written_.text[piece.range.begin] != '_';
    });
  }

  /// Why the invocation can't be expanded in place, whatever its tokens are.
  std::string hazardOf(Range written, const std::vector<KeptArgument>& kept) const {
    const auto holds = [](Range range, Offset at) { return range.begin <= at && at < range.end; };
    for (const Inclusion* other : others_)
      if (std::ranges::none_of(other->skipped, [&](Range skipped) { return skipped.contains(written); }))
        return "its file is included more than once, and it may stand for something else each time";
    for (auto hazard = std::ranges::lower_bound(inclusion_.hazards, written.begin, {}, &MacroHazard::at);
         hazard != inclusion_.hazards.end() && hazard->at < written.end; ++hazard)
      if (std::ranges::none_of(kept, [&](const KeptArgument& one) { return holds(one.written, hazard->at); }))
        return hazard->reason;
    return {};
  }

  void separateFrom(char next) {
    const bool followsNumber =
        tokens_.size() > 0 && tokens_[tokens_.size() - 1].kind == clang::tok::numeric_constant;
    if (!text_.empty() && wouldJoin(text_.back(), followsNumber, next)) text_ += ' ';
  }

  /// An edit may change an argument's first or last token, so only a bracket or the like may touch it.
  void separateFromArgument(char neighbour) {
    if (!llvm::StringRef(" ()[]{},;").contains(neighbour)) text_ += ' ';
  }

  void expand(InvocationIterator invocation, TokenRun run) {
    const std::size_t index = expansions_.size();
    expansions_.emplace_back();
    Expansion expansion{.written = invocation->written, .expanded = {size(), size()}};
    std::vector<KeptArgument> kept;
    if (holdsDirective(invocation->written)) {
      expansion.inexact = "there is a preprocessor directive among its arguments";
    } else {
      kept = keptArguments(invocation, run);
      expansion.inexact = hazardOf(invocation->written, kept);
    }

    auto argument = kept.begin();
    bool followsArgument = false;
    for (Offset i = run.begin; i < run.end;) {
      const clang::Token& token = inclusion_.tokens[i].token;
      bool isShielded = false;
      if (i != run.begin && (token.hasLeadingSpace() || token.isAtStartOfLine() || text_.back() == ';'))
        text_ += ' ';
      if (argument != kept.end() && argument->run.begin == i) {
        if (i == run.begin)
          separateFrom(written_.text[argument->written.begin]);
        else
          separateFromArgument(text_.back());
        const Offset begin = size();
        copyWritten(argument->written, argument->run, invocation + 1);
        expansion.arguments.push_back({argument->written, {begin, size()}});
        i = argument++->run.end;
        followsArgument = true;
      } else {
        isShielded = needsShield(i, run);
        writeToken(*invocation, i++, std::exchange(followsArgument, false), isShielded);
      }
      if (expansion.inexact.empty() && !isShielded)
        expansion.inexact = rescanHazard(i - 1, run, followsArgument);
    }

    if (size() == expansion.expanded.begin) {
      tokens_.add({{size(), size() + 1}, outermost_, FileTokens::blank, true});
      text_ += ' ';
    } else if (invocation->written.end < written_.text.size()) {
      separateFrom(written_.text[invocation->written.end]);
    }
    expansion.expanded.end = size();
    expansions_[index] = std::move(expansion);
  }

  /// Whether the token names both a macro and the function that it calls. In C, parentheses keep it from
  /// expanding and change nothing else.
  bool needsShield(Offset index, TokenRun run) const {
    const clang::tok::TokenKind before =
        tokens_.size() > 0 ? tokens_[tokens_.size() - 1].kind : clang::tok::unknown;
    return inclusion_.tokens[index].rescan == MacroToken::Rescan::ExpandsBeforeParenthesis &&
           inclusion_.tokens[index].token.is(clang::tok::identifier) && index + 1 < run.end &&
           inclusion_.tokens[index + 1].token.is(clang::tok::l_paren) && command_.language == Language::C &&
           before != clang::tok::period && before != clang::tok::arrow;
  }

  void writeToken(const MacroInvocation& invocation, Offset index, bool followsArgument, bool isShielded) {
    const MacroToken& token = inclusion_.tokens[index];
    Spelling spelling = spell(preprocessor_, token, spellingBuffer_);
    if (invocation.isBuiltIn)
      spelling.text = written_.text.substr(invocation.written.begin, invocation.written.size());
    const std::string shielded = isShielded ? "(" + std::string(spelling.text) + ")" : std::string();
    if (isShielded) spelling.text = shielded;
    if (followsArgument && text_.back() != ' ')
      separateFromArgument(spelling.text.front());
    else
      separateFrom(spelling.text.front());
    const Range placed{size(), size() + static_cast<Offset>(spelling.text.size())};
    text_ += spelling.text;
    if (token.pragma)
      tree_.trivia.push_back({Trivia::Kind::Pragma, placed});
    else
      tokens_.add({placed, outermost_, token.token.getKind(), true, spelling.dependsOnCompiler},
                  token.token.getLocation());
  }

  /// Why the token can't be written in the file, if it can't. Of a kept argument, only its end is in doubt.
  std::string rescanHazard(Offset index, TokenRun run, bool endsArgument) const {
    const MacroToken& token = inclusion_.tokens[index];
    const bool mayBeCalled = index + 1 < run.end ? inclusion_.tokens[index + 1].token.is(clang::tok::l_paren)
                                                 : token.token.isExpandDisabled();
    if ((token.rescan == MacroToken::Rescan::Expands && !endsArgument) ||
        (token.rescan == MacroToken::Rescan::ExpandsBeforeParenthesis && mayBeCalled))
      return "it leaves the name of the macro '" + token.token.getIdentifierInfo()->getName().str() +
             "', which would then expand";
    std::string hazard = endsArgument ? std::string() : portabilityHazard(token);
    if (!hazard.empty() && identifyCompiler(command_).isClang()) hazard.clear();
    return hazard;
  }

  const clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  const CompileCommand& command_;
  Inclusion& inclusion_;
  std::span<Inclusion* const> others_;
  Tree& tree_;
  const clang::SourceLocation start_ = sources_.getLocForStartOfFile(inclusion_.file);
  WrittenText written_;
  FileTokens tokens_;
  /// Known for the tokens of invocations that have plain arguments.
  std::vector<Origin> origins_;
  /// Where the outermost invocation that is being expanded begins.
  Offset outermost_ = 0;
  std::string text_;
  std::vector<Expansion> expansions_;
  llvm::SmallString<64> spellingBuffer_;
};

}  // namespace

FileTokens expandMacros(const clang::Preprocessor& preprocessor, const CompileCommand& command,
                        Inclusion& inclusion, std::span<Inclusion* const> others, Tree& tree) {
  return Expander(preprocessor, command, inclusion, others, tree).run();
}

}  // namespace weft
