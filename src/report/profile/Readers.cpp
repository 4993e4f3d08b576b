// All of profiling that needs a JSON library.
#include <fmt/core.h>

#include "base/Files.h"
#include "report/JsonCursor.h"
#include "report/profile/Analyses.h"
#include "report/profile/JsonText.h"

namespace weft::report {
namespace {

std::uint64_t placeBelow(const JsonCursor& number, size_t limit) {
  if (number.count() >= limit) number.fail("it refers to something that the trace doesn't have");
  return number.count();
}

std::vector<JsonCursor> tupleOf(const JsonCursor& array, size_t size) {
  std::vector<JsonCursor> parts = array.elements();
  if (parts.size() != size) array.fail(fmt::format("a list of {} is expected", size));
  return parts;
}

void readTraceHeader(const JsonCursor& line, Trace& trace) {
  trace.command = line["command"].text();
  trace.isSampled = line["sampled"].truth();
  trace.isComplete = line["complete"].truth();
  trace.secondsPerTick = line["seconds_per_tick"].number();
  trace.length = line["length"].count();
  for (const JsonCursor& remark : line["remarks"].elements()) trace.remarks.push_back(remark.text());
}

Trace::Thread readThread(const JsonCursor& line, size_t marks) {
  Trace::Thread thread{line["thread"].text(), line["process"].count(), line["id"].count(),
                       static_cast<unsigned>(placeBelow(line["shift"], 64))};
  for (const JsonCursor& times : line["times"].elements()) {
    const auto at = tupleOf(times, 6);
    thread.times.push_back({placeBelow(at[0], marks), at[1].count(), at[2].count(), at[3].count(),
                            at[4].count(), at[5].count()});
  }
  for (const JsonCursor& link : line["links"].elements()) {
    const auto at = tupleOf(link, 5);
    thread.links.push_back({placeBelow(at[0], marks), placeBelow(at[1], marks), placeBelow(at[2], marks),
                            at[3].count(), at[4].count()});
  }
  return thread;
}

void readTraceRecord(const JsonCursor& line, Trace& trace) {
  const size_t marks = trace.marks.size();
  if (line.find("mark")) {
    const auto number = [&](const char* name) { return static_cast<unsigned>(line[name].count()); };
    trace.marks.push_back({line["mark"].text(), line["kind"].text(), line["file"].text(), number("line"),
                           number("column"), number("end_line"), line["cut"].truth()});
  } else if (line.find("thread")) {
    trace.threads.push_back(readThread(line, marks));
  } else if (line.find("values")) {
    Trace::Values values{placeBelow(line["values"], marks), line["count"].count(), dump(line["least"].json()),
                         dump(line["most"].json()), dump(line["mean"].json())};
    for (const JsonCursor& common : line["common"].elements())
      values.common.emplace_back(dump(tupleOf(common, 2)[0].json()), tupleOf(common, 2)[1].count());
    trace.values.push_back(std::move(values));
  } else if (line.find("timeline")) {
    auto& spans = trace.threads[placeBelow(line["timeline"], trace.threads.size())].spans;
    for (const JsonCursor& span : line["spans"].elements()) {
      const auto at = tupleOf(span, 3);
      const std::uint64_t start = placeBelow(at[0], trace.length + 1);
      spans.push_back({start, start + placeBelow(at[1], trace.length - start + 1), placeBelow(at[2], marks)});
    }
  } else if (line.find("source")) {
    trace.sources[line["source"].text()] = line["text"].text();
  }
}

void requireFormatOne(const JsonCursor& format, const std::string& path) {
  if (format.count() != 1)
    throw Error(fmt::format("'{}' has format {}, and this weft reads format 1", path, format.count()),
                "use a later weft");
}

}  // namespace

std::string jsonString(std::string_view text) { return dump(Json(text)); }

Trace readTrace(const std::string& path) {
  const std::string text = readFile(path);
  Trace trace{.marks = {{"unmarked", "concept"}}};
  unsigned number = 0;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    const Document document{path, text.substr(at, end - at)};
    try {
      const Json json = document.parseJson();
      const JsonCursor line(document, json);
      if (number == 0) {
        requireFormatOne(line["weft_trace"], path);
        readTraceHeader(line, trace);
      }
      if (line.find("end")) return trace;
      readTraceRecord(line, trace);
    } catch (const Error& error) {
      if (number == 0 && error.diagnostic().location.file.empty()) throw;
      break;
    }
    ++number;
  }
  if (number == 0)
    throw Error(fmt::format("'{}' is no trace of weft's, or is truncated in its first line", path),
                "'weft profile' writes the trace to events.jsonl in its output folder");
  const bool hasTimeline = !trace.threads.empty() && !trace.threads.front().spans.empty();
  trace.isComplete = false;
  trace.remarks.push_back(
      fmt::format("the trace is truncated or damaged after line {}, and was read that far; {}", number,
                  hasTimeline ? "the totals are whole, but the timeline or the source is not"
                              : "threads may be missing from the totals, and there is no timeline"));
  return trace;
}

Baseline readBaseline(const std::string& path) {
  const Document document{path, readFile(path)};
  const Json json = document.parseJson();
  const JsonCursor root(document, json);
  requireFormatOne(root["format"], path);
  Baseline baseline{path};
  for (const JsonCursor& one : root["concepts"].elements())
    baseline.concepts.push_back({one["name"].text(), one["self_seconds"].number(),
                                 one["total_seconds"].number(), one["count"].count()});
  return baseline;
}

}  // namespace weft::report
