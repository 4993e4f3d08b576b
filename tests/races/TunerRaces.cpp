// Uses every part of the C API from several threads at once. ThreadSanitizer is the judge, and every call
// checks that its choice is one for its own inputs.
#include <array>
#include <chrono>
#include <cstdlib>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "weft/approx.h"
#include "weft/memo.h"
#include "weft/tune.h"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void describeCommon(weft_tuner* tuner) {
  // So that every run explores.
  weft_set_identity(tuner,
                    std::to_string(std::chrono::system_clock::now().time_since_epoch().count()).c_str());
  weft_add_key(tuner, "n", WEFT_INT);
  weft_add_input(tuner, "h", WEFT_ARRAY(WEFT_INT, sizeof(int)));
  weft_add_knob(tuner, "x", WEFT_INT, weft_linear(1, 5, 1), 1);
  int generated = weft_add_version(tuner, "generated");
  weft_bind(tuner, generated, 1);
  weft_set_generator(
      tuner, generated,
      [](const void*, weft_request* request) -> int {
        request->code = [] {};
        return std::exchange(request->job, request) || request->inputs[0].bits % 2 ? WEFT_READY
                                                                                   : WEFT_PENDING;
      },
      nullptr);
}

void describeSearching(weft_tuner* tuner) {
  describeCommon(tuner);
  weft_set_option(tuner, WEFT_BACKGROUND, 1);
  weft_set_option(tuner, WEFT_CHECK, 1);
  weft_add_metric(tuner, "error");
  weft_add_constraint(tuner, nullptr, "error", "<=", 0.5, 0, 0);
}

void describeFramed(weft_tuner* tuner) {
  describeCommon(tuner);
  weft_set_option(tuner, WEFT_MEASURE_APART, 1);
  weft_set_option(tuner, WEFT_UPDATE_APART, 1);
}

std::array<weft_site, 3> sites{{WEFT_SITE("plain", describeCommon), WEFT_SITE("searching", describeSearching),
                                WEFT_SITE("framed", describeFramed)}};

void callSite(size_t site, int key, int value, int depth) {
  static WEFT_THREAD std::array<weft_slot, 3> slots;
  std::array inputs{weft_int(key), weft_array(&value, 1, sizeof value)};
  weft_call call = weft_enter(&sites[site], &slots[site], inputs.data(), 1, 2);
  int result = 0;
  if (weft_checked(call)) weft_check(call, &result, sizeof result);
  do {
    require(!call.choice->code ||
            (weft_same_(inputs[0], call.choice->inputs_) && weft_same_(inputs[1], call.choice->inputs_ + 1)));
    if (depth > 0) callSite(site, key, value, depth - 1);
    if (key == 2 && call.choice->version == 1) weft_guard_failed_at(&sites[site]);
    weft_record(call, 1, 1 / call.choice->reals[0]);
    ++result;
  } while (weft_again(&call));
  require(result == 1);
}

void exercise(int seed) {
  for (int round = 0; round < 150; ++round) {
    weft_update(&sites[2], nullptr);
    weft_call region = weft_start(&sites[2]);
    for (int call = 0; call < 30; ++call) callSite(call % 3, (round + seed) % 4, call % 2, round % 4 == 3);
    weft_leave(region);
    callSite(0, 1000 * seed + round, 0, 0);
    if (round % 50 == 0) weft_set_goal(&sites[1], "error", 1.0 / (1 + seed % 3));
    if (round == 100) weft_flush();
    weft_settled(&sites[round % 3]);
  }
}

/// The table is small at first, so that it grows and entries are replaced while others read them.
std::array<long, 2> remembered(long x) {
  static const weft_memo_shape shape{"remembered", sizeof x, 2 * sizeof x, 4, 64, WEFT_MEMO_RECURSIVE};
  static weft_memo memo = WEFT_MEMO(&shape);
  static WEFT_THREAD weft_memo_lane* lane;
  std::array<long, 2> result{x, -x}, found{};
  if (!weft_memo_wanted(&memo, &lane)) return result;
  WEFT_MEMO_CALL(call, sizeof x);
  weft_memo_add(&call, &x, sizeof x);
  if (weft_memo_find(&call, lane, &found, 0)) return found;
  weft_memo_store(&call, &result);
  return result;
}

/// A version whose error is `off`, under a bound of 1.
double audited(double off) {
  static weft_site site = WEFT_SITE("audited", [](weft_tuner* tuner) {
    weft_add_version(tuner, "rough");
    weft_audit(tuner, WEFT_MAX, 4);
    weft_add_constraint(tuner, nullptr, "error", "<=", 1, 0, 0);
  });
  static WEFT_THREAD weft_slot slot;
  weft_call call = weft_enter(&site, &slot, nullptr, 0, 0);
  double result = 0;
  weft_compare_as(call, WEFT_ARRAY(WEFT_DOUBLE, sizeof result));
  weft_check(call, &result, sizeof result);
  do {
    result = call.choice->version * off;
    weft_record(call, 0, 1e-4 / (1 + call.choice->version));
  } while (weft_again(&call));
  return result;
}

void approximate() {
  for (long at = 0; at < 3000; ++at) {
    require(remembered(at % 90) == std::array{at % 90, -(at % 90)});
    audited(at / 500 % 2 ? 2 : 0.5);
  }
}

}  // namespace

int main() {
  {
    std::array<std::jthread, 3> threads;
    for (std::jthread& thread : threads) thread = std::jthread(approximate);
  }
  // The second wave takes over the lanes of the first.
  for (int wave = 0; wave < 2; ++wave) {
    std::vector<std::jthread> threads(3);
    for (int at = 0; at < 3; ++at) threads[at] = std::jthread(exercise, 3 * wave + at);
  }
  // And this one is still calling when the report is written.
  std::thread([] {
    while (true) callSite(0, 1, 1, 0);
  }).detach();
}
