#include <gtest/gtest.h>

#include "tune/Warmth.h"

namespace weft::runtime {
namespace {

/// How many calls of `seconds` are no samples, if the compilers work during the first `busyCalls`.
int coldCalls(Warmth& warmth, double seconds, int busyCalls, bool isNewCode, std::uint64_t activity = 1) {
  int calls = 0;
  while (!warmth.take(seconds, 0, activity += calls < busyCalls, isNewCode)) ++calls;
  return calls;
}

TEST(Warmth, NewCodeWaitsForALongRestAfterTheLastCompile) {
  Warmth warmth;
  EXPECT_EQ(coldCalls(warmth, 0.04, 10, true), 10 + 3);
}

TEST(Warmth, AnotherSettingNeedsAShortRest) {
  Warmth warmth;
  EXPECT_EQ(coldCalls(warmth, 0.004, 1, false), 1 + 3);
}

TEST(Warmth, ALaterCompileAsksForAShortRestAgain) {
  Warmth warmth;
  coldCalls(warmth, 0.004, 1, true);
  EXPECT_EQ(coldCalls(warmth, 0.004, 1, true, 100), 1 + 3);
}

TEST(Warmth, ShortCallsAreCounted) {
  Warmth warmth;
  EXPECT_EQ(coldCalls(warmth, 1e-8, 1, true), 20000);
}

TEST(Warmth, CompilersThatNeverRestAreWaitedOut) {
  Warmth warmth;
  EXPECT_EQ(coldCalls(warmth, 0.25, 1000, true), 8);
}

TEST(Warmth, ACallFullOfPageFaultsIsNoSample) {
  Warmth warmth;
  coldCalls(warmth, 0.04, 1, true);
  EXPECT_FALSE(warmth.take(0.04, 0.02, 2, true));
  EXPECT_TRUE(warmth.take(0.04, 0, 2, true));
}

}  // namespace
}  // namespace weft::runtime
