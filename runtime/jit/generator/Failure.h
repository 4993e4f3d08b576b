#pragma once

#include <string>

namespace weft::jit {

/// Answers the program with the reason why it gets no code, and ends the generator.
[[noreturn]] void fail(const std::string& reason);

}  // namespace weft::jit
