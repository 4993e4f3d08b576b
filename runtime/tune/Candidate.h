#pragma once

#include <list>
#include <string>
#include <vector>

#include "tune/Accuracy.h"
#include "tune/Description.h"
#include "tune/Inputs.h"
#include "tune/Warmth.h"

namespace weft::runtime {

/// A weft_choice with the arrays that it points to.
class StoredChoice {
public:
  explicit StoredChoice(const Configuration& configuration, bool asWritten = false);
  StoredChoice(const StoredChoice&) = delete;
  StoredChoice& operator=(const StoredChoice&) = delete;

  const weft_choice* get() const { return &choice_; }

private:
  Setting reals_;
  std::vector<weft_integer> integers_;
  weft_choice choice_;
};

/// One candidate's generated code: a variant for each set of bound values that has earned one.
class GeneratedCode {
public:
  /// The code for these inputs, or null while there is none. `seconds` is the time that calls with these
  /// inputs have lately spent in other code; enough of it earns a compile.
  const weft_choice* find(const Description& description, const weft_choice& plain, Inputs inputs,
                          double seconds);

  /// Every variant that is ready, newest first.
  const weft_choice* chain() const { return chain_; }
  /// Why the generator gave up, if it did.
  const std::string& failure() const { return failure_; }
  bool compiling() const;
  bool neverSought() const { return variants_.empty(); }
  /// Whether the bound values hardly ever repeat.
  bool restless() const { return strangers_ >= 32; }

private:
  struct Variant {
    explicit Variant(Inputs given) : inputs(given) {}

    StoredInputs inputs;
    weft_request request{};
    weft_choice choice{};
    double seconds = 0;
    bool asked = false, failed = false;
  };

  Variant* admit(const Version& version, Inputs inputs, double& seconds);
  void ask(const Version& version, const weft_choice& plain, Variant& variant);

  std::list<Variant> variants_;
  const weft_choice* chain_ = nullptr;
  std::string failure_;
  /// Values that have no variant yet, by hash, with the time spent on them.
  std::vector<std::pair<std::uint64_t, double>> hopefuls_;
  unsigned strangers_ = 0;
};

enum class Verdict {
  Active,
  /// Worse than another, on enough samples.
  Beaten,
  /// So much worse that one sample is enough.
  Hopeless,
  /// Worse in its one sample, and too costly to try again for now.
  Doubted,
  /// Its calls gave no sample: guards failed, or they never returned. Tried again now and then.
  SetAside,
  /// Its result differed from the original's.
  Wrong
};

/// A candidate sampled in this many runs is taken as measured, however noisy it is.
constexpr unsigned settledRuns = 10;

/// A configuration in one scenario, with all that is known of it.
struct Candidate {
  Candidate(const Description& description, Configuration given);

  /// Whether it could ever be run again in this process.
  bool usable() const { return verdict != Verdict::Wrong && code.failure().empty(); }
  bool active() const { return verdict == Verdict::Active && usable(); }
  size_t sampleCount() const { return metrics[0].samples().size(); }
  double time() const { return metrics[0].estimate().mean; }
  void addSample(std::span<const double> sample);
  void forgetSamples();
  void assess(const Goal& goal);

  Configuration configuration;
  StoredChoice choice;
  GeneratedCode code;

  std::vector<Series> metrics;
  Standing standing;
  Accuracy accuracy;
  Verdict verdict = Verdict::Active;
  std::string reason;
  bool checked = false;
  /// How much of the first sample's time a page fault or a busy processor could explain.
  double excuse = 0;
  /// Its time before the conditions changed, or zero.
  double formerTime = 0;
  /// The runs that have sampled it, and the samples not yet in the cache.
  unsigned runs = 0, unsaved = 0;
  bool sampledInThisRun = false;
  /// Its latest sample is of one cold call, and stands only until there is a better one.
  bool provisional = false;
  /// Its first trial is made whatever the budget says.
  bool entitled = false;
  Warmth warmth;

  /// Calls too short for the clock add up to one sample here.
  std::vector<double> batch;
  unsigned batchCalls = 0;
  /// When its first trial began, while that is under way.
  double startedAt = NAN;
  unsigned fruitlessCalls = 0;
  /// How many of its trials other ranks have been asked to make.
  unsigned lent = 0;
  std::uint64_t measuredCalls = 0, guardFailures = 0;
};

}  // namespace weft::runtime
