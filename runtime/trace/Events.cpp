// What marks call. A pair costs two clock reads and little else.
#include "trace/Attachment.h"
#include "trace/TuningConcepts.h"
#include "weft/trace.h"

namespace weft::trace {
namespace {

constexpr weft_scope untimed = -1;
constexpr std::uint64_t reviewEvery = 4096;

weft_mark trialMark{"on", 0, WEFT_CONCEPT, "tuning trials", ""};
weft_mark compileMark{"on", 0, WEFT_CONCEPT, "tuning compiles", ""};

/// Returns the mark's id in the low half and its group in the high; 0 if it is off.
[[gnu::noinline, gnu::cold]] unsigned enrolMark(weft_mark& mark) {
  if (!hasLookedForBuffer) return 0;
  const MarkId id = buffer ? buffer->enrol(mark.kind, mark.name, mark.file, mark.line, mark.column,
                                           mark.end_line, mark.kind >= WEFT_SIGNED_VALUE)
                           : 0;
  __atomic_store_n(&mark.on_, id ? &buffer->marks[id].on : "", __ATOMIC_RELAXED);
  if (id == 0) return 0;
  const unsigned ids = id | unsigned{buffer->marks[id].group} << 16;
  __atomic_store_n(&mark.id_, ids, __ATOMIC_RELEASE);
  return WEFT_IS_ON_(&mark) ? ids : 0;
}

unsigned idsOf(weft_mark& mark) {
  const unsigned ids = __atomic_load_n(&mark.id_, __ATOMIC_ACQUIRE);
  return ids ? ids : enrolMark(mark);
}

/// Null if the thread has none, or this is a signal handler that interrupted an update.
Lane* laneToWrite() {
  Lane* lane = ownLane();
  if (!lane) [[unlikely]]
    lane = claimLane();
  return lane && !lane->isBusy ? lane : nullptr;
}

class Update {
public:
  explicit Update(Lane& lane) : lane_(lane) {
    lane_.isBusy = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Update(const Update&) = delete;
  Update& operator=(const Update&) = delete;
  ~Update() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    lane_.isBusy = false;
  }

private:
  Lane& lane_;
};

[[gnu::noinline, gnu::cold]] void switchOffIfSmall(const Lane& lane, MarkId id) {
  MarkEntry& entry = buffer->marks[id];
  if (entry.kind == WEFT_CONCEPT) return;
  // A sampled clock lags, and what it hasn't charged yet may be this mark's.
  const Ticks most = lane.times[id].total + (buffer->exactly() - lane.last);
  if (most / lane.times[id].outermost * 1'000'000 >= smallestNanoseconds * buffer->ticksPerMillisecond)
    return;
  entry.isTooSmall = true;
  __atomic_store_n(&entry.on, 0, __ATOMIC_RELAXED);
}

std::uint64_t sortingKey(int kind, std::uint64_t bits) {
  constexpr std::uint64_t sign = 1ULL << 63;
  if (kind == WEFT_REAL_VALUE && (bits & sign)) return ~bits;
  return kind == WEFT_REAL_VALUE || kind == WEFT_SIGNED_VALUE ? bits ^ sign : bits;
}

}  // namespace

int beginTrial() { return weft_begin(&trialMark); }

void endTrial(int scope) {
  // A trial that a longjmp or an exception left may have been ended by the concept around it.
  const Lane* lane = scope > 0 ? ownLane() : nullptr;
  if (lane && lane->frames[scope].mark == MarkId(idsOf(trialMark))) weft_end(&scope);
}

void followCompile(int process) {
  if (const unsigned ids = WEFT_IS_ON_(&compileMark) ? idsOf(compileMark) : 0) followProcess(process, ids);
}

extern "C" {

weft_scope weft_begin_(weft_mark* mark) noexcept {
  const unsigned ids = idsOf(*mark);
  Lane* lane = ids ? laneToWrite() : nullptr;
  if (!lane) return untimed;
  const Update update(*lane);
  const MarkId id = ids;
  const unsigned depth = lane->depth;
  // A mark directly inside itself changes no time.
  if (depth >= Lane::deepest || lane->frames[depth].mark == id) {
    lane->wasTooDeep |= depth >= Lane::deepest;
    ++lane->times[id].count;
    return untimed;
  }
  lane->push(depth, id, ids >> 16, [] { return buffer->now(); });
  return depth + 1;
}

void weft_end_(weft_scope scope) noexcept {
  Lane* lane = ownLane();
  if (!lane || lane->isBusy) return;
  const Update update(*lane);
  const unsigned top = scope;
  if (top > lane->depth) return;
  if (top < lane->depth) [[unlikely]]
    lane->unwindTo(top, buffer->now());
  const MarkId id = lane->frames[top].mark;
  if (lane->pop(top, [] { return buffer->now(); }) % reviewEvery == 0) switchOffIfSmall(*lane, id);
}

void weft_count_value_(weft_mark* mark, weft_bits bits) noexcept {
  const MarkId id = idsOf(*mark);
  Lane* lane = id ? laneToWrite() : nullptr;
  if (!lane) return;
  const Update update(*lane);
  lane->tallies[buffer->marks[id].tally].add(sortingKey(mark->kind, bits));
}

void weft_switch_concept(const char* name, int on) noexcept {
  if (buffer && name) buffer->switchConcept(name, on != 0);
}

int weft_concept_depth() noexcept { return ownLane() ? ownLane()->depth : 0; }

void weft_unwind_concepts(int depth) noexcept {
  // The jump may have come from a signal handler that interrupted an update, so the lane may seem busy.
  if (Lane* lane = ownLane()) {
    const Update update(*lane);
    lane->unwindTo(depth, buffer->now());
  }
}

}  // extern "C"
}  // namespace weft::trace
