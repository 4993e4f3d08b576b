#include "report/Page.h"

#include <fmt/core.h>

#include "report/Charts.h"
#include "report/Html.h"
#include "report/Wording.h"

namespace weft::report {
namespace {

constexpr size_t mostScenariosOnPage = 100, mostRowsUnfolded = 12;

constexpr std::string_view pageStyle = R"(
:root { color-scheme: light dark; --faint: #8884; --muted: #767676; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 920px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }
h1 { font-size: 1.5em; }
h2 { margin-top: 1.8em; border-bottom: 2px solid var(--faint); }
h3 { margin: 1.8em 0 0; }
section p { margin: .2em 0; }
figure { margin: 1em 0; }
figcaption, summary, .quiet { color: var(--muted); }
summary { cursor: pointer; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .2em .7em; text-align: right; white-space: nowrap; }
.candidates { margin: .6em 0; width: 100%; }
.candidates tr { border-bottom: 1px solid var(--faint); }
.candidates :is(th, td):is(:first-child, :last-child) { text-align: left; white-space: normal; }
.best { font-weight: 600; }
.heat { border-collapse: separate; border-spacing: 2px; font-size: 13px; }
.heat :is(th, td) { text-align: center; padding: .35em .5em; }
.heat .best { outline: 3px solid #e69f00; outline-offset: -2px; }
.key { margin-left: 1em; color: CanvasText; }
i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 50%; }
svg { width: 100%; font-size: 12px; }
svg text { fill: var(--muted); }
circle { opacity: .7; }
.grid { stroke: var(--faint); }
.axis { stroke: var(--muted); }
)";

std::string htmlTable(const Tuner& tuner, const Scenario& scenario, const CandidateTable& table, size_t from,
                      size_t to) {
  std::string html = R"(<div class="wide"><table class="candidates"><tr>)";
  for (const std::string& heading : table.headings) html += "<th>" + escapeHtml(heading) + "</th>";
  for (size_t at = from; at < to; ++at) {
    const CandidateTable::Row& row = table.rows[at];
    const Candidate& candidate = scenario.candidates[row.candidate];
    html += fmt::format("</tr>\n<tr{}><td><i style=\"background:{}\"></i>{}</td>",
                        candidate.status == "best" ? R"( class="best")" : "",
                        colourOf(tuner, candidate.choice.version), escapeHtml(row.cells[0]));
    for (size_t cell = 1; cell < row.cells.size(); ++cell)
      html += "<td>" + escapeHtml(row.cells[cell]) + "</td>";
  }
  return html + "</tr></table></div>\n";
}

std::string scenarioSection(const Tuner& tuner, const Scenario& scenario) {
  std::string html =
      fmt::format("<section><h3>{}</h3><p>{}</p><p class=\"quiet\">{}</p>\n", escapeHtml(label(scenario)),
                  escapeHtml(outcome(scenario)), escapeHtml(progress(scenario)));
  CandidateTable table = tabulate(scenario);
  size_t rows = table.rows.size(), unfolded = std::min(rows, mostRowsUnfolded);
  if (rows > 0) html += htmlTable(tuner, scenario, table, 0, unfolded);
  if (rows > unfolded)
    html += fmt::format("<details><summary>{}</summary>{}</details>\n",
                        counted(rows - unfolded, "more candidate"),
                        htmlTable(tuner, scenario, table, unfolded, rows));
  return html + timelineChart(tuner, scenario) + heatMaps(scenario) + "</section>\n";
}

}  // namespace

std::string toHtml(const Report& report, const std::string& title) {
  std::string body = "<h1>" + escapeHtml(title) + "</h1>\n";
  if (report.tuners.empty()) body += "<p>No tuned site ran.</p>\n";
  for (const Tuner& tuner : report.tuners) {
    body += "<h2>" + escapeHtml(tuner.name) + "</h2>\n";
    for (const std::string& remark : remarks(tuner)) body += "<p>Note: " + escapeHtml(remark) + ".</p>\n";
    if (tuner.scenarios.size() > mostScenariosOnPage)
      body += fmt::format("<p>These are the {} busiest of {}; the text report lists them all.</p>\n",
                          mostScenariosOnPage, counted(tuner.scenarios.size(), "scenario"));
    for (size_t place : busiest(tuner, mostScenariosOnPage))
      body += scenarioSection(tuner, tuner.scenarios[place]);
  }
  return htmlPage(title, pageStyle, body);
}

}  // namespace weft::report
