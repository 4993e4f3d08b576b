// The describing half of tune.h, for weft.Description.
#include <map>

#include "java/native/Compilers.h"
#include "java/native/Jni.h"
#include "tune/Process.h"
#include "weft/site.h"

namespace weft::java {
namespace {

/// The arguments of one statement of a description.
struct Said {
  weft_tuner* tuner;
  std::vector<const char*> texts;
  std::vector<double> numbers;

  int whole(size_t at) const { return static_cast<int>(numbers[at]); }
};

/// A kind, as weft.Range numbers them, and then the bounds or the values.
weft_range rangeIn(std::span<const double> numbers) {
  if (numbers[0] == 0) return weft_linear(numbers[1], numbers[2], numbers[3]);
  if (numbers[0] == 1) return weft_pow2(numbers[1], numbers[2]);
  return weft_list(numbers.data() + 1, numbers.size() - 1);
}

using Statement = void (*)(const Said&);

const std::map<std::string_view, Statement>& statements() {
  static const auto* all = new std::map<std::string_view, Statement>{
      {"key", [](const Said& s) { weft_add_key(s.tuner, s.texts[0], s.whole(0)); }},
      {"input", [](const Said& s) { weft_add_input(s.tuner, s.texts[0], s.whole(0)); }},
      {"version", [](const Said& s) { weft_add_version(s.tuner, s.texts[0]); }},
      {"copies", [](const Said& s) { s.tuner->description.versions[s.whole(0)].hasCopies = true; }},
      {"unguarded", [](const Said& s) { s.tuner->description.endsEveryCall = false; }},
      {"measurement",
       [](const Said& s) { weft_add_measurement(s.tuner, s.numbers.data() + 2, s.whole(0), s.numbers[1]); }},
      {"identity", [](const Said& s) { weft_set_identity(s.tuner, s.texts[0]); }},
      {"knob",
       [](const Said& s) {
         weft_add_knob(s.tuner, s.texts[0], s.whole(0), rangeIn(std::span(s.numbers).subspan(2)),
                       s.numbers[1]);
       }},
      {"named_knob",
       [](const Said& s) {
         weft_add_named_knob(s.tuner, s.texts[0], s.texts.data() + 1, s.texts.size() - 1, s.whole(0));
       }},
      {"scope", [](const Said& s) { weft_scope_knob(s.tuner, s.whole(0), s.whole(1)); }},
      {"search", [](const Said& s) { weft_set_search(s.tuner, s.texts[0]); }},
      {"point", [](const Said& s) { weft_add_point(s.tuner, s.whole(0), s.numbers.data() + 1); }},
      {"metric", [](const Said& s) { weft_add_metric(s.tuner, s.texts[0]); }},
      {"state", [](const Said& s) { weft_add_state(s.tuner, s.texts[0]); }},
      {"rank", [](const Said& s) { weft_set_rank(s.tuner, s.whole(0)); }},
      {"term", [](const Said& s) { weft_add_term(s.tuner, s.texts[0], s.numbers[0]); }},
      {"constraint",
       [](const Said& s) {
         weft_add_constraint(s.tuner, s.texts[0], s.texts[1], s.texts[2], s.numbers[0], s.numbers[1],
                             s.whole(2));
       }},
      {"points", [](const Said& s) { weft_load_points(s.tuner, s.texts[0]); }},
      {"option", [](const Said& s) { weft_set_option(s.tuner, s.whole(0), s.numbers[1]); }},
      {"bind", [](const Said& s) { weft_bind(s.tuner, s.whole(0), s.whole(1)); }},
      {"keep", [](const Said& s) { weft_keep_versions(s.tuner, s.whole(0), s.whole(1)); }},
  };
  return *all;
}

void copyDraft(weft_tuner* tuner) {
  runtime::Description draft = static_cast<Site*>(tuner->description.site)->draft.description;
  draft.site = tuner->description.site;
  draft.name = draft.plainName = tuner->description.name;
  draft.compilerActivity = compilerActivity;
  tuner->description = std::move(draft);
}

}  // namespace

WEFT_NATIVE(jlong, newSite, jobject tuner, jbyteArray name) {
  auto* site = new Site{{.describe = copyDraft}, {}, textIn(env, name), env->NewWeakGlobalRef(tuner)};
  site->name = site->label.c_str();
  site->draft.description.endsEveryCall = true;
  return addressOf(site);
}

/// The first text names the statement.
WEFT_NATIVE(void, say, jlong address, jobjectArray texts, jdoubleArray numbers) {
  Site& site = *pointerIn<Site>(address);
  std::vector<std::string> all;
  for (jsize at = 0; at < env->GetArrayLength(texts); ++at) {
    jobject bytes = env->GetObjectArrayElement(texts, at);
    all.push_back(textIn(env, bytes));
    env->DeleteLocalRef(bytes);
  }
  Said said{&site.draft, {}, numbersIn(env, numbers)};
  for (const std::string& text : std::span(all).subspan(1)) said.texts.push_back(text.c_str());
  if (const auto found = statements().find(all[0]); found != statements().end())
    found->second(said);
  else
    connectCallback(site, all[0], said.numbers.empty() ? 0 : said.whole(0));
}

/// Returns whether the tuner has anything to decide.
WEFT_NATIVE(jboolean, start, jlong address) {
  Site& site = *pointerIn<Site>(address);
  weft_settled(&site);
  const runtime::Tuner* tuner = runtime::existingTuner(site);
  return tuner && !tuner->idle();
}

WEFT_NATIVE(void, setRange, jlong space, jint knob, jdoubleArray range, jdouble initial) {
  const std::vector<double> numbers = numbersIn(env, range);
  weft_set_range(pointerIn<weft_space>(space), knob, rangeIn(numbers), initial);
}

WEFT_NATIVE(void, setOwnValue, jlong space, jint knob, jdouble value) {
  weft_set_own_value_(pointerIn<weft_space>(space), knob, value);
}

WEFT_NATIVE(jdoubleArray, knobValues, jlong address, jint knob) {
  const auto* space = pointerIn<weft_space>(address);
  std::vector<double> values(weft_knob_count(space, knob));
  for (size_t at = 0; at < values.size(); ++at) values[at] = weft_knob_value(space, knob, at);
  return arrayOf(env, values);
}

/// Level 0 is the line.
WEFT_NATIVE(jlong, cacheSize, jint level) { return level == 0 ? weft_cpu_line() : weft_cpu_cache(level); }

}  // namespace weft::java
