// Text, numbers and inputs, between Java's arrays and ours.
#include <bit>
#include <cstring>

#include "java/native/Jni.h"

namespace weft::java {

static_assert(std::endian::native == std::endian::little, "an element is the first bytes of its word");

std::string textIn(JNIEnv* env, jobject bytes) {
  auto* array = static_cast<jbyteArray>(bytes);
  std::string text(env->GetArrayLength(array), '\0');
  env->GetByteArrayRegion(array, 0, text.size(), reinterpret_cast<jbyte*>(text.data()));
  return text;
}

std::vector<double> numbersIn(JNIEnv* env, jdoubleArray array) {
  std::vector<double> numbers(env->GetArrayLength(array));
  env->GetDoubleArrayRegion(array, 0, numbers.size(), numbers.data());
  return numbers;
}

jdoubleArray arrayOf(JNIEnv* env, std::span<const double> numbers) {
  jdoubleArray array = env->ExceptionCheck() ? nullptr : env->NewDoubleArray(numbers.size());
  if (array) env->SetDoubleArrayRegion(array, 0, numbers.size(), numbers.data());
  return array;
}

GivenInputs::GivenInputs(JNIEnv* env, const runtime::Description& description, jobjectArray words) {
  for (const runtime::Input& described : description.inputs) {
    auto* array = static_cast<jlongArray>(env->GetObjectArrayElement(words, inputs_.size()));
    // An array that is too large to bind comes as null, and is never read.
    if (!array) {
      inputs_.push_back({this, runtime::largestArray + 1});
      continue;
    }
    const size_t size = described.elementSize;
    if (size == 0) {
      jlong word = 0;
      env->GetLongArrayRegion(array, 0, 1, &word);
      inputs_.push_back(weft_int(word));
    } else {
      std::vector<jlong> elements(env->GetArrayLength(array));
      env->GetLongArrayRegion(array, 0, elements.size(), elements.data());
      std::vector<char>& bytes = arrays_.emplace_back(elements.size() * size);
      for (size_t at = 0; at < elements.size(); ++at) std::memcpy(&bytes[at * size], &elements[at], size);
      inputs_.push_back(weft_array(bytes.data(), elements.size(), size));
    }
    env->DeleteLocalRef(array);
  }
}

namespace {

std::vector<jlong> wordsOfInput(const runtime::Input& described, weft_input input) {
  const size_t size = described.elementSize;
  if (size == 0) return {weft_as_int(input)};
  std::vector<jlong> words(input.bits / size);
  const int spare = described.type == WEFT_INT ? 64 - 8 * size : 0;
  for (size_t at = 0; at < words.size(); ++at) {
    std::memcpy(&words[at], static_cast<const char*>(input.data) + at * size, size);
    words[at] = words[at] << spare >> spare;
  }
  return words;
}

}  // namespace

jobjectArray wordsOf(JNIEnv* env, const runtime::Description& description, const weft_input* inputs,
                     weft_word which) {
  jclass type = env->ExceptionCheck() ? nullptr : env->FindClass("[J");
  jobjectArray all = type ? env->NewObjectArray(description.inputs.size(), type, nullptr) : nullptr;
  for (size_t at = 0; all && at < description.inputs.size(); ++at) {
    if (!(which >> at & 1) || (inputs[at].data && inputs[at].bits > runtime::largestArray)) continue;
    const std::vector<jlong> words = wordsOfInput(description.inputs[at], inputs[at]);
    jlongArray array = env->NewLongArray(words.size());
    if (!array) return nullptr;
    env->SetLongArrayRegion(array, 0, words.size(), words.data());
    env->SetObjectArrayElement(all, at, array);
    env->DeleteLocalRef(array);
  }
  return all;
}

}  // namespace weft::java
