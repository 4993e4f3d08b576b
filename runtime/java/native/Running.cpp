// The running half of tune.h, and trace.h.
#include <array>
#include <cstddef>

#include "java/native/Jni.h"
#include "weft/trace.h"

namespace weft::java {
namespace {

static_assert(offsetof(weft_lane, calls_) == 0 && offsetof(weft_lane, limit_) == 8 &&
                  offsetof(weft_lane, choice_) == 16,
              "weft.Lane reads these in place");

const runtime::Description& describedAt(jlong site) { return pointerIn<Site>(site)->draft.description; }

/// Each thread's word that stands for the result of a check, which the Java side makes.
constinit thread_local jlong differs = 0;

weft_call callWith(jlong ticket, jlong lane = 0) {
  return {nullptr, pointerIn<weft_lane>(lane), static_cast<weft_word>(ticket)};
}

void putCall(JNIEnv* env, weft_call call, jlongArray result) {
  const std::array<jlong, 4> words{addressOf(call.choice), addressOf(call.lane_),
                                   static_cast<jlong>(call.ticket_), weft_checked(call)};
  env->SetLongArrayRegion(result, 0, words.size(), words.data());
}

}  // namespace

WEFT_NATIVE(void, enter, jlong site, jobjectArray words, jlongArray result) {
  // The Java side has its own table of lanes, so this one is only written.
  static constinit thread_local weft_slot slot{};
  const GivenInputs inputs(env, describedAt(site), words);
  putCall(env,
          weft_enter_slowly(pointerIn<Site>(site), &slot, inputs.data(), describedAt(site).keyCount,
                            inputs.size()),
          result);
}

WEFT_NATIVE(void, startRegion, jlong site, jlongArray result) {
  putCall(env, weft_start(pointerIn<Site>(site)), result);
}

WEFT_NATIVE(jlong, update, jlong site, jobjectArray words) {
  if (!words) return addressOf(weft_update(pointerIn<Site>(site), nullptr));
  return addressOf(weft_update(pointerIn<Site>(site), GivenInputs(env, describedAt(site), words).data()));
}

WEFT_NATIVE(void, leave, jlong ticket) { weft_leave(callWith(ticket)); }
WEFT_NATIVE(void, abandon, jlong ticket) { weft_abandon(callWith(ticket)); }
WEFT_NATIVE(void, record, jlong ticket, jint metric, jdouble value) {
  weft_record(callWith(ticket), metric, value);
}

WEFT_NATIVE(void, beginCheck, jlong ticket) { weft_check(callWith(ticket), &differs, sizeof differs); }

/// Returns the original's choice after a check's first run.
WEFT_NATIVE(jlong, again, jlong ticket, jboolean isDifferent) {
  weft_call call = callWith(ticket);
  differs = isDifferent;
  const bool repeats = weft_again(&call);
  differs = 0;
  return repeats ? addressOf(call.choice) : 0;
}

WEFT_NATIVE(void, guardFailed, jlong site) { weft_guard_failed_at(pointerIn<Site>(site)); }
WEFT_NATIVE(void, trigger, jlong site) { weft_trigger(pointerIn<Site>(site)); }
WEFT_NATIVE(jboolean, settled, jlong site) { return weft_settled(pointerIn<Site>(site)); }

WEFT_NATIVE(void, setState, jlong site, jbyteArray state) {
  weft_set_state(pointerIn<Site>(site), textIn(env, state).c_str());
}

WEFT_NATIVE(void, setGoal, jlong site, jbyteArray goal, jdouble value) {
  weft_set_goal(pointerIn<Site>(site), textIn(env, goal).c_str(), value);
}

WEFT_NATIVE(jobject, laneMemory, jlong lane) {
  return env->NewDirectByteBuffer(pointerIn<weft_lane>(lane), sizeof(weft_lane));
}

/// Fills in the version, whether it is as written, the code, the next choice, and then the knobs.
WEFT_NATIVE(jobjectArray, readChoice, jlong site, jlong address, jlongArray fields, jdoubleArray knobs) {
  const auto& choice = *pointerIn<const weft_choice>(address);
  const std::array<jlong, 4> words{choice.version, choice.as_written, reinterpret_cast<jlong>(choice.code),
                                   addressOf(choice.next_)};
  env->SetLongArrayRegion(fields, 0, words.size(), words.data());
  env->SetDoubleArrayRegion(knobs, 0, env->GetArrayLength(knobs), choice.reals);
  return wordsOf(env, describedAt(site), choice.inputs_, choice.code ? choice.bound_ : 0);
}

WEFT_NATIVE(jlong, newMark, jint kind, jbyteArray name, jbyteArray file, jint line, jint column,
            jint endLine) {
  const auto kept = [&](jbyteArray text) { return (new std::string(textIn(env, text)))->c_str(); };
  return addressOf(new weft_mark{"on", 0, kind, kept(name), kept(file), static_cast<unsigned>(line),
                                 static_cast<unsigned>(column), static_cast<unsigned>(endLine)});
}

/// The byte that says whether the mark is on. It is in its place once the mark has been used.
WEFT_NATIVE(jobject, switchOf, jlong mark) {
  return env->NewDirectByteBuffer(const_cast<char*>(pointerIn<weft_mark>(mark)->on_), 1);
}

WEFT_NATIVE(jint, begin, jlong mark) { return weft_begin(pointerIn<weft_mark>(mark)); }
WEFT_NATIVE(void, end, jint scope) { weft_end(&scope); }
WEFT_NATIVE(void, count, jlong mark, jlong bits) { weft_count_bits_(pointerIn<weft_mark>(mark), bits); }

WEFT_NATIVE(void, switchConcept, jbyteArray name, jboolean on) {
  weft_switch_concept(textIn(env, name).c_str(), on);
}

}  // namespace weft::java
