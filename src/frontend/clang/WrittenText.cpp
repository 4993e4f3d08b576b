#include "frontend/clang/WrittenText.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSwitch.h>

namespace weft {
namespace {

Trivia::Kind kindOfDirective(llvm::StringRef name) {
  return llvm::StringSwitch<Trivia::Kind>(name)
      .Case("pragma", Trivia::Kind::Pragma)
      .Cases("include", "include_next", "import", "embed", Trivia::Kind::Include)
      .Cases("if", "ifdef", "ifndef", Trivia::Kind::If)
      .Cases("elif", "elifdef", "elifndef", "else", Trivia::Kind::Else)
      .Case("endif", Trivia::Kind::EndIf)
      .Default(Trivia::Kind::OtherDirective);
}

class PieceReader {
public:
  PieceReader(const clang::Preprocessor& preprocessor, const Inclusion& inclusion)
      : sources_(preprocessor.getSourceManager()),
        inclusion_(inclusion),
        lexer_(inclusion.file, sources_.getBufferOrFake(inclusion.file), sources_,
               preprocessor.getLangOpts()),
        nextSkipped_(inclusion.skipped.begin()) {
    lexer_.SetCommentRetentionState(true);
    written_.text = lexer_.getBuffer();
  }

  WrittenText read() && {
    written_.pieces.reserve(written_.text.size() / 4);
    while (advance()) {
      if (token_.is(clang::tok::comment))
        add(range(), Trivia::Kind::Comment);
      else if (isAtDirective())
        readDirectiveAndSkipped();
      else if (identifier() == "_Pragma")
        readPragmaOperator();
      else
        written_.pieces.push_back({range(), token_.getKind()});
    }
    return std::move(written_);
  }

private:
  bool advance() {
    // The lexer gives the start of the line to a comment that stands before the token.
    followsLeadingComment_ =
        token_.is(clang::tok::comment) && (token_.isAtStartOfLine() || followsLeadingComment_);
    lexer_.LexFromRawLexer(token_);
    return token_.isNot(clang::tok::eof);
  }
  bool isAtDirective() const {
    return token_.is(clang::tok::hash) && (token_.isAtStartOfLine() || followsLeadingComment_);
  }
  Range range() const {
    const Offset begin = token_.getLocation().getRawEncoding() - lexer_.getFileLoc().getRawEncoding();
    return {begin, begin + token_.getLength()};
  }
  llvm::StringRef identifier() const {
    return token_.is(clang::tok::raw_identifier) ? token_.getRawIdentifier() : llvm::StringRef();
  }
  void add(Range range, Trivia::Kind kind) { written_.pieces.push_back({.range = range, .trivia = kind}); }

  struct Directive {
    Range range;
    Trivia::Kind kind = Trivia::Kind::OtherDirective;
    bool setsLine = false;
    std::vector<Range> trailingComments;
    Offset nextLine = 0;
  };

  Directive lexDirective() {
    Directive directive{.range = range()};
    lexer_.setParsingPreprocessorDirective(true);
    for (bool isName = true; advance() && token_.isNot(clang::tok::eod);) {
      if (token_.is(clang::tok::comment)) {
        directive.trailingComments.push_back(range());
        continue;
      }
      if (std::exchange(isName, false)) {
        directive.kind = kindOfDirective(identifier());
        directive.setsLine = identifier() == "line" || token_.is(clang::tok::numeric_constant);
      }
      directive.range.end = range().end;
      directive.trailingComments.clear();
    }
    directive.nextLine = lexer_.getCurrentBufferOffset();
    return directive;
  }

  void addDirective(const Directive& directive) {
    add(directive.range, directive.kind);
    for (const Range comment : directive.trailingComments) add(comment, Trivia::Kind::Comment);
    if (!directive.setsLine || directive.nextLine >= written_.text.size()) return;
    const clang::PresumedLoc presumed =
        sources_.getPresumedLoc(lexer_.getFileLoc().getLocWithOffset(static_cast<int>(directive.nextLine)));
    const bool namesFile = written_.text.substr(directive.range.begin, directive.range.size()).find('"') !=
                           std::string_view::npos;
    written_.lineMarks.push_back(
        {directive.nextLine, presumed.getLine(), namesFile ? presumed.getFilename() : ""});
  }

  void readDirectiveAndSkipped() {
    Directive directive = lexDirective();
    addDirective(directive);
    if (nextSkipped_ == inclusion_.skipped.end() || nextSkipped_->begin != directive.range.begin) return;
    // One skipped range may hold several branches, whose directives are listed as the others are.
    const Offset end = nextSkipped_++->end;
    Offset branch = directive.nextLine;
    for (unsigned depth = 0; directive.nextLine < end && advance();) {
      if (!isAtDirective()) continue;
      directive = lexDirective();
      if (directive.kind == Trivia::Kind::If) {
        ++depth;
      } else if (depth > 0) {
        if (directive.kind == Trivia::Kind::EndIf) --depth;
      } else if (directive.kind == Trivia::Kind::Else || directive.kind == Trivia::Kind::EndIf) {
        const llvm::StringRef left =
            llvm::StringRef(written_.text).slice(branch, directive.range.begin).rtrim();
        if (!left.empty()) add({branch, branch + static_cast<Offset>(left.size())}, Trivia::Kind::Skipped);
        addDirective(directive);
        branch = directive.nextLine;
      }
    }
  }

  void readPragmaOperator() {
    const Range name = range();
    const Offset resume = lexer_.getCurrentBufferOffset();
    if (advance() && token_.is(clang::tok::l_paren)) {
      for (int depth = 1; depth > 0 && advance();)
        depth += token_.is(clang::tok::l_paren) - token_.is(clang::tok::r_paren);
      add({name.begin, range().end}, Trivia::Kind::Pragma);
    } else {
      written_.pieces.push_back({name, clang::tok::raw_identifier});
      lexer_.seek(resume, false);
    }
  }

  const clang::SourceManager& sources_;
  const Inclusion& inclusion_;
  clang::Lexer lexer_;
  std::vector<Range>::const_iterator nextSkipped_;
  clang::Token token_{};
  bool followsLeadingComment_ = false;
  WrittenText written_;
};

}  // namespace

WrittenText readWrittenText(const clang::Preprocessor& preprocessor, const Inclusion& inclusion) {
  return PieceReader(preprocessor, inclusion).read();
}

}  // namespace weft
