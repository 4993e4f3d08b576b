// What the program had put in the variables that tuners have overwritten, so that a new scenario's baseline
// is not another scenario's choice. The table is a cache: a variable that loses its place reads as it is.
#include <weft/site.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

namespace weft::runtime {
namespace {

struct OwnValue {
  std::atomic<std::uint64_t> own;
  /// Of the address, the value that the tuner gave and `own`, so that a torn entry matches nothing.
  std::atomic<std::uint64_t> seal;
};

constinit std::array<OwnValue, 4096> ownValues{};

OwnValue& ownValueAt(weft_word address) { return ownValues[address * 0x9e3779b97f4a7c15 >> 52]; }

std::uint64_t sealOf(weft_word address, double given, std::uint64_t own) {
  return address ^ std::rotl(std::bit_cast<std::uint64_t>(given) * 0xbf58476d1ce4e5b9, 32) ^ own;
}

}  // namespace
}  // namespace weft::runtime

using namespace weft::runtime;

double weft_own_value_(weft_word address, double now) {
  const OwnValue& entry = ownValueAt(address);
  std::uint64_t own = entry.own.load(std::memory_order_relaxed);
  bool isTuners = entry.seal.load(std::memory_order_relaxed) == sealOf(address, now, own);
  return isTuners ? std::bit_cast<double>(own) : now;
}

void weft_overwrite_(weft_word address, double now, double given) {
  auto own = std::bit_cast<std::uint64_t>(weft_own_value_(address, now));
  ownValueAt(address).own.store(own, std::memory_order_relaxed);
  ownValueAt(address).seal.store(sealOf(address, given, own), std::memory_order_relaxed);
}
