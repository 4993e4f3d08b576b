#include "program/SourceFile.h"

#include "program/Revision.h"

namespace weft {

SourceFile::SourceFile(Identity identity, std::string original)
    : identity_(std::move(identity)),
      original_(std::move(original)),
      revision_(std::make_unique<Revision>(Text(original_, Origin{}))) {}

SourceFile::~SourceFile() = default;

const Text& SourceFile::text() const { return revision_->editedText(); }

bool SourceFile::isChanged() const { return isNew() || text().str() != original_; }

const LineIndex& SourceFile::lines() const {
  if (!lines_) lines_.emplace(original_);
  return *lines_;
}

void SourceFile::noteReplacement(Range range, CauseId cause) {
  const Text& written = revision_->written();
  const MacroMap& macros = revision_->macros();
  replacements_.push_back({written.originAt(macros.writtenOffset(range.begin)).offset,
                           written.originAt(macros.writtenEnd(range.end) - 1).offset, cause});
}

std::vector<LineMark> SourceFile::lineMarks() const {
  if (isNew() || !isChanged()) return {};
  return marksKeepingLines(text(), lines(), ownLineMarks_);
}

std::string SourceFile::textWithLineDirectives(const std::string& shownName) const {
  return withLineDirectives(text().str(), lineMarks(), shownName);
}

Location SourceFile::locationAt(Offset original) const {
  const unsigned line = lines().lineOf(original);
  return {name(), line, original - lines().startOf(line) + 1};
}

}  // namespace weft
