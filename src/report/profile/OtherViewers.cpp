// The formats of KCachegrind and Perfetto.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/profile/JsonText.h"
#include "report/profile/Outputs.h"

namespace weft::report {
namespace {

long long wholeNanoseconds(double seconds) { return std::llround(seconds * 1e9); }

std::string onOneLine(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return text;
}

/// Names get numbers, so that one which starts with a parenthesis isn't read as a number.
class CallgrindNames {
public:
  std::string operator()(const std::string& name) {
    const auto [place, isNew] = numbers_.emplace(name, numbers_.size() + 1);
    return fmt::format("({}){}", place->second, isNew ? " " + onOneLine(name.empty() ? "???" : name) : "");
  }

private:
  std::map<std::string, size_t> numbers_;
};

}  // namespace

std::string callgrindText(const Profile& profile) {
  std::vector<std::vector<const Profile::Pair*>> calls(profile.concepts.size());
  for (const Profile::Pair& pair : profile.nestings)
    if (pair.count > 0) calls[pair.first].push_back(&pair);
  const auto homeOf = [&](size_t subject) -> const Trace::Mark& {
    return profile.trace.marks[profile.concepts[subject].marks.front()];
  };
  CallgrindNames files, functions;
  std::string body;
  long long sum = 0;
  for (size_t at = 0; at < profile.concepts.size(); ++at) {
    const Trace::Mark& home = homeOf(at);
    body += fmt::format("\nfl={}\nfn={}\n", files(home.file), functions(home.name));
    for (size_t mark : profile.concepts[at].marks) {
      // Readers tell functions apart by their files, so a concept stays in one.
      const Trace::Mark& place = profile.trace.marks[mark];
      const long long self = wholeNanoseconds(profile.markTimes[mark].self);
      body += fmt::format("{} {}\n", place.file == home.file ? place.line : 0, self);
      sum += self;
    }
    for (const Profile::Pair* call : calls[at]) {
      const Trace::Mark& callee = homeOf(call->second);
      body += fmt::format("cfi={}\ncfn={}\ncalls={} {}\n{} {}\n", files(callee.file), functions(callee.name),
                          call->count, callee.line, home.line, wholeNanoseconds(call->seconds));
    }
  }
  return fmt::format(
      "# callgrind format\nversion: 1\ncreator: weft\ncmd: {}\npositions: line\nevent: ns : Nanoseconds\n"
      "events: ns\nsummary: {}\n{}",
      onOneLine(profile.trace.command), sum, body);
}

std::string traceEventJson(const Profile& profile) {
  const Trace& trace = profile.trace;
  std::vector<std::string> names, events;
  names.reserve(trace.marks.size());
  for (const Trace::Mark& mark : trace.marks) names.push_back(jsonString(mark.name));
  for (const Trace::Thread& thread : trace.threads) {
    const std::string ids = fmt::format(R"("pid":{},"tid":{})", thread.process, thread.id);
    events.push_back(fmt::format(R"({{"name":"thread_name","ph":"M",{},"args":{{"name":{}}}}})", ids,
                                 jsonString(thread.name)));
    for (const Trace::Span& span : thread.spans) {
      // Both ends are rounded, and not the length, so that spans still nest.
      const long long start = wholeNanoseconds(profile.seconds(span.start));
      const long long end = wholeNanoseconds(profile.seconds(span.end));
      events.push_back(fmt::format(R"({{"name":{},"cat":"concept","ph":"X","ts":{:.3f},"dur":{:.3f},{}}})",
                                   names[span.mark], start / 1e3, (end - start) / 1e3, ids));
    }
  }
  return fmt::format("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":{}}}\n",
                     jsonArray(events, [](const std::string& event) { return "\n" + event; }));
}

}  // namespace weft::report
