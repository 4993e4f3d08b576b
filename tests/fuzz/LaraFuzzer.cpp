// Any bytes must translate, with their lines kept, or be rejected with an Error that has a place.

#include <cstdint>
#include <cstdlib>

#include "lara/Lexer.h"
#include "lara/Translate.h"

namespace {

size_t lineEndsIn(std::string_view text) {
  size_t count = 0;
  for (size_t at = 0; at < text.size(); ++at) count += weft::lara::endsLine(text, at);
  return count;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  const std::string_view source(reinterpret_cast<const char*>(data), size);
  for (const auto dialect : {weft::lara::Dialect::Lara, weft::lara::Dialect::JavaScript}) {
    try {
      const weft::lara::Translation translation = weft::lara::translate("fuzz", source, dialect);
      if (lineEndsIn(translation.code) != lineEndsIn(source)) std::abort();
      if (translation.map.originOf(translation.code.size() / 2).line == 0) std::abort();
    } catch (const weft::Error& error) {
      if (error.diagnostic().location.file.empty()) std::abort();
    }
  }
  return 0;
}
