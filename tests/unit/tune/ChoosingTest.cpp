#include <gtest/gtest.h>
#include <sys/stat.h>

#include <array>
#include <cfenv>

#include <thread>
#include <utility>

#include "SimulatedSite.h"

namespace weft::runtime {
namespace {

void addTwoKnobs(weft_tuner* tuner) {
  weft_add_knob(tuner, "x", WEFT_INT, weft_linear(0, 11, 1), 2);
  weft_add_knob(tuner, "y", WEFT_INT, weft_pow2(1, 512), 1);
}

/// Least at x = 8, y = 32.
double bowl(const weft_choice& choice) {
  return millisecond *
         (1 + 0.3 * std::abs(choice.reals[0] - 8) + 0.3 * std::abs(std::log2(choice.reals[1]) - 5));
}

TEST(Search, EachFindsTheBottomOfABowl) {
  for (auto [name, most] : {std::pair{"model", 70},
                            {"exhaustive", 120},
                            {"random", 120},
                            {"around", 20},
                            {"steepest", 40},
                            {"coordinate", 40}}) {
    SimulatedSite site([&](weft_tuner* tuner) { addTwoKnobs(tuner), weft_set_search(tuner, name); }, bowl);
    site.settle();
    EXPECT_EQ(site.best().knobs, (Setting{8, 32})) << name;
    EXPECT_LE(site.scenario().race().candidates().size(), most) << name;
  }
}

TEST(Search, InTheBackground) {
  SimulatedSite site(
      [](weft_tuner* tuner) { addTwoKnobs(tuner), weft_set_option(tuner, WEFT_BACKGROUND, 1); }, bowl);
  while (site.settle(20) == 20) std::this_thread::sleep_for(std::chrono::microseconds(200));
  std::lock_guard lock(site.tuner().mutex());
  EXPECT_EQ(site.best().knobs, (Setting{8, 32}));
}

TEST(Search, AListIsAllThatIsTried) {
  SimulatedSite site(
      [](weft_tuner* tuner) {
        addTwoKnobs(tuner);
        weft_set_search(tuner, "list");
        for (Setting point : {Setting{7, 16}, {0, 512}}) weft_add_point(tuner, 0, point.data());
      },
      bowl);
  site.settle();
  EXPECT_EQ(site.best().knobs, (Setting{7, 16}));
  EXPECT_EQ(site.scenario().race().candidates().size(), 3);
}

TEST(Search, TheUsersOwnSeesItsTrials) {
  weft_search climb = [](const weft_space* space, int, const weft_trial* trials, int count, double* knobs) {
    if (count > 1 && trials[count - 1].cost > trials[count - 2].cost) return 0;
    knobs[0] = weft_knob_value(space, 0, static_cast<int>(knobs[0]) + 1);
    return 1;
  };
  SimulatedSite site([&](weft_tuner* tuner) { addTwoKnobs(tuner), weft_set_own_search(tuner, climb); }, bowl);
  site.settle();
  EXPECT_EQ(site.best().knobs, (Setting{8, 1}));
  EXPECT_EQ(site.scenario().race().candidates().size(), 8);
}

TEST(Search, ANewScenarioStartsFromTheNearest) {
  SimulatedSite site([](weft_tuner* tuner) { weft_add_knob(tuner, "x", WEFT_INT, weft_linear(0, 9, 1), 5); },
                     nullptr);
  site.cost = [&](const weft_choice& choice) {
    return millisecond * (1 + std::abs(choice.reals[0] - (weft_as_int(site.inputs[0]) < 100 ? 1 : 8)));
  };
  site.settle(100000, 10);
  site.settle(100000, 1000);
  EXPECT_EQ(site.call(20).integers[0], 1);
  EXPECT_EQ(site.call(400).integers[0], 8);
}

TEST(Knobs, HaveEveryKindAndLiveWhereScoped) {
  SimulatedSite site(
      [](weft_tuner* tuner) {
        int version = weft_add_version(tuner, "other");
        std::array names{"rows", "columns", "blocks"};
        weft_scope_knob(tuner, weft_add_knob(tuner, "real", WEFT_DOUBLE, weft_linear(0.1, 0.5, 0.1), 0.1),
                        version);
        weft_scope_knob(tuner, weft_add_named_knob(tuner, "order", names.data(), 3, 0), version);
        weft_add_knob(tuner, "flag", WEFT_BOOL, weft_linear(0, 1, 1), 0);
        weft_set_search(tuner, "exhaustive");
      },
      [](const weft_choice& choice) {
        EXPECT_TRUE(choice.version == 1 || (choice.reals[0] == 0.1 && choice.integers[1] == 0));
        return millisecond * (4 - (choice.reals[0] == 0.3) - (choice.integers[1] == 2) - choice.reals[2]);
      });
  site.settle();
  EXPECT_EQ(site.best(), (Configuration{1, {0.3, 2, 1}}));
  EXPECT_EQ(site.scenario().race().candidates().size(), 2 + 30);
}

TEST(Knobs, KeepToTheirFilterAndToRangesOfTheInputs) {
  SimulatedSite site(
      [](weft_tuner* tuner) {
        addTwoKnobs(tuner);
        weft_set_ranges(tuner, [](weft_space* space, const weft_input* inputs) {
          weft_set_range(space, 1, weft_pow2(2, static_cast<double>(weft_as_int(inputs[0]))), 64);
        });
        weft_set_filter(tuner, [](int, const double* knobs, const weft_input*) -> int {
          return knobs[0] * knobs[1] <= 96;
        });
      },
      nullptr);
  site.cost = [&](const weft_choice& choice) {
    EXPECT_LE(choice.integers[0] * choice.integers[1], 96);
    EXPECT_LE(choice.integers[1], weft_as_int(site.inputs[0]));
    return bowl(choice);
  };
  site.settle(100000, 4);
  site.settle(100000, 64);
  EXPECT_EQ(site.best(0).knobs, (Setting{8, 4}));
  EXPECT_EQ(site.best(1).knobs, (Setting{8, 8}));
}

TEST(Knobs, AMistakeLeavesTheCodeAsWritten) {
  for (auto [range, initial, cause] : {std::tuple{weft_linear(5, 1, 1), 5, "has an empty range"},
                                       {weft_pow2(33, 63), 40, "has an empty range"},
                                       {weft_linear(1, 4, 1), 9, "is outside its range"}}) {
    SimulatedSite site([&](weft_tuner* tuner) { weft_add_knob(tuner, "x", WEFT_INT, range, initial); },
                       [](const weft_choice&) { return millisecond; });
    EXPECT_EQ(site.calls(20).integers[0], initial);
    EXPECT_TRUE(site.call().as_written);
    EXPECT_NE(site.tuner().notes().at(0).find(cause), std::string::npos);
  }
}

TEST(Rules, FixSomeScenariosAndLeaveTheRestToTheSearch) {
  for (const char* search : {"model", "none"}) {
    SimulatedSite site({2 * millisecond, 9 * millisecond, millisecond}, [&](weft_tuner* tuner) {
      weft_set_search(tuner, search);
      weft_set_rule(tuner,
                    [](double*, const weft_input* inputs) { return weft_as_int(inputs[0]) > 0 ? 1 : -1; });
    });
    EXPECT_EQ(site.calls(100, 0).version, search[0] == 'm' ? 2 : 0);
    // Also past the number of scenarios that are kept.
    for (int key = 1; key < 2000; ++key) ASSERT_EQ(site.call(key).version, 1);
    EXPECT_EQ(site.scenario(1).tally().trials, 0);
  }
}

/// Knob k from 1 to 8 takes k milliseconds and has an error of 1 / k.
struct TradeOff : SimulatedSite {
  explicit TradeOff(const Describe& goal)
      : SimulatedSite(
            [&](weft_tuner* tuner) {
              weft_add_knob(tuner, "k", WEFT_INT, weft_linear(1, 8, 1), 8);
              weft_add_metric(tuner, "error");
              goal(tuner);
            },
            [](const weft_choice& choice) { return choice.reals[0] * millisecond; }) {
    during = [this](weft_call call) { weft_record(call, 1, difficulty / call.choice->reals[0]); };
  }

  weft_integer choice() { return calls(3000).integers[0]; }

  double difficulty = 1;
};

TEST(Goals, TheFastestThatMeetsAConstraint) {
  TradeOff site([](weft_tuner* tuner) { weft_add_constraint(tuner, "bound", "error", "<=", 0.25, 0, 0); });
  EXPECT_EQ(site.choice(), 4);
  EXPECT_TRUE(weft_set_goal(&site.site, "bound", 0.5));
  EXPECT_LE(site.call().integers[0], 2);
  EXPECT_EQ(site.choice(), 2);
  EXPECT_FALSE(weft_set_goal(&site.site, "bond", 0.5));
  site.difficulty = 3;
  EXPECT_EQ(site.choice(), 6);
}

TEST(Goals, ConstraintsRelaxByPriority) {
  for (auto [priorityOfTime, expected] : {std::pair{0, 3}, {2, 6}}) {
    TradeOff site([&](weft_tuner* tuner) {
      weft_add_constraint(tuner, nullptr, "error", "<", 0.2, 0, 1);
      weft_add_constraint(tuner, nullptr, "time", "<=", 0.0035, 0, priorityOfTime);
    });
    EXPECT_EQ(site.choice(), expected);
  }
}

TEST(Goals, StatesHaveLinearAndGeometricRanks) {
  TradeOff site([](weft_tuner* tuner) {
    weft_add_state(tuner, "balanced");
    weft_add_term(tuner, "time", 1000);
    weft_add_term(tuner, "error", 9);
    weft_add_state(tuner, "exact");
    weft_set_rank(tuner, WEFT_MAXIMIZE | WEFT_GEOMETRIC);
    weft_add_term(tuner, "throughput", 1);
    weft_add_term(tuner, "k", 2);
  });
  EXPECT_EQ(site.choice(), 3);
  EXPECT_TRUE(weft_set_state(&site.site, "exact"));
  EXPECT_EQ(site.choice(), 8);
  EXPECT_FALSE(weft_set_state(&site.site, "idle"));
}

TEST(Goals, ConfidenceWidensAConstraint) {
  Goal goal{.terms = {{}}, .constraints = {{.value = 1.25, .confidence = 3}}};
  EXPECT_TRUE(goal.assess({{Estimate{1, 0.05}}}, {}).feasible());
  EXPECT_FALSE(goal.assess({{Estimate{1, 0.1}}}, {}).feasible());
}

TEST(Energy, CountersWrap) {
  std::string root = testing::TempDir() + "powercap" + std::to_string(getpid()),
              zone = root + "/intel-rapl:0";
  EXPECT_NE(EnergyMeter(root).problem().find("has no RAPL counters"), std::string::npos);
  mkdir(root.c_str(), 0700);
  mkdir(zone.c_str(), 0700);
  replaceFile(zone + "/max_energy_range_uj", "10000000\n", 0600);
  EXPECT_NE(EnergyMeter(root).problem().find("energy_uj' can't be read"), std::string::npos);
  replaceFile(zone + "/energy_uj", "9000000\n", 0600);
  EnergyMeter meter(root);
  std::vector<std::uint64_t> before = meter.read();
  replaceFile(zone + "/energy_uj", "500000\n", 0600);
  EXPECT_DOUBLE_EQ(meter.joulesSince(before), 1.5);
  for (const std::string& path : {zone + "/energy_uj", zone + "/max_energy_range_uj", zone, root})
    std::remove(path.c_str());
}

TEST(Check, AWrongCandidateIsDroppedAndTheCallerNeverSeesIt) {
  SimulatedSite site({3 * millisecond, millisecond, 2 * millisecond},
                     [](weft_tuner* tuner) { weft_set_option(tuner, WEFT_CHECK, 1); });
  std::array<int, 2> sums{};
  for (int round = 1; round <= 100; ++round) {
    weft_call call = site.enter();
    if (weft_checked(call)) {
      weft_check(call, sums.data(), sizeof sums);
      weft_check(call, &sums[1], sizeof(int));
    }
    do {
      site.work(*call.choice);
      sums[1] += call.choice->version == 1 ? 2 : 1;
    } while (weft_again(&call));
    ASSERT_EQ(sums[1], round);
  }
  EXPECT_EQ(site.candidate(1).verdict, Verdict::Wrong);
  EXPECT_EQ(site.runs[1], 1);
  EXPECT_EQ(site.best().version, 2);
}

TEST(Check, ACheckedCallThatSeemedAbandonedStillGivesTheRightResult) {
  SimulatedSite site({2 * millisecond, millisecond},
                     [](weft_tuner* tuner) { weft_set_option(tuner, WEFT_CHECK, 1); });
  site.call();
  weft_call outer = site.enter();
  ASSERT_TRUE(weft_checked(outer));
  int value = 1;
  weft_check(outer, &value, sizeof value);
  value = 7;
  // From the same depth of the stack, as where the compiler has inlined a recursion.
  site.enter();
  ASSERT_TRUE(weft_again(&outer));
  EXPECT_EQ(outer.choice->version, 0);
  EXPECT_EQ(value, 1);
  EXPECT_FALSE(weft_again(&outer));
}

/// Version 1 is generated, binds input 1 and is ten times faster. A compile takes 30 ms.
struct Specialized : SimulatedSite {
  explicit Specialized(int keep = 16)
      : SimulatedSite({100 * microsecond, 10 * microsecond}, [&](weft_tuner* tuner) {
          weft_bind(tuner, 1, weft_add_input(tuner, "h", WEFT_ARRAY(WEFT_INT, sizeof(int))));
          weft_set_generator(tuner, 1, generate, this);
          weft_keep_versions(tuner, 1, keep);
        }) {
    inputs.push_back(weft_array(&value, 1, sizeof value));
    during = [this](weft_call call) {
      if (call.choice->version == 1) ASSERT_EQ(*static_cast<const int*>(call.choice->inputs_[1].data), value);
    };
  }

  static int generate(const void* data, weft_request* request) {
    const auto& self = *static_cast<const Specialized*>(data);
    if (!request->hot) return WEFT_PENDING;
    if (now - self.compiles.try_emplace(request, now).first->second < 0.03) return WEFT_PENDING;
    request->code = [] {};
    request->failure = "out of registers";
    return self.broken ? WEFT_FAILED : WEFT_READY;
  }

  int value = 1;
  bool broken = false;
  mutable std::map<weft_request*, double> compiles;
};

TEST(Generated, IsCompiledOnlyOnceTheSiteIsHot) {
  Specialized site;
  site.calls(20);
  EXPECT_TRUE(site.compiles.empty());
  EXPECT_TRUE(site.scenario().tooCold());
  EXPECT_LT(site.settle(), 450);
  EXPECT_EQ(site.best().version, 1);
}

TEST(Generated, RunsOnlyForItsOwnValues) {
  for (int keep : {16, 1}) {
    Specialized site(keep);
    site.settle();
    for (int round = 0; round < 5000; ++round) site.value = 1 + round % 3, site.call();
    site.runs.clear();
    for (int round = 0; round < 5000; ++round) site.value = 1 + round % 3, site.call();
    if (keep > 1) EXPECT_EQ(site.runs[1], 5000);
    site.value = 9;
    EXPECT_EQ(site.call().version, 0);
    EXPECT_GT(site.scenario().guardFailures(), 0);
    EXPECT_EQ(site.calls(3000).version, 1);
  }
}

TEST(Generated, ValuesThatKeepChangingBackOff) {
  Specialized site;
  for (site.value = 0; site.value < 20000; ++site.value) site.call();
  EXPECT_LE(site.compiles.size(), 1);
  EXPECT_TRUE(weft_settled(&site.site));
  EXPECT_EQ(site.calls(20000).version, 1);
}

TEST(Generated, AFailureLeavesTheOriginal) {
  Specialized site;
  site.broken = true;
  EXPECT_LT(site.settle(), 450);
  EXPECT_EQ(site.runs[1], 0);
  EXPECT_EQ(site.candidate(1).code.failure(), "out of registers");
}

TEST(Promises, ErrnoAndFloatingPointStateAreKept) {
  static weft_site site{"kept", [](weft_tuner* tuner) { addTwoKnobs(tuner); }};
  weft_slot slot{};
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INEXACT | FE_INVALID | FE_DIVBYZERO);
  int disturbed = 0;
  for (int round = 0; round < 5000; ++round) {
    errno = EDOM;
    weft_call call = weft_enter(&site, &slot, nullptr, 0, 0);
    disturbed += std::exchange(errno, ERANGE) != EDOM;
    weft_leave(call);
    disturbed += errno != ERANGE || std::fetestexcept(FE_ALL_EXCEPT) != 0;
  }
  fedisableexcept(FE_ALL_EXCEPT);
  volatile double tiny = 1e-30;
  EXPECT_GT(1 + tiny, 1);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(disturbed, 0);
}

TEST(Knowledge, ConcurrentProcessesMerge) {
  auto record = [](std::vector<double> ofOriginal, unsigned unsaved, Verdict other) {
    return ScenarioRecord{
        .calls = 1,
        .best = Configuration{0},
        .candidates = {{.configuration = {0}, .samples = {std::move(ofOriginal)}, .unsaved = unsaved},
                       {.configuration = {1}, .verdict = other, .samples = {{}}}}};
  };
  ScenarioRecord saved = record({1}, 0, Verdict::Active);
  saved.absorb(record({1, 2}, 1, Verdict::Wrong));
  saved.absorb(record({1, 3, 4}, 2, Verdict::Active));
  EXPECT_EQ(saved.candidates[0].samples[0], (std::vector<double>{1, 2, 3, 4}));
  EXPECT_EQ(saved.candidates[1].verdict, Verdict::Wrong);
  EXPECT_EQ(saved.calls, 3);
}

}  // namespace
}  // namespace weft::runtime
