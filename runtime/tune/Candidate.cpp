#include "tune/Candidate.h"

#include <algorithm>
#include <utility>

namespace weft::runtime {
namespace {

/// The time that calls must have spent before a compile is started for them.
constexpr double compileWorthSeconds = 0.004;

}  // namespace

StoredChoice::StoredChoice(const Configuration& configuration, bool asWritten) : reals_(configuration.knobs) {
  for (double value : reals_) integers_.push_back(std::llround(value));
  choice_ = {.version = configuration.version,
             .as_written = asWritten,
             .integers = integers_.data(),
             .reals = reals_.data()};
}

const weft_choice* GeneratedCode::find(const Description& description, const weft_choice& plain,
                                       Inputs inputs, double seconds) {
  const Version& version = description.versions[plain.version];
  if (!failure_.empty() || hasHugeArray(inputs, version.bound)) {
    ++strangers_;
    return nullptr;
  }
  auto found = std::ranges::find_if(variants_, [&](const Variant& known) {
    return sameInputs(inputs, known.inputs.data(), version.bound);
  });
  Variant* variant = found != variants_.end() ? &*found : admit(version, inputs, seconds);
  if (!variant || variant->failed) return nullptr;
  strangers_ = 0;
  if (variant->choice.code) return version.mostVariants == 1 ? chain_ = &variant->choice : &variant->choice;

  variant->seconds += seconds;
  // Once the values have changed, one sighting of new ones promises nothing.
  bool hot = variant->seconds >= compileWorthSeconds && (variant->asked || variants_.size() == 1);
  if (variant->asked && !hot) return nullptr;
  if (!variant->asked)
    variant->request = {
        description.name.c_str(),        version.name.c_str(), variant->inputs.data(),
        static_cast<int>(inputs.size()), plain.reals,          static_cast<int>(description.knobs.size())};
  variant->asked = true;
  variant->request.hot = hot;
  variant->request.site = description.site;
  ask(version, plain, *variant);
  return variant->choice.code ? &variant->choice : nullptr;
}

GeneratedCode::Variant* GeneratedCode::admit(const Version& version, Inputs inputs, double& seconds) {
  // The first few are looked up at once, since an earlier run may have left their code in the cache.
  size_t freely = std::min<size_t>(version.mostVariants, 4);
  if (variants_.size() < freely) return &variants_.emplace_back(inputs);
  std::uint64_t hash = hashOf(inputs, version.bound);
  hopefuls_.resize(16);
  auto& [known, spent] = hopefuls_[hash % hopefuls_.size()];
  if (known != hash || (version.mostVariants > 1 && variants_.size() == version.mostVariants)) {
    ++strangers_;
    known = hash;
    spent = 0;
    return nullptr;
  }
  // Each variant costs twice the patience of the one before, so values that keep changing back off.
  spent += seconds;
  if (spent < std::ldexp(compileWorthSeconds, variants_.size() - freely)) return nullptr;
  seconds = std::exchange(spent, 0);
  return &variants_.emplace_back(inputs);
}

void GeneratedCode::ask(const Version& version, const weft_choice& plain, Variant& variant) {
  int answer = version.generate(version.generatorData, &variant.request);
  if (answer == WEFT_PENDING) return;
  if (answer != WEFT_READY || !variant.request.code) {
    variant.failed = true;
    if (!chain_)
      failure_ = variant.request.failure && *variant.request.failure ? variant.request.failure
                                                                     : "the generator failed";
    return;
  }
  variant.choice = plain;
  variant.choice.code = variant.request.code;
  variant.choice.bound_ = version.bound;
  variant.choice.inputs_ = variant.inputs.data();
  if (version.mostVariants > 1) variant.choice.next_ = chain_;
  chain_ = &variant.choice;
}

bool GeneratedCode::compiling() const {
  return std::ranges::any_of(variants_, [](const Variant& variant) {
    return variant.request.hot && !variant.choice.code && !variant.failed;
  });
}

Candidate::Candidate(const Description& description, Configuration given)
    : configuration(std::move(given)), choice(configuration) {
  for (const Metric& metric : description.metrics) metrics.emplace_back(metric.noisy());
}

void Candidate::addSample(std::span<const double> sample) {
  if (std::exchange(provisional, false)) {
    if (sample[0] > metrics[0].samples().back()) return;
    for (Series& series : metrics) series.dropLatest();
  } else {
    ++unsaved;
  }
  for (size_t at = 0; at < metrics.size(); ++at) metrics[at].add(sample[at]);
  runs += !std::exchange(sampledInThisRun, true);
}

void Candidate::forgetSamples() {
  if (sampleCount() > 0) formerTime = time();
  for (Series& series : metrics) series.clear();
  batch.clear();
  batchCalls = runs = unsaved = 0;
  sampledInThisRun = provisional = false;
  excuse = 0;
}

void Candidate::assess(const Goal& goal) {
  std::vector<Estimate> estimates;
  estimates.reserve(metrics.size());
  for (const Series& series : metrics) estimates.push_back(series.estimate());
  for (const Constraint& constraint : goal.constraints)
    if (int at = constraint.field.index; constraint.audited) estimates[at] = {accuracy.ceiling(metrics[at])};
  standing = goal.assess(estimates, configuration.knobs);
}

}  // namespace weft::runtime
