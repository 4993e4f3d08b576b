#include "report/Html.h"

#include <fmt/core.h>

namespace weft::report {

std::string escapeHtml(std::string_view text) {
  std::string escaped;
  for (char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos)
      escaped += letter;
    else
      escaped += fmt::format("&#{};", static_cast<int>(letter));
  }
  return escaped;
}

std::string htmlPage(std::string_view title, std::string_view style, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     escapeHtml(title), style, body);
}

}  // namespace weft::report
