#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "tune/Goal.h"
#include "tune/Search.h"
#include "tune/Space.h"

namespace weft::runtime {

class Job;

struct Input {
  std::string name;
  /// Of the scalar, or of an array's elements.
  int type = WEFT_INT;
  /// Zero for a scalar.
  int elementSize = 0;
};

struct Version {
  std::string name;
  weft_generator generate = nullptr;
  const void* generatorData = nullptr;
  /// A bit for each input that the generated code holds as a constant.
  weft_word bound = 0;
  size_t mostVariants = 16;
  /// Its settings run different copies, which a virtual machine compiles apart.
  bool hasCopies = false;
};

struct Knob {
  std::string name;
  int type = WEFT_INT;
  std::vector<std::string> names;
  /// Empty where it lives in every version.
  std::vector<int> versions;

  bool livesIn(int version) const;
};

/// A version and a setting of the knobs.
struct Configuration {
  int version = 0;
  Setting knobs;

  auto operator<=>(const Configuration&) const = default;
};

/// What a call of a version took in an earlier experiment.
struct Measurement {
  std::vector<double> key;
  int version = 0;
  double seconds = 0;
};

struct Options {
  double budgetShare = 0.01, budgetSeconds = INFINITY, margin = 0.02;
  unsigned warmUp = 0;
  bool background = false, check = false;
  /// From weft_audit.
  int errorMetric = -1, errorNorm = 0;
  unsigned auditEvery = 0;
  std::uint64_t everyCalls = 0;
  double everySeconds = 0;
  bool onTrigger = false, updateApart = false, measureApart = false;
  /// From weft/job.h.
  bool sharesSearch = false, keepsInStep = false;
  double patience = 0;

  bool pointsApart() const { return updateApart || measureApart; }
  /// Whether a choice lasts until an update, not for one call.
  bool holdsChoices() const { return pointsApart() || onTrigger || everyCalls > 1 || everySeconds > 0; }
};

/// All that a site's `describe` said.
struct Description {
  /// Not to be followed outside a call of the site: its library may have been unloaded.
  weft_site* site = nullptr;
  /// `name` is `plainName`, and for a template its arguments.
  std::string name, plainName, identity;
  std::vector<Input> inputs;
  int keyCount = 0;
  std::vector<Version> versions{{"original"}};
  std::vector<Knob> knobs;
  weft_space space;
  std::vector<Metric> metrics{{"time", Metric::Time}};
  std::vector<Goal> states;
  Options options;

  SearchKind search = SearchKind::Model;
  std::function<std::remove_pointer_t<weft_search>> ownSearch;
  std::vector<Configuration> list;
  std::string pointsPath;
  std::vector<Measurement> measurements;

  std::function<int(int, const double*, const weft_input*)> filter;
  std::function<void(weft_space*, const weft_input*)> shape;
  std::function<int(double*, const weft_input*)> rule;
  double (*clock)() = nullptr;
  /// Null for the process's own. A simulation has one for each rank.
  Job* job = nullptr;

  /// For a site in a virtual machine: a number that changes while the machine's compilers work.
  std::uint64_t (*compilerActivity)() = nullptr;
  /// There: whether a call that throws is abandoned by name.
  bool endsEveryCall = false;

  /// The first mistake in it. The site then runs the code as written.
  std::string mistake;

  void complain(std::string problem);
  int addMetric(const std::string& metric);
  /// Ties the goals' fields to metrics and knobs, and fills in the default goal.
  void finish();
};

/// The position of the element with that name, or -1.
template <class Named>
int indexOfName(const std::vector<Named>& list, std::string_view name) {
  for (size_t at = 0; at < list.size(); ++at)
    if (list[at].name == name) return at;
  return -1;
}

class Tuner;

}  // namespace weft::runtime

struct weft_tuner {
  weft::runtime::Description description;
  weft::runtime::Tuner* running = nullptr;
};
