#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "report/Wording.h"
#include "report/profile/Outputs.h"

namespace weft::report {
namespace {

constexpr size_t mostTableRows = 25, mostLinesOfFinding = 6;

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string placeText(const Trace::Mark& mark) {
  return fmt::format("{}:{}", mark.file.substr(mark.file.rfind('/') + 1), mark.line);
}

template <class Range, class Write>
std::vector<std::string> linesFor(const Range& range, const Write& write) {
  std::vector<std::string> lines;
  lines.reserve(range.size());
  for (const auto& element : range) lines.push_back(write(element));
  return lines;
}

std::string listText(const std::vector<std::string>& words, size_t most) {
  std::string text;
  for (size_t at = 0; at < std::min(words.size(), most); ++at) text += (at ? ", " : "") + words[at];
  return words.size() > most ? fmt::format("{} and {} more", text, words.size() - most) : text;
}

std::string phaseText(const Profile& profile, const Phase& phase) {
  const auto leader = [&](const auto& one) {
    return profile.concepts[one.first].name + " (" + percent(one.second) + ")";
  };
  return fmt::format("{} to {}: {}", phase.start > 0 ? duration(phase.start) : "start", duration(phase.end),
                     phase.leaders.empty() ? "many concepts" : listText(linesFor(phase.leaders, leader), 4));
}

std::string periodText(const Profile& profile, const Period& period) {
  return fmt::format("{} comes every {}{}, {}", profile.concepts[period.subject].name,
                     duration(period.seconds), period.regularity ? "" : " on average",
                     counted(period.repeats, "time"));
}

std::string successionText(const Profile& profile, const Profile::Pair& pair) {
  const Profile::Concept& first = profile.concepts[pair.first];
  return fmt::format("{} is followed by {} {} ({})", first.name, profile.concepts[pair.second].name,
                     counted(pair.count, "time"),
                     percent(1.0 * pair.count / std::max(first.count, pair.count)));
}

std::string adviceText(const Profile& profile, const Advice& advice) {
  const Profile::Concept& one = profile.concepts[advice.subject];
  const double share = 100 * profile.share(one.self);
  if (advice.parts == 0)
    return fmt::format("merge {} ({:.1f}%) with {}", one.name, share, profile.concepts[advice.partner].name);
  if (advice.subject == profile.unmarked())
    return fmt::format("mark about {} more concepts: {:.1f}% is unmarked", advice.parts, share);
  const auto stretch = [&](size_t mark) {
    const std::string place = placeText(profile.trace.marks[mark]);
    return one.marks.size() == 1 ? place : place + " " + percent(profile.share(profile.markTimes[mark].self));
  };
  return fmt::format("split {} ({:.1f}%) into about {}: {}", one.name, share, advice.parts,
                     listText(linesFor(one.marks, stretch), 3));
}

std::string changeText(const Change& change) {
  if (change.before == 0) return fmt::format("{}: new, {}", change.name, duration(change.after));
  if (change.after == 0) return fmt::format("{}: gone, was {}", change.name, duration(change.before));
  const std::string counts = change.countBefore == change.countAfter
                                 ? ""
                                 : fmt::format("; count {} to {}", change.countBefore, change.countAfter);
  return fmt::format("{}: {} to {} ({:+.0f}%){}", change.name, duration(change.before),
                     duration(change.after), 100 * (change.after / change.before - 1), counts);
}

std::vector<std::string> comparisonLines(const Analyses& analyses) {
  if (analyses.baseline.empty()) return {};
  Change whole{"all threads together"};
  for (const Change& change : analyses.changes) {
    whole.before += change.before;
    whole.after += change.after;
  }
  std::vector<std::string> lines = linesFor(analyses.changes, changeText);
  lines.insert(lines.begin(), changeText(whole));
  return lines;
}

std::string valuesText(const Profile& profile, const Trace::Values& values) {
  const Trace::Mark& mark = profile.trace.marks[values.mark];
  std::vector<std::string> common;
  for (const auto& [value, count] : values.common)
    if (count >= 0.05 * values.count) common.push_back(value + " in " + percent(1.0 * count / values.count));
  const std::string seen = values.least == values.most
                               ? "always " + values.least
                               : fmt::format("{} to {}{}{}", values.least, values.most,
                                             common.empty() ? "" : "; ", listText(common, 3));
  return fmt::format("{} ({}, {}): {}", mark.name, placeText(mark), counted(values.count, "time"), seen);
}

std::string conceptTable(const Profile& profile) {
  std::string text = fmt::format("{:>7} {:>9} {:>9} {:>12}  concept\n", "share", "self", "total", "count");
  const std::span rows(profile.concepts.data(), std::min(profile.concepts.size(), mostTableRows));
  for (const Profile::Concept& one : rows)
    text +=
        fmt::format("{:>6.1f}% {:>9} {:>9} {:>12}  {}\n", 100 * profile.share(one.self), duration(one.self),
                    duration(one.total), one.count ? std::to_string(one.count) : "", one.name);
  if (profile.concepts.size() > rows.size())
    text += fmt::format("  and {}\n", counted(profile.concepts.size() - rows.size(), "smaller concept"));
  return text;
}

}  // namespace

std::string runSummary(const Profile& profile) {
  const size_t threads = profile.trace.threads.size();
  return duration(profile.seconds(profile.trace.length)) +
         (threads > 1 ? fmt::format("; {} on {} lanes", duration(profile.threadSeconds), threads) : "") +
         (profile.trace.isSampled ? "; sampled" : "");
}

std::vector<Finding> findingsOf(const Profile& profile, const Analyses& analyses) {
  const auto each = [&](const auto& range, const auto& write) {
    return linesFor(range, [&](const auto& element) { return write(profile, element); });
  };
  std::vector<Profile::Pair> changes = profile.successions;
  std::erase_if(changes, [](const Profile::Pair& pair) { return pair.first == pair.second; });
  std::vector<Finding> findings = {
      {"Compared with " + analyses.baseline, comparisonLines(analyses)},
      {"Phases", analyses.phases.size() > 1 ? each(analyses.phases, phaseText) : std::vector<std::string>()},
      {"Periods", each(analyses.periods, periodText)},
      {"Successions", each(changes, successionText)},
      {"Values", each(profile.trace.values, valuesText)},
      {fmt::format("For concepts of about {:g}% each", 100 * analyses.granularity),
       each(analyses.advice, adviceText)},
  };
  if (!profile.tooSmall.empty())
    findings.push_back(
        {"Too small to time, so counted for the concept around them", {listText(profile.tooSmall, 8)}});
  std::erase_if(findings, [](const Finding& finding) { return finding.lines.empty(); });
  return findings;
}

std::string profileText(const Profile& profile, const Analyses& analyses) {
  std::string text =
      fmt::format("Profile of {}: {}\n{}", profile.trace.command, runSummary(profile), conceptTable(profile));
  for (const auto& [heading, lines] : findingsOf(profile, analyses)) {
    text += "\n" + heading + "\n";
    const size_t shown = lines.size() > 2 * mostLinesOfFinding ? mostLinesOfFinding : lines.size();
    for (const std::string& line : std::span(lines).first(shown)) text += "  " + line + "\n";
    if (shown < lines.size()) text += fmt::format("  and {} more\n", lines.size() - shown);
  }
  if (!profile.trace.remarks.empty()) text += "\n";
  for (const std::string& remark : profile.trace.remarks) text += "note: " + remark + "\n";
  return text;
}

}  // namespace weft::report
