#pragma once

#include <optional>

#include "program/SourceFile.h"

namespace weft {

/// What a source includes to use quotes.
inline constexpr std::string_view stageHeader = "weft/stage.hpp";

/// The user's text with each `$< ... >$` as plain C++; nothing if it has none. The user's bytes keep their
/// origin, and so their lines. Throws Error for a malformed quote.
std::optional<Text> translateQuotes(const SourceFile& file);

}  // namespace weft
