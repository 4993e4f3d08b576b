#include "mpi/JobProfile.h"

#include <span>

#include "trace/Attachment.h"

namespace weft::runtime {
namespace {

/// A profile has, under each mark's description, its self, total and group time in nanoseconds and its two
/// counts.
using MarkTotals = std::array<std::uint64_t, 5>;

void addTotals(Json& marks, const std::string& mark, const MarkTotals& more) {
  MarkTotals sum = marks.value(mark, MarkTotals{});
  for (size_t at = 0; at < sum.size(); ++at) sum[at] += more[at];
  marks[mark] = sum;
}

std::string descriptionOf(const trace::Buffer& buffer, unsigned mark) {
  if (mark == 0) return {};
  const trace::MarkEntry& entry = buffer.marks[mark];
  return textOf({entry.kind, buffer.textAt(entry.name), buffer.textAt(entry.file), entry.line, entry.column,
                 entry.endLine});
}

trace::MarkId markDescribedBy(trace::Buffer& buffer, const std::string& description) {
  if (description.empty()) return 0;
  const Json parts = Json::parse(description);
  return buffer.enrol(parts.at(0), parts.at(1).get<std::string>(), parts.at(2).get<std::string>(),
                      parts.at(3), parts.at(4), parts.at(5), false);
}

}  // namespace

Json profileToSend(int rank) {
  if (!trace::buffer || !trace::isBufferPrivate) return {};
  trace::endOwnLane();
  const trace::Buffer& buffer = *trace::buffer;
  Json marks = Json::object();
  for (const trace::Lane& lane : std::span(buffer.lanes).first(buffer.lanesInUse()))
    for (unsigned mark = 0; mark < buffer.marksInUse(); ++mark)
      if (const trace::Lane::Times& times = lane.times[mark]; times.count || times.self || times.groupTotal)
        addTotals(marks, descriptionOf(buffer, mark),
                  {times.self, times.total, times.groupTotal, times.count, times.outermost});
  return {{"rank", rank}, {"ranks", 1}, {"marks", std::move(marks)}};
}

void addProfile(Json& profiles, Json profile) {
  constexpr size_t mostKeptApart = 64;
  if (profiles.size() < mostKeptApart) return profiles.push_back(std::move(profile));
  Json& last = profiles.back();
  last["ranks"] = last["ranks"].get<unsigned>() + profile["ranks"].get<unsigned>();
  for (const auto& mark : profile["marks"].items()) addTotals(last["marks"], mark.key(), mark.value());
}

void receiveProfile(const Json& profile) {
  trace::Lane* lane = trace::laneForRank(profile.at("rank"));
  if (!lane) return;
  trace::Buffer& buffer = *trace::buffer;
  const double ticksPerNanosecond = static_cast<double>(buffer.ticksPerMillisecond) / 1e6;
  const auto ticks = [&](std::uint64_t nanoseconds) {
    return static_cast<trace::Ticks>(static_cast<double>(nanoseconds) * ticksPerNanosecond);
  };
  lane->threads = profile.at("ranks");
  for (const auto& entry : profile.at("marks").items()) {
    const auto [self, total, groupTotal, count, outermost] = entry.value().get<MarkTotals>();
    const trace::MarkId mark = markDescribedBy(buffer, entry.key());
    trace::Lane::Times& times = lane->times[mark];
    times.self += ticks(self);
    times.total += ticks(total);
    times.count += count;
    times.outermost += outermost;
    lane->times[buffer.marks[mark].group].groupTotal += ticks(groupTotal);
  }
}

}  // namespace weft::runtime
