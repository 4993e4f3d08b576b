// The half of the C API that describes a tuner.
#include "tune/Description.h"

#include <algorithm>

namespace weft::runtime {
namespace {

const std::vector<Metric>& builtInMetrics() {
  static const auto* metrics = new std::vector<Metric>{{"cpu_time", Metric::CpuTime},
                                                       {"memory", Metric::Memory},
                                                       {"energy", Metric::Energy},
                                                       {"mpi_messages", Metric::Messages},
                                                       {"mpi_bytes", Metric::MessageBytes}};
  return *metrics;
}

void resolve(Description& description, Field& field) {
  field.index = indexOfName(description.metrics, field.name);
  if (field.index >= 0) return;
  if (field.index = indexOfName(description.knobs, field.name); field.index >= 0) {
    field.source = Field::OfKnob;
  } else if (field.name == "throughput") {
    field = {field.name, Field::InverseTime, 0};
  } else if (indexOfName(builtInMetrics(), field.name) >= 0) {
    field.index = description.addMetric(field.name);
  } else {
    field.index = 0;
    description.complain("its goal names '" + field.name + "', which is no metric or knob");
  }
}

std::string stringOf(const char* text) { return text ? text : ""; }

Goal& currentState(weft_tuner* tuner) {
  auto& states = tuner->description.states;
  if (states.empty()) states.push_back({"default"});
  return states.back();
}

template <class Element>
bool isAdded(Description& description, const std::vector<Element>& list, int index, const char* what) {
  if (index >= 0 && index < std::ssize(list)) return true;
  description.complain("it has no " + std::string(what) + " " + std::to_string(index));
  return false;
}

int addKnob(Description& description, Knob knob, const weft_range& range, double initial) {
  Axis axis(range);
  if (axis.size() == 0) {
    description.complain("knob '" + knob.name + "' has an empty range");
    axis = Axis(weft_list(&initial, 1));
  } else if (!axis.spans(initial)) {
    description.complain("the initial value of knob '" + knob.name + "' is outside its range");
  }
  if (indexOfName(description.knobs, knob.name) >= 0)
    description.complain("two knobs are named '" + knob.name + "'");
  description.knobs.push_back(std::move(knob));
  description.space.axes.push_back(std::move(axis));
  description.space.initial.push_back(initial);
  return description.knobs.size() - 1;
}

}  // namespace

bool Knob::livesIn(int version) const {
  return versions.empty() || std::ranges::find(versions, version) != versions.end();
}

void Description::complain(std::string problem) {
  if (mistake.empty()) mistake = std::move(problem);
}

int Description::addMetric(const std::string& metric) {
  if (int known = indexOfName(metrics, metric); known >= 0) return known;
  metrics.push_back({metric});
  return metrics.size() - 1;
}

void Description::finish() {
  if (states.empty()) states.push_back({"default"});
  for (Goal& goal : states) {
    if (goal.terms.empty()) goal = {goal.name, false, false, {{{"time"}}}, goal.constraints};
    for (Term& term : goal.terms) resolve(*this, term.field);
    for (Constraint& constraint : goal.constraints) {
      resolve(*this, constraint.field);
      constraint.audited = options.errorMetric >= 0 && constraint.field.name == "error";
    }
    if (options.errorMetric >= 0 && std::ranges::none_of(goal.constraints, &Constraint::audited))
      complain("it measures an error, and has no bound on it");
  }
  for (Metric& metric : metrics) {
    if (int builtIn = indexOfName(builtInMetrics(), metric.name); builtIn >= 0)
      metric = builtInMetrics()[builtIn];
    if (metric.name == "throughput") metric.kind = Metric::Throughput;
  }
  for (Goal& goal : states)
    goal.followsTime = std::ranges::all_of(goal.terms, [&](const Term& term) {
      return term.field.source != Field::OfKnob && metrics[term.field.index].noisy();
    });
  for (const Configuration& point : list)
    if (point.knobs.size() != knobs.size()) complain("a point was added before the last knob");
  for (const Measurement& measurement : measurements)
    if (std::ssize(measurement.key) != keyCount) complain("a measurement was added before the last key");
  if (!measurements.empty() && metrics.size() > 1)
    complain("it has measurements of time, but other metrics too");
  if (options.keepsInStep && (options.check || options.errorMetric >= 0 || options.holdsChoices() ||
                              std::ranges::any_of(versions, &Version::generate)))
    complain(
        "ranks can't be kept in step with checks, generated code, triggers or points apart from the site");
  if (options.sharesSearch && options.errorMetric >= 0)
    complain("each rank must hold an error bound by itself, so they can't share the search");
  if (options.check && options.measureApart)
    complain("results can't be checked when the measurement is apart from the site");
}

}  // namespace weft::runtime

using namespace weft::runtime;

int weft_add_input(weft_tuner* tuner, const char* name, int type) {
  Description& description = tuner->description;
  Input input{stringOf(name), type & 0xff, type >> 8};
  if (input.type > WEFT_BOOL || input.elementSize < 0)
    description.complain("input '" + input.name + "' has an unknown type");
  if (description.inputs.size() == 64) description.complain("it has more than 64 inputs");
  description.inputs.push_back(std::move(input));
  return description.inputs.size() - 1;
}

int weft_add_key(weft_tuner* tuner, const char* name, int type) {
  Description& description = tuner->description;
  if (description.keyCount++ != std::ssize(description.inputs))
    description.complain("key '" + stringOf(name) + "' was added after an input that is no key");
  return weft_add_input(tuner, name, type);
}

int weft_add_version(weft_tuner* tuner, const char* name) {
  Description& description = tuner->description;
  if (indexOfName(description.versions, stringOf(name)) >= 0)
    description.complain("two versions are named '" + stringOf(name) + "'");
  description.versions.push_back({stringOf(name)});
  return description.versions.size() - 1;
}

void weft_set_identity(weft_tuner* tuner, const char* identity) {
  tuner->description.identity = stringOf(identity);
}

int weft_add_knob(weft_tuner* tuner, const char* name, int type, weft_range range, double initial) {
  return addKnob(tuner->description, {stringOf(name), type}, range, initial);
}

int weft_add_named_knob(weft_tuner* tuner, const char* name, const char* const* names, int count,
                        int initial) {
  Knob knob{stringOf(name)};
  for (int at = 0; at < count; ++at) knob.names.push_back(stringOf(names[at]));
  return addKnob(tuner->description, std::move(knob), weft_linear(0, count - 1, 1), initial);
}

void weft_scope_knob(weft_tuner* tuner, int knob, int version) {
  Description& description = tuner->description;
  if (isAdded(description, description.knobs, knob, "knob"))
    description.knobs[knob].versions.push_back(version);
}

void weft_set_filter(weft_tuner* tuner, int (*allows)(int, const double*, const weft_input*)) {
  tuner->description.filter = allows;
}

void weft_set_ranges(weft_tuner* tuner, void (*shape)(weft_space*, const weft_input*)) {
  tuner->description.shape = shape;
}

void weft_set_rule(weft_tuner* tuner, int (*rule)(double*, const weft_input*)) {
  tuner->description.rule = rule;
}

void weft_set_search(weft_tuner* tuner, const char* name) {
  if (auto kind = searchNamed(stringOf(name)))
    tuner->description.search = *kind;
  else
    tuner->description.complain("there is no search '" + stringOf(name) + "'");
}

void weft_add_point(weft_tuner* tuner, int version, const double* knobs) {
  Description& description = tuner->description;
  if (isAdded(description, description.versions, version, "version"))
    description.list.push_back({version, Setting(knobs, knobs + description.knobs.size())});
}

void weft_set_own_search(weft_tuner* tuner, weft_search search) {
  tuner->description.ownSearch = search;
  tuner->description.search = search ? SearchKind::Own : SearchKind::None;
}

int weft_add_metric(weft_tuner* tuner, const char* name) {
  return tuner->description.addMetric(stringOf(name));
}

void weft_add_state(weft_tuner* tuner, const char* name) {
  tuner->description.states.push_back({stringOf(name)});
}

void weft_set_rank(weft_tuner* tuner, int how) {
  currentState(tuner).maximize = how & WEFT_MAXIMIZE;
  currentState(tuner).geometric = how & WEFT_GEOMETRIC;
}

void weft_add_term(weft_tuner* tuner, const char* field, double coefficient) {
  currentState(tuner).terms.push_back({{stringOf(field)}, coefficient});
}

void weft_add_constraint(weft_tuner* tuner, const char* goal, const char* field, const char* comparison,
                         double value, double confidence, int priority) {
  std::string sign = stringOf(comparison);
  if (sign != "<" && sign != "<=" && sign != ">" && sign != ">=")
    tuner->description.complain("a constraint compares with '" + sign + "', not with <, <=, > or >=");
  auto& constraints = currentState(tuner).constraints;
  constraints.insert(std::ranges::upper_bound(constraints, priority, {}, &Constraint::priority),
                     {stringOf(goal ? goal : field),
                      {stringOf(field)},
                      sign.starts_with('<'),
                      sign.size() == 1,
                      value,
                      confidence,
                      priority});
}

void weft_load_points(weft_tuner* tuner, const char* path) { tuner->description.pointsPath = stringOf(path); }

void weft_add_measurement(weft_tuner* tuner, const double* key, int version, double seconds) {
  Description& description = tuner->description;
  if (!(seconds > 0)) return description.complain("a measurement's time is not above zero");
  if (isAdded(description, description.versions, version, "version"))
    description.measurements.push_back({{key, key + description.keyCount}, version, seconds});
}

void weft_set_option(weft_tuner* tuner, int option, double value) {
  Options& options = tuner->description.options;
  if (!(value >= 0)) return tuner->description.complain("option " + std::to_string(option) + " is negative");
  switch (option) {
    case WEFT_BUDGET_SHARE: options.budgetShare = value; break;
    case WEFT_BUDGET_SECONDS: options.budgetSeconds = value; break;
    case WEFT_MARGIN: options.margin = value; break;
    case WEFT_WARM_UP: options.warmUp = std::min(value, 1e9); break;
    case WEFT_BACKGROUND: options.background = value != 0; break;
    case WEFT_CHECK: options.check = value != 0; break;
    case WEFT_EVERY_CALLS: options.everyCalls = std::min(value, 1e18); break;
    case WEFT_EVERY_MS: options.everySeconds = value / 1000; break;
    case WEFT_ON_TRIGGER: options.onTrigger = value != 0; break;
    case WEFT_UPDATE_APART: options.updateApart = value != 0; break;
    case WEFT_MEASURE_APART: options.measureApart = value != 0; break;
    default: tuner->description.complain("there is no option " + std::to_string(option));
  }
}

void weft_set_clock(weft_tuner* tuner, double (*now)()) { tuner->description.clock = now; }

void weft_set_generator(weft_tuner* tuner, int version, weft_generator generate, const void* data) {
  Description& description = tuner->description;
  if (version == 0) return description.complain("the original can't be generated");
  if (!isAdded(description, description.versions, version, "version")) return;
  description.versions[version].generate = generate;
  description.versions[version].generatorData = data;
}

void weft_bind(weft_tuner* tuner, int version, int input) {
  Description& description = tuner->description;
  if (isAdded(description, description.versions, version, "version") &&
      isAdded(description, description.inputs, input, "input") && input < 64)
    description.versions[version].bound |= weft_word{1} << input;
}

void weft_keep_versions(weft_tuner* tuner, int version, int count) {
  Description& description = tuner->description;
  if (isAdded(description, description.versions, version, "version"))
    description.versions[version].mostVariants = std::max(count, 1);
}
