#include "text/MacroGate.h"

#include <algorithm>

namespace weft {
namespace {

/// Whether `text`, put inside a macro's argument, could end the argument or bring a directive into it.
bool breaksArgument(std::string_view text) {
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (quote) {
      if (byte == '\\') ++at;
      if (byte == quote) quote = 0;
    } else if (byte == '"' || byte == '\'') {
      quote = byte;
    } else if (byte == '#' || (byte == ',' && depth == 0) || text.substr(at).starts_with("//") ||
               text.substr(at).starts_with("/*") || (byte == ')' && depth == 0)) {
      return true;
    } else {
      depth += (byte == '(') - (byte == ')');
    }
  }
  return depth != 0 || quote;
}

bool breaksArgument(const Edit& edit, const MacroMap& macros) {
  const Snippet all = edit.before + edit.replacement.value_or(Snippet()) + edit.after;
  bool moves = false;
  all.forEachPiece(
      [&](const Snippet::Piece& piece) { moves |= std::holds_alternative<Snippet::Moved>(piece); });
  const std::string_view replaced =
      std::string_view(macros.text()).substr(edit.anchor.begin, edit.anchor.size());
  return moves || breaksArgument(all.flatText()) || (edit.replacement && breaksArgument(replaced));
}

}  // namespace

std::vector<const Expansion*> expansionsOpenedBy(const Edit& edit, const MacroMap& macros) {
  std::vector<const Expansion*> holders = macros.atEndsOf(edit.anchor), opened;
  if (holders.empty()) return opened;
  const bool writesAtBegin = edit.replacement || !edit.before.empty();
  const bool writesAtEnd = edit.replacement || !edit.after.empty();
  bool unsafe = breaksArgument(edit, macros);
  // From the inside out, since an opened expansion becomes part of the argument around it.
  std::ranges::sort(holders, std::greater());
  for (const Expansion* expansion : holders) {
    const Range expanded = expansion->expanded;
    const bool opens = argumentHolding(*expansion, edit.anchor)
                           ? unsafe
                           : (writesAtBegin && expanded.surrounds(edit.anchor.begin)) ||
                                 (writesAtEnd && expanded.surrounds(edit.anchor.end));
    if (!opens) continue;
    opened.push_back(expansion);
    unsafe =
        unsafe || breaksArgument(std::string_view(macros.text()).substr(expanded.begin, expanded.size()));
  }
  return opened;
}

std::vector<const Expansion*> expansionsCutBy(Range range, const MacroMap& macros) {
  std::vector<const Expansion*> cut = macros.atEndsOf(range);
  std::erase_if(cut, [&](const Expansion* expansion) {
    return range.contains(expansion->expanded) || argumentHolding(*expansion, range);
  });
  return cut;
}

}  // namespace weft
