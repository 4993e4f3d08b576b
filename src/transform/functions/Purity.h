#pragma once

#include <string>
#include <vector>

#include "transform/functions/Places.h"

namespace weft {

/// What keeps the result of some code from depending on the values of its arguments alone, its callees
/// included. errno as the math library sets it is left out, and so are paths that throw or never return.
struct Purity {
  struct Effect {
    const Node* at = nullptr;
    /// Completes "it ...".
    std::string reason;
    /// The static variable, parameter or "this" that is written, or written through, if that is the effect.
    std::string written;
    /// Its member, where that is known.
    std::string field;
  };
  /// Of an object that outlives the code and is no constant.
  struct Read {
    const Node* at = nullptr;
    ReachedObject object;
    /// Nothing in the program writes it, as yet.
    bool isSteady = false;
  };

  std::vector<Effect> effects;
  std::vector<Read> reads;
  /// The result may depend on where objects lie, and not only on what they hold.
  bool usesAddresses = false;
};

/// Every file's tree must be fresh.
Purity purityOf(Program& program, const Node& code);

}  // namespace weft
