#pragma once

#include <string>
#include <string_view>

/// Traces hold a hundred thousand records, which are written without a tree of them.
namespace weft::report {

/// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string jsonString(std::string_view text);

/// `[...]` of what `write` gives for each.
template <class Range, class Write>
std::string jsonArray(const Range& range, const Write& write, std::string_view separator = ",") {
  std::string text = "[";
  for (const auto& element : range) {
    if (text.size() > 1) text += separator;
    text += write(element);
  }
  return text + "]";
}

}  // namespace weft::report
