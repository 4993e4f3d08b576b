#include "report/Charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "report/Html.h"
#include "report/Wording.h"

namespace weft::report {
namespace {

constexpr double chartWidth = 900, chartHeight = 280, plotLeft = 64, plotRight = 884, plotTop = 12,
                 plotBottom = 240;

/// The logarithm of a time, which may have been measured as zero.
double decadeOf(double seconds) { return std::log10(std::clamp(seconds, 1e-9, 1e9)); }

std::string tickLabel(double seconds) {
  for (auto [unit, size] : {std::pair{"s", 1.0}, {"ms", 1e-3}, {"µs", 1e-6}, {"ns", 1e-9}})
    if (seconds >= 0.999 * size) return fmt::format("{:.4g} {}", seconds / size, unit);
  return "0";
}

/// Maps moments and call times to the chart's coordinates. Times are on a logarithmic scale.
struct Plot {
  explicit Plot(const std::vector<TimedCall>& calls) {
    auto [quickest, slowest] = std::ranges::minmax(calls, {}, &TimedCall::seconds);
    auto [earliest, latest] = std::ranges::minmax(calls, {}, &TimedCall::at);
    low = decadeOf(quickest.seconds) - 0.2;
    high = decadeOf(slowest.seconds) + 0.2;
    first = std::clamp(earliest.at, 0.0, 1e9);
    span = std::clamp(latest.at - first, std::max(1e-6, first * 1e-3), 1e9);
  }

  double x(double at) const { return plotLeft + 8 + (plotRight - plotLeft - 16) * (at - first) / span; }
  double y(double seconds) const {
    return plotBottom - (plotBottom - plotTop) * (decadeOf(seconds) - low) / (high - low);
  }

  std::string axes() const {
    std::string svg;
    for (int decade = static_cast<int>(std::floor(low)); decade <= high; ++decade) {
      for (int multiple : {1, 2, 5}) {
        double seconds = multiple * std::pow(10, decade), place = std::log10(seconds);
        if (place < std::max(low, -9.0) || place > high || (multiple > 1 && high - low > 3)) continue;
        svg += fmt::format(
            R"(<path class="grid" d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}" text-anchor="end">{}</text>)",
            plotLeft, y(seconds), plotRight, plotLeft - 8, y(seconds) + 4, tickLabel(seconds));
      }
    }
    double step = std::pow(10, std::floor(std::log10(span / 4)));
    step *= span / step > 20 ? 5 : span / step > 8 ? 2 : 1;
    for (auto tick = static_cast<long>(std::ceil(first / step)); tick * step <= first + span; ++tick)
      svg += fmt::format(
          R"(<path class="axis" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
          x(tick * step), plotBottom, plotBottom + 18, tickLabel(tick * step));
    return svg +
           fmt::format(
               R"(<path class="axis" d="M{} {}H{}"/><text x="{}" y="{}" text-anchor="middle">time since the site's first call</text>)",
               plotLeft, plotBottom, plotRight, (plotLeft + plotRight) / 2, chartHeight - 4);
  }

  double low, high, first, span;
};

/// Numbers in their order, and then names in theirs.
using Level = std::pair<double, std::string>;

Level levelOf(const Candidate& candidate, const std::string& knob) {
  auto value = std::ranges::find(candidate.choice.knobs, knob, &Value::name);
  return value == candidate.choice.knobs.end() ? Level()
                                               : Level(value->number.value_or(INFINITY), value->text);
}

std::string heatCell(const Candidate* candidate, double least, double greatest) {
  if (!candidate) return "<td></td>";
  double seconds = candidate->metric("time")->mean;
  double slowness =
      (decadeOf(seconds) - decadeOf(least)) / std::max(decadeOf(greatest) - decadeOf(least), 0.1);
  double lightness = 30 + 64 * slowness;
  return fmt::format(R"html(<td{} style="background:hsl(210 70% {:.0f}%);color:{}" title="{}">{}</td>)html",
                     candidate->status == "best" ? R"( class="best")" : "", lightness,
                     lightness < 55 ? "#fff" : "#111", escapeHtml(label(candidate->choice)),
                     duration(seconds));
}

std::string heatMap(const std::vector<const Candidate*>& candidates) {
  std::vector<std::pair<std::string, std::set<Level>>> knobs;
  for (const Value& knob : candidates[0]->choice.knobs) {
    auto& levels = knobs.emplace_back(knob.name, std::set<Level>()).second;
    for (const Candidate* candidate : candidates) levels.insert(levelOf(*candidate, knob.name));
  }
  std::ranges::sort(knobs, {},
                    [](const auto& knob) { return std::pair(-std::ssize(knob.second), knob.first); });
  if (knobs.size() < 2 || knobs[1].second.size() < 2) return {};
  const auto& [across, columns] = knobs[0];
  const auto& [down, rows] = knobs[1];
  if (columns.size() * rows.size() > 10000) return {};

  auto timeOf = [](const Candidate* candidate) { return candidate->metric("time")->mean; };
  std::map<std::pair<Level, Level>, const Candidate*> cells;
  for (const Candidate* candidate : candidates) {
    const Candidate*& cell = cells[{levelOf(*candidate, down), levelOf(*candidate, across)}];
    if (!cell || candidate->status == "best" || (cell->status != "best" && timeOf(candidate) < timeOf(cell)))
      cell = candidate;
  }
  auto [quickest, slowest] = std::ranges::minmax(candidates, {}, timeOf);
  std::string html = fmt::format(
      R"(<figure><figcaption>Time of {} by {} and {}{}. Darker is faster; an empty cell was not tried.</figcaption>)"
      R"(<div class="wide"><table class="heat"><tr><td></td><th colspan="{}">{}</th></tr><tr><th>{}</th>)",
      escapeHtml(candidates[0]->choice.version), escapeHtml(across), escapeHtml(down),
      knobs.size() > 2 ? ", at the best values of the other knobs" : "", columns.size(), escapeHtml(across),
      escapeHtml(down));
  for (const Level& column : columns) html += "<th>" + escapeHtml(column.second) + "</th>";
  for (const Level& row : rows) {
    html += "</tr>\n<tr><th>" + escapeHtml(row.second) + "</th>";
    for (const Level& column : columns)
      html += heatCell(cells[{row, column}], timeOf(quickest), timeOf(slowest));
  }
  return html + "</tr></table></div></figure>\n";
}

}  // namespace

std::string colourOf(const Tuner& tuner, const std::string& version) {
  // Grey, and then Okabe and Ito's colours, which colour-blind readers can tell apart.
  constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b8a800"};
  if (version == "original") return "#808080";
  std::set<std::string> earlier;
  for (const Scenario& scenario : tuner.scenarios) {
    for (const Candidate& candidate : scenario.candidates) {
      if (candidate.choice.version == version) return colours[earlier.size() % colours.size()];
      if (candidate.choice.version != "original") earlier.insert(candidate.choice.version);
    }
  }
  return colours[0];
}

std::string timelineChart(const Tuner& tuner, const Scenario& scenario) {
  if (scenario.timeline.empty()) return {};
  Plot plot(scenario.timeline);
  std::map<std::string, std::string> dots;
  for (const TimedCall& call : scenario.timeline) {
    const Choice& choice = scenario.candidates[call.candidate].choice;
    dots[choice.version] +=
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}: {}</title></circle>)",
                    plot.x(call.at), plot.y(call.seconds), escapeHtml(label(choice)), duration(call.seconds));
  }
  std::string legend, marks;
  for (const auto& [version, circles] : dots) {
    std::string colour = colourOf(tuner, version);
    legend += fmt::format(R"( <span class="key"><i style="background:{}"></i>{}</span>)", colour,
                          escapeHtml(version));
    marks += fmt::format("<g fill=\"{}\">{}</g>\n", colour, circles);
  }
  bool isEvery = scenario.timeline.size() >= scenario.calls;
  return fmt::format(
      R"(<figure><figcaption>The time of {}.{}</figcaption>)"
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Call times over the run">{}{}</svg></figure>)",
      isEvery ? "each call" : counted(scenario.timeline.size(), "measured call"), legend, chartWidth,
      chartHeight, plot.axes(), marks);
}

std::string heatMaps(const Scenario& scenario) {
  std::map<std::string, std::vector<const Candidate*>> versions;
  for (const Candidate& candidate : scenario.candidates)
    if (candidate.metric("time") && candidate.status != "wrong")
      versions[candidate.choice.version].push_back(&candidate);
  std::string html;
  for (const auto& [version, candidates] : versions) html += heatMap(candidates);
  return html;
}

}  // namespace weft::report
