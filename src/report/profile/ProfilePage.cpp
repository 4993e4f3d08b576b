// The page is its data and report/page/profile.js, which draws that.
#include <fmt/core.h>

#include "base/Files.h"
#include "base/Installation.h"
#include "report/Html.h"
#include "report/profile/JsonText.h"
#include "report/profile/Outputs.h"

namespace weft::report {
namespace {

constexpr size_t mostLinesOnPage = 200;

/// `<` occurs only inside strings, where its escape can't end the element.
std::string dataElement(std::string_view id, std::string_view json) {
  std::string html = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (char letter : json) {
    if (letter == '<')
      html += "\\u003c";
    else
      html += letter;
  }
  return html + "</script>\n";
}

std::string drawingData(const Profile& profile, const Analyses& analyses) {
  const auto span = [&](const Trace::Span& one) {
    return fmt::format("{},{},{}", one.start, one.end - one.start, profile.conceptOf[one.mark]);
  };
  const auto lane = [&](const Trace::Thread& thread) { return jsonArray(thread.spans, span); };
  const auto slice = [](const Mix& mix) {
    return jsonArray(mix, [](const auto& one) { return fmt::format("[{},{:.4g}]", one.first, one.second); });
  };
  const auto source = [](const auto& one) {
    return fmt::format(R"({{"file":{},"text":{}}})", jsonString(one.first), jsonString(one.second));
  };
  return fmt::format(R"({{"secondsPerTick":{},"lanes":{},"slices":{},"sources":{}}})",
                     profile.trace.secondsPerTick, jsonArray(profile.trace.threads, lane),
                     jsonArray(analyses.slices, slice), jsonArray(profile.trace.sources, source));
}

std::string findingsHtml(const Profile& profile, const Analyses& analyses) {
  std::string html;
  for (const auto& [heading, lines] : findingsOf(profile, analyses)) {
    html += "<section><h3>" + escapeHtml(heading) + "</h3><ul>";
    for (size_t at = 0; at < std::min(lines.size(), mostLinesOnPage); ++at)
      html += "<li>" + escapeHtml(lines[at]) + "</li>";
    if (lines.size() > mostLinesOnPage) html += "<li>profile.json has the rest.</li>";
    html += "</ul></section>\n";
  }
  return html;
}

}  // namespace

std::string profilePage(const Profile& profile, const Analyses& analyses) {
  const auto part = [](const std::string& name) {
    return readFile(installedPath("share/weft/page/" + name));
  };
  const std::string title = "Profile of " + profile.trace.command;
  std::string body =
      fmt::format("<h1>{}</h1>\n<p class=\"quiet\">{}</p>\n", escapeHtml(title), runSummary(profile));
  for (const std::string& remark : profile.trace.remarks)
    body += "<p class=\"remark\">Note: " + escapeHtml(remark) + ".</p>\n";
  body += part("profile.html") + "<div id=\"findings\">" + findingsHtml(profile, analyses) + "</div>\n";
  body += dataElement("profile", profileJson(profile, analyses));
  body += dataElement("drawing", drawingData(profile, analyses));
  return htmlPage(title, part("profile.css"),
                  body + "<script type=\"module\">\n" + part("profile.js") + "</script>\n");
}

}  // namespace weft::report
