// The tuner's calls into Java: filters, ranges, rules, searches and generators.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "java/native/Jni.h"
#include "tune/Thread.h"

namespace weft::java {
namespace {

JavaVM* machine = nullptr;
std::atomic<int> openUpcalls = 0;
std::atomic<bool> isExiting = false;

/// An exiting JVM stops for good each thread that is in Java. One in a callback holds its tuner's lock.
void skipSavingIfStuck() {
  isExiting = true;
  for (int waits = 0; openUpcalls > 0 && waits < 100; ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (openUpcalls > 0) runtime::insideRuntime = true;
}

/// One call of a method of the site's weft.Tuner.
class Upcall {
public:
  explicit Upcall(const Site& site) {
    ++openUpcalls;
    // The thread of a background search is new to the JVM.
    JavaVMAttachArgs thread{JNI_VERSION_1_8, const_cast<char*>("weft search"), nullptr};
    if (isExiting || machine->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), &thread) != JNI_OK)
      return;
    hasFrame_ = env->PushLocalFrame(32) == JNI_OK;
    tuner_ = hasFrame_ ? env->NewLocalRef(site.tuner) : nullptr;
  }
  Upcall(const Upcall&) = delete;
  Upcall& operator=(const Upcall&) = delete;
  ~Upcall() {
    if (env) env->ExceptionClear();
    if (hasFrame_) env->PopLocalFrame(nullptr);
    --openUpcalls;
  }

  explicit operator bool() const { return tuner_ != nullptr; }

  /// Returns `otherwise` if the method throws.
  template <class... Arguments>
  int invoke(const char* name, const char* signature, int otherwise, Arguments... arguments) {
    if (env->ExceptionCheck()) return otherwise;
    jmethodID method = env->GetMethodID(env->GetObjectClass(tuner_), name, signature);
    const int result = method ? env->CallIntMethod(tuner_, method, arguments...) : otherwise;
    return env->ExceptionCheck() ? otherwise : result;
  }

  JNIEnv* env = nullptr;

private:
  jobject tuner_ = nullptr;
  bool hasFrame_ = false;
};

jdoubleArray knobsOf(JNIEnv* env, const Site& site, const double* knobs) {
  return arrayOf(env, {knobs, site.draft.description.knobs.size()});
}

int allows(const Site& site, int version, const double* knobs, const weft_input* inputs) {
  Upcall call(site);
  return call && call.invoke("callAllows", "(I[D[[J)I", 0, version, knobsOf(call.env, site, knobs),
                             wordsOf(call.env, site.draft.description, inputs));
}

void shape(const Site& site, weft_space* space, const weft_input* inputs) {
  if (Upcall call(site); call)
    call.invoke("callRanges", "(J[[J)I", 0, addressOf(space),
                wordsOf(call.env, site.draft.description, inputs));
}

int rule(const Site& site, double* knobs, const weft_input* inputs) {
  Upcall call(site);
  if (!call) return -1;
  jdoubleArray values = knobsOf(call.env, site, knobs);
  const int version =
      call.invoke("callRule", "([D[[J)I", -1, values, wordsOf(call.env, site.draft.description, inputs));
  if (version >= 0) std::ranges::copy(numbersIn(call.env, values), knobs);
  return version;
}

int search(const Site& site, const weft_space* space, int version, std::span<const weft_trial> trials,
           double* knobs) {
  Upcall call(site);
  if (!call) return 0;
  std::vector<double> table;
  for (const weft_trial& trial : trials) {
    table.insert(table.end(), trial.knobs, trial.knobs + site.draft.description.knobs.size());
    table.push_back(trial.cost);
  }
  jdoubleArray values = knobsOf(call.env, site, knobs);
  if (!call.invoke("callSearch", "(JI[D[D)I", 0, addressOf(space), version, arrayOf(call.env, table), values))
    return 0;
  std::ranges::copy(numbersIn(call.env, values), knobs);
  return 1;
}

/// The request's address names the job, and its code, to the Java side.
int generate(const void* data, weft_request* request) {
  const auto& site = *static_cast<const Site*>(data);
  const runtime::Description& description = site.draft.description;
  if (!request->hot) return WEFT_PENDING;
  Upcall call(site);
  if (!call) return WEFT_PENDING;
  const int answer =
      call.invoke("callGenerator", "(JI[D[[J)I", WEFT_PENDING, addressOf(request),
                  runtime::indexOfName(description.versions, request->version),
                  knobsOf(call.env, site, request->knobs), wordsOf(call.env, description, request->inputs));
  if (answer == WEFT_READY) request->code = reinterpret_cast<weft_code>(request);
  return answer;
}

}  // namespace

void connectCallback(Site& site, std::string_view name, int version) {
  runtime::Description& description = site.draft.description;
  if (name == "filter") description.filter = [&site](auto... given) { return allows(site, given...); };
  if (name == "ranges") description.shape = [&site](auto... given) { shape(site, given...); };
  if (name == "rule") description.rule = [&site](auto... given) { return rule(site, given...); };
  if (name == "generator") weft_set_generator(&site.draft, version, generate, &site);
  if (name != "own_search") return;
  description.search = runtime::SearchKind::Own;
  description.ownSearch = [&site](const weft_space* space, int searched, const weft_trial* trials, int count,
                                  double* knobs) {
    return search(site, space, searched, std::span(trials, count), knobs);
  };
}

WEFT_NATIVE(void, fail, jlong request, jbyteArray reason) {
  pointerIn<weft_request>(request)->failure = (new std::string(textIn(env, reason)))->c_str();
}

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* loader, void*) {
  machine = loader;
  std::atexit(skipSavingIfStuck);
  return JNI_VERSION_1_8;
}

}  // namespace weft::java
