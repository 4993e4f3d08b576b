#pragma once

#include "script/Engine.h"

namespace weft::script {

/// Adds the functions for files and processes to `native`; library/host.d.ts describes them.
void addSystemFunctions(Engine& engine, Js native);

}  // namespace weft::script
