#include <fmt/core.h>

#include <algorithm>

#include "report/profile/JsonText.h"
#include "report/profile/Outputs.h"

namespace weft::report {
namespace {

std::string placeFields(const Trace::Mark& mark) {
  return fmt::format(R"("kind": {}, "file": {}, "line": {}, "column": {}, "end_line": {})",
                     jsonString(mark.kind), jsonString(mark.file), mark.line, mark.column, mark.endLine);
}

std::string timeFields(double self, double total, std::uint64_t count) {
  return fmt::format(R"("self_seconds": {:.9f}, "total_seconds": {:.9f}, "count": {})", self, total, count);
}

class ProfileWriter {
public:
  explicit ProfileWriter(const Profile& profile) : profile_(profile) {}

  /// An array with an element on each line.
  template <class Range>
  std::string list(const Range& range) const {
    const std::string text = jsonArray(range, [&](const auto& element) { return "\n    " + json(element); });
    return text.size() > 2 ? text.substr(0, text.size() - 1) + "\n  ]" : text;
  }

private:
  std::string name(size_t subject) const { return jsonString(profile_.concepts[subject].name); }

  std::string json(const Profile::Concept& one) const {
    std::vector<size_t> placed = one.marks;
    std::erase_if(placed, [&](size_t mark) { return profile_.trace.marks[mark].file.empty(); });
    const auto place = [&](size_t mark) {
      const Profile::MarkTimes& times = profile_.markTimes[mark];
      return fmt::format("{{{}, {}}}", placeFields(profile_.trace.marks[mark]),
                         timeFields(times.self, times.total, times.count));
    };
    return fmt::format(R"({{"name": {}, {}, "share": {:.6f}, "places": {}}})", jsonString(one.name),
                       timeFields(one.self, one.total, one.count), profile_.share(one.self),
                       jsonArray(placed, place, ", "));
  }

  std::string json(const Trace::Thread& thread) const {
    Mix mix;
    for (const Trace::Times& times : thread.times)
      if (times.self > 0) mix[profile_.conceptOf[times.mark]] += profile_.seconds(times.self);
    const auto part = [&](const auto& one) {
      return fmt::format(R"({{"name": {}, "self_seconds": {:.9f}}})", name(one.first), one.second);
    };
    return fmt::format(
        R"({{"name": {}, "process": {}, "id": {}, "thinned_to_seconds": {:.9f}, "concepts": {}}})",
        jsonString(thread.name), thread.process, thread.id,
        thread.shift ? profile_.seconds(1ULL << thread.shift) : 0, jsonArray(mix, part, ", "));
  }

  std::string json(const Profile::Pair& pair) const {
    return fmt::format(R"({{"from": {}, "to": {}, "count": {}, "seconds": {:.9f}}})", name(pair.first),
                       name(pair.second), pair.count, pair.seconds);
  }

  std::string json(const Phase& phase) const {
    const auto leader = [&](const auto& one) {
      return fmt::format(R"({{"name": {}, "share": {:.3f}}})", name(one.first), one.second);
    };
    return fmt::format(R"({{"start_seconds": {:.9f}, "end_seconds": {:.9f}, "concepts": {}}})", phase.start,
                       phase.end, jsonArray(phase.leaders, leader, ", "));
  }

  std::string json(const Period& period) const {
    return fmt::format(R"({{"name": {}, "seconds": {:.9f}, "repeats": {}, "regularity": {}}})",
                       name(period.subject), period.seconds, period.repeats,
                       period.regularity ? fmt::format("{:.3f}", *period.regularity) : "null");
  }

  std::string json(const Advice& advice) const {
    return advice.parts
               ? fmt::format(R"({{"split": {}, "parts": {}}})", name(advice.subject), advice.parts)
               : fmt::format(R"({{"merge": {}, "with": {}}})", name(advice.subject), name(advice.partner));
  }

  std::string json(const Trace::Values& values) const {
    const Trace::Mark& mark = profile_.trace.marks[values.mark];
    const auto common = [](const auto& one) {
      return fmt::format(R"({{"value": {}, "count": {}}})", one.first, one.second);
    };
    return fmt::format(R"({{"name": {}, {}, "count": {}, "min": {}, "max": {}, "mean": {}, "common": {}}})",
                       jsonString(mark.name), placeFields(mark), values.count, values.least, values.most,
                       values.mean, jsonArray(values.common, common, ", "));
  }

  static std::string json(const Change& change) {
    return fmt::format(
        R"({{"name": {}, "seconds_before": {:.9f}, "seconds_after": {:.9f}, "count_before": {}, "count_after": {}}})",
        jsonString(change.name), change.before, change.after, change.countBefore, change.countAfter);
  }

  static std::string json(const std::pair<const std::string, std::string>& source) {
    return fmt::format(R"({{"file": {}, "lines": {}}})", jsonString(source.first),
                       std::ranges::count(source.second, '\n'));
  }

  static std::string json(const std::string& text) { return jsonString(text); }

  const Profile& profile_;
};

}  // namespace

std::string profileJson(const Profile& profile, const Analyses& analyses) {
  const Trace& trace = profile.trace;
  const ProfileWriter writer(profile);
  std::string text = "{\n  \"format\": 1";
  const auto add = [&](const char* name, const auto& value) {
    text += fmt::format(",\n  \"{}\": {}", name, value);
  };
  add("command", jsonString(trace.command));
  add("complete", trace.isComplete);
  add("sampled", trace.isSampled);
  add("wall_seconds", fmt::format("{:.9f}", profile.seconds(trace.length)));
  add("thread_seconds", fmt::format("{:.9f}", profile.threadSeconds));
  add("remarks", writer.list(trace.remarks));
  add("concepts", writer.list(profile.concepts));
  add("too_small", writer.list(profile.tooSmall));
  add("threads", writer.list(trace.threads));
  add("nestings", writer.list(profile.nestings));
  add("successions", writer.list(profile.successions));
  add("phases", writer.list(analyses.phases));
  add("periods", writer.list(analyses.periods));
  add("values", writer.list(trace.values));
  add("granularity", analyses.granularity);
  add("advice", writer.list(analyses.advice));
  add("comparison", writer.list(analyses.changes));
  add("sources", writer.list(trace.sources));
  return text + "\n}\n";
}

}  // namespace weft::report
