#pragma once

#include "base/Diagnostic.h"
#include "script/Engine.h"

/// Locations and diagnostics as plain objects with the same fields.
namespace weft::script {

/// Undefined for a location with no file.
Js scriptLocation(Engine& engine, const Location& location);
Js scriptDiagnostic(Engine& engine, const Diagnostic& diagnostic);

Location locationFrom(Js location);
Diagnostic diagnosticFrom(Js diagnostic);

}  // namespace weft::script
