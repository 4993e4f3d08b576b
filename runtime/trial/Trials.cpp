#include "trial/Trials.h"

#include <fcntl.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "trial/Clocks.h"
#include "trial/Contest.h"
#include "tune/CacheFolder.h"
#include "tune/Json.h"

namespace weft::runtime::trial {

bool areOrdered = false;

namespace {

struct Agenda {
  struct Item {
    Order order;
    const Description* heldAt = nullptr;
    const weft_choice* winner = nullptr;
  };

  std::mutex mutex;
  std::vector<Item> items;
  std::string resultsPath;
  double deadline = 0;
  pid_t founder = getpid();
};

Agenda* agenda = nullptr;

__attribute__((constructor)) void readOrders() {
  const char* path = secure_getenv("WEFT_TRIALS");
  const Json json = path ? Json::parse(readWholeFile(path).value_or(""), nullptr, false) : Json();
  if (!json.is_object()) return;
  agenda = new Agenda{.resultsPath = json.at("results"),
                      .deadline = secondsOn(CLOCK_MONOTONIC) + json.at("seconds").get<double>()};
  for (const Json& one : json.at("orders"))
    agenda->items.push_back({{one.at("id"), one.at("tuner"), one.at("key"), one.at("versions"),
                              one.at("calls"), one.at("seconds"), one.at("goesOnWithWinner"),
                              one.value("plainVersion", -1), one.at("argumentBytes")}});
  areOrdered = true;
}

/// Where the frame of the function that holds `returnAddress` ends, and those of its callers begin.
std::uintptr_t callersFramesOf(const void* returnAddress) {
  struct Walk {
    std::uintptr_t address, found = 0;
    bool isNext = false;
  } walk{reinterpret_cast<std::uintptr_t>(returnAddress)};
  auto step = [](_Unwind_Context* frame, void* data) {
    Walk& state = *static_cast<Walk*>(data);
    // This is the stack pointer as the frame made its call, so it ends the frame before.
    state.found = _Unwind_GetCFA(frame);
    return std::exchange(state.isNext, _Unwind_GetIP(frame) == state.address) ? _URC_END_OF_STACK
                                                                              : _URC_NO_REASON;
  };
  _Unwind_Backtrace(step, &walk);
  return walk.found;
}

bool isFor(const Order& order, const Description& description, Inputs inputs) {
  const auto valueOf = [](const weft_input& input) { return static_cast<double>(weft_as_int(input)); };
  return std::ranges::equal(order.key, inputs.first(description.keyCount), {}, {}, valueOf) &&
         order.tuner == description.plainName;
}

}  // namespace

weft_call enter(const Description& description, Inputs inputs, const void* returnAddress) {
  auto item = std::ranges::find_if(agenda->items,
                                   [&](const auto& one) { return isFor(one.order, description, inputs); });
  if (item == agenda->items.end()) return {};
  // Another instantiation of the template has other versions.
  if (const Description* heldAt = __atomic_load_n(&item->heldAt, __ATOMIC_ACQUIRE))
    return {heldAt == &description ? item->winner : nullptr};
  if (getpid() != agenda->founder) return {};
  std::unique_lock lock(agenda->mutex);
  if (item->heldAt) return {};

  const int results = open(agenda->resultsPath.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  auto* contest = new Contest(description, inputs, item->order, results, agenda->deadline,
                              callersFramesOf(returnAddress) + item->order.argumentBytes);
  if (std::optional<weft_call> call = contest->hold()) {
    lock.release();
    return *call;
  }
  close(results);
  item->winner = contest->winner();
  __atomic_store_n(&item->heldAt, &description, __ATOMIC_RELEASE);
  if (std::ranges::all_of(agenda->items, &Agenda::Item::heldAt) ||
      secondsOn(CLOCK_MONOTONIC) > agenda->deadline)
    _exit(0);
  return {item->winner};
}

}  // namespace weft::runtime::trial
