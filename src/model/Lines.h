#pragma once

#include "model/Entry.h"

namespace weft::model {

/// What follows `#pragma` in the receiver, with the edits made so far.
std::string pragmaOf(const Call& call);
void setPragma(const Call& call, const std::string& text);

}  // namespace weft::model
