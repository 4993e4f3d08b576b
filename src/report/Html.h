#pragma once

#include <string>
#include <string_view>

namespace weft::report {

/// For the text of an element or a quoted attribute.
std::string escapeHtml(std::string_view text);

/// A whole page that needs no other file. `title` is text; `style` and `body` are CSS and HTML.
std::string htmlPage(std::string_view title, std::string_view style, std::string_view body);

}  // namespace weft::report
