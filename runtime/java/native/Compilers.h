#pragma once

#include <cstdint>

namespace weft::java {

/// A number that changes while the JVM's compiler threads run or wait for a processor.
std::uint64_t compilerActivity();

}  // namespace weft::java
