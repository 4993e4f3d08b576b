#pragma once

#include <string>

#include "weft/jit.h"

namespace weft::jit {

struct Loaded {
  weft_code code = nullptr;
  /// Why there is no code.
  std::string failure;
};

/// Loads a shared library that the generator made, for good, and returns its one function.
///
/// Its undefined symbols are given their addresses before the dynamic linker sees them, so it can share the
/// program's statics: from `symbols`, or else from the libraries that the site's own object can see. It is
/// loaded from a private copy in memory, so a cache that is noexec, or damaged later, does no harm. With a
/// `dumpPath` it is loaded from that file instead, where perf and gdb find it.
Loaded loadGenerated(std::string library, const weft_symbol* symbols, weft_site* site,
                     const std::string& dumpPath);

}  // namespace weft::jit
