#include "tree/Bitcode.h"

namespace weft {

BitcodeResult Frontend::emitBitcode(const BitcodeRequest&) {
  return {.errors = {{.text = "code in this language can't be generated at run time"}}};
}

}  // namespace weft
