#include <fmt/core.h>

#include <span>

#include "report/profile/JsonText.h"
#include "report/profile/Trace.h"

namespace weft::report {
namespace {

constexpr size_t spansOnLine = 256;

std::string threadLine(const Trace::Thread& thread) {
  const auto times = [](const Trace::Times& one) {
    return fmt::format("[{},{},{},{},{},{}]", one.mark, one.count, one.outermost, one.self, one.total,
                       one.groupTotal);
  };
  const auto link = [](const Trace::Link& one) {
    return fmt::format("[{},{},{},{},{}]", one.parent, one.previous, one.mark, one.count, one.total);
  };
  return fmt::format(R"({{"thread":{},"process":{},"id":{},"shift":{},"times":{},"links":{}}})",
                     jsonString(thread.name), thread.process, thread.id, thread.shift,
                     jsonArray(thread.times, times), jsonArray(thread.links, link));
}

}  // namespace

std::string traceFileText(const Trace& trace) {
  std::string text;
  const auto add = [&](const std::string& line) { text += line + '\n'; };
  add(fmt::format(
      R"({{"weft_trace":1,"command":{},"sampled":{},"complete":{},"seconds_per_tick":{},"length":{},"remarks":{}}})",
      jsonString(trace.command), trace.isSampled, trace.isComplete, trace.secondsPerTick, trace.length,
      jsonArray(trace.remarks, jsonString)));
  for (const Trace::Mark& mark : std::span(trace.marks).subspan(1))
    add(fmt::format(R"({{"mark":{},"kind":"{}","file":{},"line":{},"column":{},"end_line":{},"cut":{}}})",
                    jsonString(mark.name), mark.kind, jsonString(mark.file), mark.line, mark.column,
                    mark.endLine, mark.wasCut));
  for (const Trace::Thread& thread : trace.threads) add(threadLine(thread));
  for (const Trace::Values& values : trace.values)
    add(fmt::format(R"({{"values":{},"count":{},"least":{},"most":{},"mean":{},"common":{}}})", values.mark,
                    values.count, values.least, values.most, values.mean,
                    jsonArray(values.common, [](const auto& one) {
                      return fmt::format("[{},{}]", one.first, one.second);
                    })));
  const auto span = [](const Trace::Span& one) {
    return fmt::format("[{},{},{}]", one.start, one.end - one.start, one.mark);
  };
  for (size_t thread = 0; thread < trace.threads.size(); ++thread) {
    for (std::span rest = trace.threads[thread].spans; !rest.empty();) {
      const size_t count = std::min(rest.size(), spansOnLine);
      add(fmt::format(R"({{"timeline":{},"spans":{}}})", thread, jsonArray(rest.first(count), span)));
      rest = rest.subspan(count);
    }
  }
  for (const auto& [path, source] : trace.sources)
    add(fmt::format(R"({{"source":{},"text":{}}})", jsonString(path), jsonString(source)));
  add(R"({"end":true})");
  return text;
}

}  // namespace weft::report
