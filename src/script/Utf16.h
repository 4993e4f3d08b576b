#pragma once

#include <string>
#include <string_view>

/// Between a file's bytes and JavaScript's strings. A byte that is no part of a UTF-8 character becomes the
/// lone surrogate U+DC00 plus that byte, as in Python's "surrogateescape", so any bytes come back as they
/// went.
namespace weft::script {

std::u16string toUtf16(std::string_view bytes);
std::string toBytes(std::u16string_view text);

}  // namespace weft::script
