#include <gtest/gtest.h>

#include <cstdlib>
#include <utility>

#include "SimulatedSite.h"

namespace weft::runtime {
namespace {

/// Before the runtime reads its settings.
__attribute__((constructor(101))) void clearSettings() {
  setenv("WEFT_CACHE", "off", 1);
  for (const char* name :
       {"WEFT_MODE", "WEFT_FORCE", "WEFT_REPORT", "WEFT_BUDGET", "WEFT_WAIT", "WEFT_POINTS"})
    unsetenv(name);
}

TEST(Race, SettlesOnAClearWinnerInAFewCalls) {
  SimulatedSite site({300 * millisecond, 20 * millisecond, 3 * millisecond});
  EXPECT_LE(site.settle(), 10);
  EXPECT_EQ(site.best().version, 2);
  EXPECT_LE(site.runs[0], 2);
}

TEST(Race, KeepsTheOriginalUnlessBeatenByTheMargin) {
  for (auto [time, winner] : {std::pair{0.99, 0}, {1.0, 0}, {0.95, 1}}) {
    SimulatedSite site({millisecond, time * millisecond});
    EXPECT_LT(site.settle(), 300);
    EXPECT_EQ(site.best().version, winner) << time;
  }
}

TEST(Race, TunesEachScenarioApart) {
  SimulatedSite site({millisecond, millisecond});
  site.cost = [&](const weft_choice& choice) {
    return choice.version == weft_as_int(site.inputs[0]) % 2 ? 1e-4 : 3e-4;
  };
  for (int round = 0; round < 200; ++round)
    for (int key = 0; key < 40; ++key) site.call(key);
  for (int key = 0; key < 40; ++key) EXPECT_EQ(site.call(key).version, key % 2);
  EXPECT_EQ(site.scenario(7).calls(), 201);
}

TEST(Race, OutvotesASlowFirstCall) {
  for (int slowStarter : {0, 1}) {
    SimulatedSite site({2 * millisecond, 2 * millisecond});
    site.seconds[slowStarter] = millisecond;
    site.cost = [&](const weft_choice& choice) {
      return site.seconds[choice.version] *
             (choice.version == slowStarter && site.runs[slowStarter] == 1 ? 12 : 1);
    };
    EXPECT_EQ(site.calls(4000).version, slowStarter);
  }
}

TEST(Race, WarmUpCallsDontCount) {
  SimulatedSite site({millisecond, millisecond / 2},
                     [](weft_tuner* tuner) { weft_set_option(tuner, WEFT_WARM_UP, 5); });
  site.cost = [&](const weft_choice& choice) {
    return site.seconds[choice.version] * (site.runs[choice.version] <= 5 ? 1 + 99 * choice.version : 1);
  };
  site.settle();
  EXPECT_EQ(site.best().version, 1);
}

TEST(Race, TimesShortCallsInBatchesOnACoarseClock) {
  SimulatedSite site({90e-9, 40e-9}, [](weft_tuner* tuner) {
    weft_set_clock(tuner, [] { return std::floor(SimulatedSite::now / microsecond) * microsecond; });
  });
  site.noise = 0.1;
  site.settle();
  EXPECT_EQ(site.best().version, 1);
}

TEST(Noise, PicksWithinFivePercentOfTheBest) {
  int good = 0;
  for (int seed = 0; seed < 40; ++seed) {
    SimulatedSite site({1.2e-3, 1.06e-3, 1.1e-3, 1e-3, 1.5e-3, 1.03e-3});
    site.noise = 0.25;
    site.random.seed(seed);
    site.settle();
    good += site.seconds[site.best().version] <= 1.05e-3;
  }
  EXPECT_GE(good, 38);
}

TEST(Noise, ALuckyStartDoesntDecide) {
  SimulatedSite site({millisecond, 1.3 * millisecond, 1.3 * millisecond});
  site.cost = [&](const weft_choice& choice) {
    return choice.version > 0 && site.runs[choice.version] <= 4 ? 0.5 * millisecond
                                                                : site.seconds[choice.version];
  };
  EXPECT_LT(site.settle(), 5000);
  EXPECT_EQ(site.best().version, 0);
  EXPECT_EQ(site.scenario().race().restarts(), 0);
}

TEST(Noise, SteadyNoiseIsNoDrift) {
  SimulatedSite site({2 * millisecond, millisecond, 1.3 * millisecond});
  site.noise = 0.25;
  site.calls(200000);
  EXPECT_EQ(site.scenario().race().restarts(), 0);
  EXPECT_EQ(site.best().version, 1);
}

TEST(Noise, OutsideLoadDoesntReverseARanking) {
  for (int phase = 0; phase < 24; ++phase) {
    SimulatedSite site({1.3 * millisecond, millisecond});
    int call = phase;
    site.cost = [&](const weft_choice& choice) {
      return site.seconds[choice.version] * (++call / 12 % 2 ? 3 : 1);
    };
    site.settle();
    EXPECT_EQ(site.best().version, 1) << phase;
  }
}

TEST(Drift, MovesWhenTheWinnerTurnsSlow) {
  for (double noise : {0.0, 0.25}) {
    SimulatedSite site({1.6 * millisecond, millisecond, 1.3 * millisecond, 100 * millisecond});
    site.noise = noise;
    EXPECT_EQ(site.calls(3000).version, 1);
    site.seconds[1] *= 2;
    site.calls(200);
    EXPECT_NE(site.best().version, 1);
    EXPECT_EQ(site.calls(2000).version, 2);
    EXPECT_EQ(site.runs[3], 1);
  }
}

TEST(Drift, SearchesAKnobAgain) {
  double ideal = 3;
  SimulatedSite site(
      [](weft_tuner* tuner) { weft_add_knob(tuner, "x", WEFT_INT, weft_linear(0, 15, 1), 0); },
      [&](const weft_choice& choice) { return millisecond * (1 + 0.2 * std::abs(choice.reals[0] - ideal)); });
  EXPECT_EQ(site.calls(5000).integers[0], 3);
  ideal = 13;
  EXPECT_EQ(site.calls(5000).integers[0], 13);
}

TEST(Budget, LosesUnderThreePercentWhereNothingHelps) {
  for (double call : {10 * microsecond, millisecond, 100 * millisecond}) {
    SimulatedSite site({call, 2 * call, 1.05 * call, call});
    double began = SimulatedSite::now;
    site.calls(static_cast<int>(5 / call));
    EXPECT_LT(SimulatedSite::now - began, 5 * 1.03) << call;
  }
}

TEST(Budget, PacesALosingSearchAndLetsAWinningOneRun) {
  auto knob = [](weft_tuner* tuner) {
    weft_add_knob(tuner, "x", WEFT_INT, weft_linear(0, 199, 1), 0);
    weft_set_search(tuner, "exhaustive");
  };
  SimulatedSite losing(knob, [](const weft_choice& choice) { return choice.integers[0] ? 3e-3 : 1e-3; });
  double began = SimulatedSite::now;
  losing.calls(5000);
  EXPECT_LT(SimulatedSite::now - began, 5.1);
  EXPECT_FALSE(weft_settled(&losing.site));
  SimulatedSite winning(knob, [](const weft_choice& choice) { return 1e-3 / (1 + choice.reals[0]); });
  EXPECT_LT(winning.settle(), 1500);
  EXPECT_GT(winning.best().knobs[0], 170);
}

TEST(Budget, TriesAHopelessCandidateOnce) {
  for (double call : {microsecond, millisecond, 100 * millisecond}) {
    SimulatedSite site({call, 100 * call});
    site.calls(20000);
    EXPECT_EQ(site.runs[1], 1) << call;
    EXPECT_EQ(site.candidate(1).verdict, Verdict::Hopeless);
    EXPECT_TRUE(weft_settled(&site.site));
  }
}

TEST(Budget, AHopelessVersionIsntTriedInEveryScenario) {
  SimulatedSite site({millisecond, 100 * millisecond});
  for (int key = 0; key < 200; ++key) site.calls(25, key);
  EXPECT_LE(site.runs[1], 3);
}

TEST(Budget, StopsAtTheCap) {
  SimulatedSite site(
      [](weft_tuner* tuner) {
        weft_add_knob(tuner, "x", WEFT_INT, weft_linear(0, 999, 1), 0);
        weft_set_option(tuner, WEFT_BUDGET_SHARE, 1);
        weft_set_option(tuner, WEFT_BUDGET_SECONDS, 0.01);
      },
      [](const weft_choice& choice) { return choice.integers[0] ? 2e-3 : 1e-3; });
  double began = SimulatedSite::now;
  site.calls(1000);
  EXPECT_NEAR(SimulatedSite::now - began, 1.01, 0.0015);
  EXPECT_TRUE(weft_settled(&site.site));
}

TEST(Settled, RarelyReadsTheClock) {
  static int readings = 0;
  SimulatedSite site({100e-9, 50e-9}, [](weft_tuner* tuner) {
    weft_set_clock(tuner, [] { return ++readings, SimulatedSite::now; });
  });
  site.calls(20000);
  readings = 0;
  site.calls(300000);
  EXPECT_GT(readings, 0);
  EXPECT_LT(readings, 1000);
}

TEST(Scenarios, AFrequentKeyIsTunedAmongManyRareOnes) {
  SimulatedSite site({2e-5, 1e-5});
  for (int key = 1; key < 100000; ++key) site.call(key);
  EXPECT_LE(site.tuner().scenarios().size(), 300);
  EXPECT_TRUE(site.call(123456789).as_written);
  EXPECT_EQ(site.calls(500, -1).version, 1);
}

TEST(Guards, AFailedGuardIsCountedAndIsNoSample) {
  SimulatedSite site({millisecond, millisecond / 4});
  bool overlapping = true;
  site.during = [&](weft_call call) {
    if (overlapping && call.choice->version == 1) weft_guard_failed_at(nullptr);
  };
  site.settle();
  EXPECT_EQ(site.best().version, 0);
  EXPECT_EQ(site.candidate(1).sampleCount(), 0);
  EXPECT_EQ(site.scenario().guardFailures(), site.runs[1]);
  overlapping = false;
  EXPECT_EQ(site.calls(1000).version, 1);
}

TEST(Nesting, ACallThatNeverEndsIsNoSample) {
  SimulatedSite site({millisecond, millisecond / 2});
  for (int call = 0; call < 3000; ++call) {
    weft_call open = site.enter();
    site.work(*open.choice);
    if (call % 3 == 0)
      SimulatedSite::now += 1;
    else
      weft_leave(open);
  }
  EXPECT_EQ(site.best().version, 1);
  EXPECT_NEAR(site.candidate(1).time(), millisecond / 2, 1e-9);
}

TEST(Nesting, RecursionIsTimedAtItsOutermostCall) {
  SimulatedSite site({2e-5, 1e-5});
  std::function<void(int, int)> recurse = [&](int depth, int outer) {
    weft_call call = site.enter();
    EXPECT_TRUE(outer < 0 || outer == call.choice->version);
    site.work(*call.choice);
    for (int child = 0; child < 2 && depth > 0; ++child) recurse(depth - 1, call.choice->version);
    weft_leave(call);
  };
  for (int call = 0; call < 1000; ++call) recurse(4, -1);
  EXPECT_EQ(site.best().version, 1);
  EXPECT_NEAR(site.candidate(1).time(), 31e-5, 1e-9);
  EXPECT_EQ(site.scenario().calls(), 31000);
  EXPECT_EQ(site.scenario().race().restarts(), 0);
}

TEST(Nesting, AnInnerSitesTrialsDontMisleadTheOuter) {
  SimulatedSite inner({10 * millisecond, 50 * millisecond, millisecond});
  SimulatedSite outer({2 * millisecond, millisecond, 3 * millisecond});
  outer.during = [&](weft_call) { inner.call(); };
  outer.calls(2000);
  EXPECT_EQ(inner.best().version, 2);
  EXPECT_EQ(outer.best().version, 1);
  EXPECT_NEAR(outer.candidate(1).time(), 2 * millisecond, 1e-5);
}

TEST(Points, AChoiceIsMadeOnceAFrameAndTimedOverIt) {
  for (bool updateInside : {false, true}) {
    SimulatedSite site({30e-9, 50e-9, 10e-9}, [&](weft_tuner* tuner) {
      weft_set_option(tuner, WEFT_MEASURE_APART, 1);
      weft_set_option(tuner, WEFT_UPDATE_APART, updateInside);
    });
    for (int frame = 0; frame < 300; ++frame) {
      weft_call region = weft_start(&site.site);
      int first = -1;
      for (int pixel = 0; pixel < 1000; ++pixel) {
        if (updateInside && pixel % 100 == 0) weft_update(&site.site, nullptr);
        int version = site.call().version;
        if (pixel == 0) first = version;
        ASSERT_EQ(version, first);
      }
      weft_leave(region);
    }
    EXPECT_TRUE(weft_settled(&site.site));
    EXPECT_EQ(site.best().version, 2);
    EXPECT_NEAR(site.candidate(2).time(), 10 * microsecond, 1e-8);
  }
}

TEST(Points, ScenariosInOneRegionTakeTurns) {
  SimulatedSite site(std::vector<double>(2),
                     [](weft_tuner* tuner) { weft_set_option(tuner, WEFT_MEASURE_APART, 1); });
  site.cost = [&](const weft_choice& choice) {
    return choice.version == weft_as_int(site.inputs[0]) ? 1e-4 : 2e-4;
  };
  for (int frame = 0; frame < 400; ++frame) {
    weft_call region = weft_start(&site.site);
    for (int pixel = 0; pixel < 10; ++pixel) site.call(pixel % 2);
    weft_leave(region);
  }
  EXPECT_TRUE(weft_settled(&site.site));
  EXPECT_EQ(site.best(0).version, 0);
  EXPECT_EQ(site.best(1).version, 1);
}

TEST(Points, AnUpdateGivesWhatTheSiteWillRun) {
  SimulatedSite site(
      [](weft_tuner* tuner) {
        weft_add_knob(tuner, "x", WEFT_INT, weft_linear(1, 4, 1), 1);
        weft_set_option(tuner, WEFT_UPDATE_APART, 1);
      },
      [](const weft_choice& choice) { return millisecond / choice.reals[0]; });
  for (int frame = 0; frame < 100; ++frame) {
    weft_input key = weft_int(0);
    weft_integer variable = weft_update(&site.site, &key)->integers[0];
    for (int call = 0; call < 10; ++call) ASSERT_EQ(site.call().integers[0], variable);
  }
  EXPECT_EQ(site.best().knobs[0], 4);
}

TEST(Triggers, TheChoiceChangesOnlyWhenTriggered) {
  for (int option : {WEFT_EVERY_CALLS, WEFT_EVERY_MS, WEFT_ON_TRIGGER}) {
    SimulatedSite site({millisecond, 0.9 * millisecond, 0.5 * millisecond},
                       [&](weft_tuner* tuner) { weft_set_option(tuner, option, 50); });
    int version = 0;
    double changedAt = SimulatedSite::now;
    for (int call = 0; call < 3000; ++call) {
      if (option == WEFT_ON_TRIGGER && call % 50 == 0) weft_trigger(&site.site);
      double before = SimulatedSite::now;
      int previous = std::exchange(version, site.call().version);
      if (previous == version) continue;
      if (option == WEFT_EVERY_MS)
        EXPECT_GE(before - std::exchange(changedAt, before), 0.0499);
      else
        EXPECT_EQ(call % 50, 0) << option;
    }
    EXPECT_EQ(version, 2) << option;
  }
}

}  // namespace
}  // namespace weft::runtime
