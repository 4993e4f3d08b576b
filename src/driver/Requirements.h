#pragma once

#include <string>
#include <vector>

#include "driver/CompilerArguments.h"
#include "program/Program.h"

/// The link flags that woven code needs, and how an object carries them to a link that runs later.
///
/// An object says what it needs in the name of a hidden, weak symbol. A name, unlike a section's contents,
/// can be found as plain bytes in ELF, in either compiler's LTO objects and in the index of a thin archive.
namespace weft {

/// Link flags, where "-lweft" stands for the runtime, wherever it is installed when the link runs.
using LinkNeeds = std::vector<std::string>;

LinkNeeds linkNeedsOf(const Program& program);

/// Source text for the end of a translation unit; empty if nothing is needed.
std::string linkNeedsMarker(const LinkNeeds& needs);

/// Adds what the objects and static libraries of a link need.
void addLinkNeedsOfInputs(const CompilerArguments& link, LinkNeeds& needs);

/// What to put at the end of a link that has `userFlags`.
std::vector<std::string> linkFlagsFor(const LinkNeeds& needs, const std::vector<std::string>& userFlags);

}  // namespace weft
