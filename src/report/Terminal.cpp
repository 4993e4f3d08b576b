#include "report/Terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/Wording.h"

namespace weft::report {
namespace {

/// A name can't end the line or command the terminal.
std::string printedLine(const std::string& text) {
  std::string line;
  for (unsigned char letter : text)
    line += letter < ' ' || letter == 0x7f ? fmt::format("\\x{:02x}", letter) : std::string(1, letter);
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

std::string printedTable(const CandidateTable& table) {
  std::vector<size_t> widths;
  widths.reserve(table.headings.size());
  for (const std::string& heading : table.headings) widths.push_back(heading.size());
  for (const CandidateTable::Row& row : table.rows)
    for (size_t at = 0; at < widths.size(); ++at) widths[at] = std::max(widths[at], row.cells[at].size());
  auto printRow = [&](const std::vector<std::string>& cells) {
    std::string line = fmt::format("    {:<{}}", cells.front(), widths.front());
    for (size_t at = 1; at + 1 < cells.size(); ++at) line += fmt::format("  {:>{}}", cells[at], widths[at]);
    return printedLine(line + "  " + cells.back());
  };
  std::string text = printRow(table.headings);
  for (const CandidateTable::Row& row : table.rows) text += printRow(row.cells);
  return text;
}

/// Candidates that were dropped for a fault, once for each version and reason.
std::vector<std::string> troubles(const Tuner& tuner) {
  std::vector<std::string> lines;
  for (const Scenario& scenario : tuner.scenarios) {
    for (const Candidate& candidate : scenario.candidates) {
      if (candidate.status != "wrong" && candidate.status != "failed" && candidate.status != "set aside")
        continue;
      std::string line =
          fmt::format("'{}' was {}: {}", candidate.choice.version,
                      candidate.status == "set aside" ? "set aside" : "dropped", candidate.reason);
      if (std::ranges::find(lines, line) == lines.end()) lines.push_back(std::move(line));
    }
  }
  return lines;
}

}  // namespace

std::string toText(const Report& report) {
  std::string text;
  for (const Tuner& tuner : report.tuners) {
    text += (text.empty() ? "" : "\n") + printedLine(tuner.name);
    for (const std::string& remark : remarks(tuner)) text += printedLine("  note: " + remark);
    for (const Scenario& scenario : tuner.scenarios) {
      text += "\n" + printedLine("  " + label(scenario) + ": " + outcome(scenario)) +
              printedLine("  " + progress(scenario));
      if (!scenario.candidates.empty()) text += printedTable(tabulate(scenario));
    }
  }
  return text.empty() ? "No tuned site ran.\n" : text;
}

std::string summarize(const Report& report) {
  constexpr size_t mostScenarios = 12;
  std::string text;
  for (const Tuner& tuner : report.tuners) {
    text += printedLine("weft: " + tuner.name);
    for (size_t place : busiest(tuner, mostScenarios)) {
      const Scenario& scenario = tuner.scenarios[place];
      std::string line = "  " + label(scenario) + ": " + outcome(scenario);
      if (!scenario.settled)
        line += scenario.tooCold ? " (ran too briefly to repay a compile)" : " (still exploring)";
      if (scenario.guardFailures > 0) line += "; " + counted(scenario.guardFailures, "failed guard");
      text += printedLine(line);
    }
    if (tuner.scenarios.size() > mostScenarios)
      text += printedLine("  and " + counted(tuner.scenarios.size() - mostScenarios, "lighter scenario"));
    for (const auto& notes : {troubles(tuner), remarks(tuner)})
      for (const std::string& note : notes) text += printedLine("  note: " + note);
  }
  return text;
}

}  // namespace weft::report
