#pragma once

#include "cli/Command.h"

namespace weft {

Command profileCommand();

}  // namespace weft
