#include "text/Snippet.h"

namespace weft {
namespace {

Snippet::Group groupOf(Snippet::Group::Kind kind, Snippet content, Range range = {}, Mark mark = 0) {
  return {kind, range, mark, std::make_shared<const Snippet>(std::move(content))};
}

}  // namespace

Snippet::Snippet(std::string text) {
  if (!text.empty()) pieces_.emplace_back(std::move(text));
}

Snippet Snippet::of(Piece piece) {
  Snippet snippet;
  snippet.pieces_.push_back(std::move(piece));
  return snippet;
}

Snippet Snippet::copied(Text text) { return of(std::make_shared<const Text>(std::move(text))); }

Snippet Snippet::moved(Range range) { return of(Moved{range}); }

Snippet Snippet::standingFor(Range range, Snippet text) {
  return of(groupOf(Group::Kind::StandsFor, std::move(text), range));
}

Snippet Snippet::marked(Mark mark, Snippet text) {
  return of(groupOf(Group::Kind::Marked, std::move(text), {}, mark));
}

Snippet Snippet::hidden(Snippet text) { return of(groupOf(Group::Kind::Hidden, std::move(text))); }

Snippet Snippet::shown(Snippet text) { return of(groupOf(Group::Kind::Shown, std::move(text))); }

Snippet& Snippet::operator+=(const Snippet& other) {
  pieces_.insert(pieces_.end(), other.pieces_.begin(), other.pieces_.end());
  return *this;
}

void Snippet::forEachPiece(const std::function<void(const Piece&)>& visit) const {
  for (const Piece& piece : pieces_) {
    visit(piece);
    if (const auto* group = std::get_if<Group>(&piece)) group->content->forEachPiece(visit);
  }
}

std::string Snippet::flatText() const {
  std::string flat;
  forEachPiece([&](const Piece& piece) {
    if (const auto* text = std::get_if<std::string>(&piece)) flat += *text;
    if (const auto* copy = std::get_if<std::shared_ptr<const Text>>(&piece)) flat += (*copy)->str();
  });
  return flat;
}

}  // namespace weft
