#include "transform/loops/Guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "program/Program.h"
#include "transform/loops/JavaGuard.h"
#include "transform/loops/Packs.h"
#include "transform/loops/RowLoops.h"
#include "transform/loops/ThreadPrinter.h"

namespace weft {
namespace {

constexpr std::string_view rowSortingName = "weft_spans";
constexpr std::string_view rowSortingCode = R"(#ifndef WEFT_SPANS
#define WEFT_SPANS
/* The stretches of memory that a loop nest touches, to test that what it writes overlaps nothing else. */
struct weft_span { unsigned long weft_begin, weft_end; int weft_written; };
struct weft_spans { struct weft_span *weft_all; unsigned long weft_count, weft_room; int weft_failed; };

static __inline__ __attribute__((unused)) void weft_add_span(struct weft_spans *spans, unsigned long begin,
                                                             unsigned long end, int written) {
  struct weft_span *span = spans->weft_count ? spans->weft_all + spans->weft_count - 1 : spans->weft_all;
  if (spans->weft_count && span->weft_end == begin && span->weft_written == written) {
    span->weft_end = end;
    return;
  }
  if (spans->weft_count == spans->weft_room) {
    span = (struct weft_span *)__builtin_realloc(spans->weft_all, (2 * spans->weft_room + 32) * sizeof *span);
    spans->weft_failed |= !span;
    if (!span) return;
    spans->weft_all = span;
    spans->weft_room = 2 * spans->weft_room + 32;
  }
  span = spans->weft_all + spans->weft_count++;
  span->weft_begin = begin;
  span->weft_end = end;
  span->weft_written = written;
}

/* Takes the spans off a heap in the order of their beginnings, and frees them. */
static __inline__ __attribute__((unused)) int weft_spans_apart(struct weft_spans *spans) {
  struct weft_span *heap = spans->weft_all, sinking;
  unsigned long count = spans->weft_count, unsorted = count / 2, touched = 0, written = 0, at, child;
  int apart = !spans->weft_failed;
  while (apart && count > 0) {
    if (unsorted > 0) {
      sinking = heap[--unsorted];
    } else {
      apart = heap->weft_begin >= (heap->weft_written ? touched : written);
      if (heap->weft_end > touched) touched = heap->weft_end;
      if (heap->weft_written) written = heap->weft_end;
      sinking = heap[--count];
    }
    for (at = unsorted; (child = 2 * at + 1) < count; at = child) {
      child += child + 1 < count && heap[child + 1].weft_begin < heap[child].weft_begin;
      if (sinking.weft_begin <= heap[child].weft_begin) break;
      heap[at] = heap[child];
    }
    heap[at] = sinking;
  }
  __builtin_free(heap);
  return apart;
}
#endif)";

using AreaPairs = std::vector<std::pair<int, int>>;

class GuardBuilder {
public:
  GuardBuilder(Printing& printing, const Set& known, std::string indentation)
      : printing_(printing),
        nest_(printing.nest),
        speller_(printing.speller),
        indentation_(std::move(indentation)) {
    guard_.context = passing_ = known;
    pairs_ = printing.areAreasApart ? nest_.mustBeApart : nest_.mustBeApartAnyway;
    for (const auto& [first, second] : pairs_) areas_.insert({first, second});
  }

  Guard build() {
    for (const NestParameter& parameter : nest_.parameters) admit(parameter);
    const Set excluded =
        nest_.invalid | printing_.plan.illegal | (printing_.areAreasApart ? nest_.leavesRow : Set::none());
    const bool allocates = std::ranges::any_of(printing_.storage, &Storage::isAllocated) ||
                           std::ranges::any_of(printing_.buffers, [](const PackBuffer& buffer) {
                             return !buffer.memory.empty();
                           });
    const bool readsObjects =
        speller_.isJava() && (!reaches_.empty() || std::ranges::any_of(nest_.parameters, mayThrowInJava));
    if (!areas_.empty() || !nest_.rangeChecks.empty() || allocates || readsObjects ||
        !(guard_.context & excluded).isEmpty()) {
      const std::string pays = threadsPayInNest(printing_, guard_.context);
      printing_.doThreadsPay = !pays.empty();
      if (!pays.empty()) add(pays);
      // Short runs are left to the original, which makes the rest of the test, and the bounds, simpler.
      Set runs;
      for (const NestLoop& loop : nest_.loops)
        if (const Set both = runs & loop.domain.without(names::varies);
            !(guard_.context & both).implies(excluded))
          runs = both.simplified();
      require(runs);
      for (const std::string& test : tests_) guard_.hasWork += (guard_.hasWork.empty() ? "" : " && ") + test;
    }
    // One piece at a time, since the complement of many is very large.
    for (const Set& piece : excluded.given(guard_.context).pieces()) require(~piece);
    for (const RangeCheck& check : nest_.rangeChecks) requireInRange(check);
    for (const Reach* reach : reaches_) require(reach->area.needs);
    for (const int index : areas_) {
      require(nest_.areas[index].needs);
      for (const Path& pointer : nest_.areas[index].pointers)
        add(speller_.object(pointer, guard_.context) + " != 0");
    }
    for (const Storage& storage : printing_.storage)
      if (storage.isAllocated())
        require(nest_.loops[storage.variable->loops.back()].domain.without(names::varies));
    if (!areas_.empty() || allocates || readsObjects) testAddresses();
    for (const std::string& test : tests_) guard_.test += (guard_.test.empty() ? "" : " && ") + test;
    return std::move(guard_);
  }

  Guard measure(const std::set<int>& areas, const Set& runs) {
    areas_.clear();
    guard_ = build();
    require(runs);
    for (const int index : areas) {
      const Area& area = nest_.areas[index];
      require(area.touched & area.needs);
      for (const Path& pointer : area.pointers) add(speller_.object(pointer, guard_.context) + " != 0");
    }
    for (const int index : areas) guard_.limits[index] = limitsOf(nest_.areas[index], guard_.context);
    guard_.test = fmt::to_string(fmt::join(tests_, " && "));
    return std::move(guard_);
  }

private:
  void add(const std::string& test) {
    if (std::ranges::find(tests_, test) == tests_.end()) tests_.push_back(test);
  }

  void require(const Set& holds) {
    if (passing_.implies(holds)) return;
    passing_ = (passing_ & holds).simplified();
    if (passing_.isEmpty()) throw Obstacle("no run could pass the guard that it would need");
    constexpr std::size_t mostPieces = 6;
    if (passing_.pieces().size() > mostPieces) passing_ = passing_.withoutStrides().hull();
    add(speller_.condition(holds, guard_.context).as(Spelled::Level::And));
    // Everything that is printed later is simplified against the context, which is fast only while that is
    // convex.
    guard_.context = (guard_.context & passing_.withoutStrides().hull()).simplified();
  }

  void admit(const NestParameter& parameter) {
    require(parameter.readable);
    for (const Path& pointer : parameter.pointers)
      add(speller_.object(pointer, guard_.context) + (speller_.isJava() ? " != null" : " != 0"));
    if (parameter.type && parameter.type->size < sizeof(std::int64_t)) return;
    if (!parameter.type || parameter.type->isSigned)
      add(fmt::format("{} >= {}", parameter.text, speller_.wide(-largestParameter)));
    add(fmt::format("{} <= {}", parameter.text,
                    parameter.type && !parameter.type->isSigned ? fmt::format("{}ULL", largestParameter)
                                                                : speller_.wide(largestParameter)));
  }

  void requireInRange(const RangeCheck& check) {
    const Set reached = check.domain.without(names::varies);
    if ((guard_.context & reached).isEmpty()) return;
    const ValueRange extent = extentOf({{check.value, check.domain}}, names::varies);
    require(reached & extent.needs);
    const std::int64_t half = std::int64_t{1} << (std::min<std::uint64_t>(8 * check.type->size, 62) - 1);
    if (extent.least.constant().value_or(-1) < 0)
      add(fmt::format("{} >= {}", speller_.number(extent.least, guard_.context).as(Spelled::Level::Sum),
                      speller_.wide(check.type->isSigned ? -half : 0)));
    add(fmt::format("{} < {}", speller_.number(extent.greatest, guard_.context).as(Spelled::Level::Sum),
                    speller_.wide(check.type->isSigned ? half : 2 * half)));
  }

  std::string sizeOf(const Path& object, const Set& context) const {
    if (const Type* type = object.type(); type && type->size > 0) return std::to_string(type->size);
    Path first = object;
    for (Step& step : first.steps)
      if (step.isIndexed()) step.index = Polynomial();
    return "sizeof " + speller_.object(first, context);
  }

  /// The address at which an area begins, and the one after its end.
  std::pair<std::string, std::string> limitsOf(const Area& area, const Set& context) const {
    const std::string address = speller_.address(area.origin, context);
    const std::string origin =
        "(unsigned long)" + (address.find(" + ") == std::string::npos ? address : "(" + address + ")");
    if (area.isWholeSequence)
      return {origin,
              fmt::format("{} + {} * {}.size()", origin, sizeOf(area.origin, context),
                          speller_.object(area.origin.prefix(area.origin.steps.size() - 1), context))};
    if (area.subscripts.empty()) return {origin, origin + " + " + sizeOf(area.origin, context)};
    std::pair limits{origin, origin};
    const auto advance = [&](std::string& limit, const Polynomial& index, const Path& element) {
      const Spelled count = speller_.number(index, context);
      if (count.text != "0")
        limit += fmt::format(" + {} * (unsigned long){}", sizeOf(element, context),
                             count.as(Spelled::Level::Operand));
    };
    for (const auto& [extent, element] : area.subscripts) {
      advance(limits.first, extent.least, element);
      advance(limits.second,
              &element == &area.subscripts.back().second ? extent.greatest + Affine(1) : extent.greatest,
              element);
    }
    return limits;
  }

  Statements comparePairs(const std::string& passed) {
    Statements code;
    std::map<int, std::pair<std::string, std::string>> limits;
    for (const int index : areas_) {
      const Area& area = nest_.areas[index];
      const Set context = guard_.context & area.touched;
      if (context.isEmpty()) continue;
      const auto [begin, end] = limitsOf(area, context);
      const Type* type = area.origin.type();
      const bool holdsPointers = type && type->kind == Type::Kind::Pointer;
      const std::string name = area.origin.arrayName() + (holdsPointers ? "_pointer" : "");
      const auto& [beginName, endName] =
          limits[index] = {printing_.nameFor(name, "_begin"), printing_.nameFor(name, "_end")};
      const std::string when =
          guard_.context.implies(area.touched)
              ? ""
              : speller_.condition(area.touched, guard_.context).as(Spelled::Level::Or) + " ? ";
      for (const auto& [variable, value] : {std::pair(beginName, begin), std::pair(endName, end)})
        code.add(fmt::format("const unsigned long {} = {}{}{};", variable, when, value,
                             when.empty() ? "" : " : 0"));
    }
    std::string apart;
    for (const auto& [first, second] : pairs_) {
      if (!limits.contains(first) || !limits.contains(second)) continue;
      if (!apart.empty())
        apart += " &&\n" + printing_.deeper(indentation_) + std::string(passed.size() + 3, ' ');
      apart += fmt::format("({} <= {} || {} <= {})", limits[first].second, limits[second].first,
                           limits[second].second, limits[first].first);
    }
    if (apart.empty()) return {};
    code.add(passed + " = " + apart + ";");
    return code;
  }

  Statements sortRows(const std::string& passed) {
    printing_.program.declareOnUse(std::string(rowSortingName), std::string(rowSortingCode));
    const std::string spans = printing_.freshName("spans");
    Statements additions, code;
    RowLoops rows(printing_);
    for (const int index : areas_) {
      const Area& area = nest_.areas[index];
      if ((guard_.context & area.touched).isEmpty()) continue;
      additions.add(rows.over(area, guard_.context, printing_.deeper(indentation_), [&](const Set& context) {
        const auto [begin, end] = limitsOf(area, context);
        return fmt::format("weft_add_span(&{}, {}, {}, {});", spans, begin, end, area.isWritten ? 1 : 0);
      }));
    }
    code.add(fmt::format("struct {} {} = {{0, 0, 0, 0}};", rowSortingName, spans));
    for (const std::string& row : rows.counters()) code.add("long long " + row + ";");
    code += additions;
    code.add(fmt::format("{} = weft_spans_apart(&{});", passed, spans));
    return code;
  }

  void testAddresses() {
    if (const Node* function = nest_.roots.front()->ancestor(Kind::Function);
        function && function->is(Flag::Constexpr))
      throw Obstacle("it needs a test of addresses, which a constexpr function can't make");
    const std::string passed = printing_.freshName("can_reorder");
    std::string first;
    for (const std::string& test : std::exchange(tests_, {passed}))
      first += (first.empty() ? "" : " && ") + test;
    if (speller_.isJava()) {
      guard_.before = testObjects(printing_, {first, guard_.context, reaches_, pairs_}, passed, indentation_);
      return;
    }
    guard_.before.add(fmt::format("int {} = {};", passed, first.empty() ? "1" : first));
    const bool hasRows =
        std::ranges::any_of(areas_, [&](int index) { return !nest_.areas[index].rows.empty(); });
    const Statements tests = hasRows ? sortRows(passed) : comparePairs(passed);
    if (!tests.empty())
      guard_.before.add((first.empty() ? "" : "if (" + passed + ") ") +
                        tests.block(indentation_, printing_.step));
    for (const Storage& storage : printing_.storage) {
      if (!storage.isAllocated()) continue;
      const Type& type = *storage.variable->variable->type->unqualified;
      guard_.before.add(fmt::format(
          "{} = {} ? ({})__builtin_malloc({} * (unsigned long){}) : 0;",
          type.afterName.empty() ? type.declare("*" + storage.name) : type.declare("(*" + storage.name + ")"),
          passed, type.declare(type.afterName.empty() ? "*" : "(*)"), type.size,
          speller_.number(*storage.length, guard_.context).as(Spelled::Level::Operand)));
      guard_.after.add("__builtin_free(" + storage.name + ");");
      add(storage.name);
    }
    for (const PackBuffer& buffer : printing_.buffers) {
      if (buffer.memory.empty()) continue;
      guard_.before.add(fmt::format(
          "void *{} = {} ? __builtin_malloc(sizeof({}) * (unsigned long){} + {}) : 0;", buffer.memory, passed,
          buffer.elementType, speller_.number(buffer.length, guard_.context).as(Spelled::Level::Operand),
          packAlignment));
      guard_.after.add("__builtin_free(" + buffer.memory + ");");
      add(buffer.memory);
    }
  }

  Printing& printing_;
  const Nest& nest_;
  Speller& speller_;
  std::string indentation_;
  /// Holds for all parameters that pass the tests so far.
  Set passing_;
  AreaPairs pairs_;
  std::set<int> areas_;
  std::vector<std::string> tests_;
  std::vector<const Reach*> reaches_ = reachesToGuard(printing_);
  Guard guard_;
};

}  // namespace

Guard buildGuard(Printing& printing, const Set& known, const std::string& indentation) {
  return GuardBuilder(printing, known, indentation).build();
}

Guard measureAreas(Printing& printing, const Set& known, const std::set<int>& areas, const Set& runs,
                   const std::string& indentation) {
  return GuardBuilder(printing, known, indentation).measure(areas, runs);
}

}  // namespace weft
