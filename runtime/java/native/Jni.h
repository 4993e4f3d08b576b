#pragma once

#include <jni.h>

#include <span>
#include <string>
#include <vector>

#include "tune/Inputs.h"

/// Defines a method of weft.Native.
#define WEFT_NATIVE(result, name, ...)                                                              \
  extern "C" JNIEXPORT result JNICALL Java_weft_Native_##name([[maybe_unused]] JNIEnv* env, jclass, \
                                                              __VA_ARGS__)

namespace weft::java {

/// What a weft.Tuner has on this side. It is never freed.
struct Site : weft_site {
  /// Filled in by the Java side, and copied when the tuner starts.
  weft_tuner draft;
  std::string label;
  /// Weak, so that the program's classes can be unloaded.
  jweak tuner = nullptr;
};

template <class Object>
Object* pointerIn(jlong address) {
  return reinterpret_cast<Object*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline jlong addressOf(const void* pointer) { return reinterpret_cast<jlong>(pointer); }

/// The Java side passes text as UTF-8, since JNI's own encoding differs from it.
std::string textIn(JNIEnv* env, jobject bytes);
std::vector<double> numbersIn(JNIEnv* env, jdoubleArray array);
jdoubleArray arrayOf(JNIEnv* env, std::span<const double> numbers);

/// A call's inputs, which Java passes as long[][]: a word for each scalar and for each element.
class GivenInputs {
public:
  GivenInputs(JNIEnv* env, const runtime::Description& description, jobjectArray words);
  const weft_input* data() const { return inputs_.data(); }
  int size() const { return inputs_.size(); }

private:
  std::vector<weft_input> inputs_;
  std::vector<std::vector<char>> arrays_;
};

/// The reverse. Inputs whose bit isn't set are null.
jobjectArray wordsOf(JNIEnv* env, const runtime::Description& description, const weft_input* inputs,
                     weft_word which = runtime::everyInput);

/// Has the site's description call the tuner's method of that name.
void connectCallback(Site& site, std::string_view name, int version);

}  // namespace weft::java
