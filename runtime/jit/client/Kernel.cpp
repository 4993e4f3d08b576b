// The generator that the tuner polls for a specialized version: weft/jit.h.
#include <pthread.h>
#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "jit/client/Compile.h"
#include "jit/client/Loader.h"
#include "weft/jit.h"

struct weft_kernel {
  struct Source {
    bool isKnob;
    int index;
  };
  struct Option {
    std::string name;
    std::vector<std::string> values;
    /// Negative if there is one value.
    int knob = -1;
  };

  weft_tuner* tuner;
  int version;
  const weft_unit* unit;
  std::string function;
  std::vector<Source> marks;
  std::vector<Option> options;
  int instanceInput = -1;
};

namespace weft::jit {
namespace {

/// GCC and Clang disagree on whether to mark a static function's name with an L.
std::string comparableInstance(std::string name) {
  for (const char* mark : {"ZL", "NL"})
    for (size_t at = 0; (at = name.find(mark, at)) != std::string::npos;) name.erase(++at, 1);
  return name;
}

const weft_bitcode* findBitcode(const weft_kernel& kernel, const weft_request& asked) {
  if (!kernel.unit) return nullptr;
  std::string instance;
  if (kernel.instanceInput >= 0)  // NOLINTNEXTLINE(performance-no-int-to-ptr)
    instance = comparableInstance(reinterpret_cast<const char*>(asked.inputs[kernel.instanceInput].bits));
  for (const weft_bitcode* bitcode = kernel.unit->bitcode; bitcode->function; ++bitcode)
    if (bitcode->function == kernel.function &&
        (!*bitcode->instance || comparableInstance(bitcode->instance) == instance))
      return bitcode;
  return nullptr;
}

Request makeRequest(const weft_kernel& kernel, const weft_bitcode& bitcode, const weft_request& asked) {
  Request request{.bitcode = {bitcode.bytes, bitcode.size}, .options = {{"name", kernel.function}}};
  for (const auto [isKnob, index] : kernel.marks) {
    const weft_input input = isKnob ? weft_double(asked.knobs[index]) : asked.inputs[index];
    if (input.data)
      request.values.emplace_back(static_cast<const char*>(input.data), input.bits);
    else if (input.bits != 0)
      request.values.emplace_back(reinterpret_cast<const char*>(&input.bits), sizeof input.bits);
    else
      request.values.emplace_back();
  }
  for (const weft_kernel::Option& option : kernel.options)
    request.options[option.name] = option.values.at(option.knob < 0 ? 0 : asked.knobs[option.knob]);
  return request;
}

int answerFailure(weft_request& asked, const std::string& reason) {
  static thread_local std::array<char, 512> kept;
  std::strncpy(kept.data(), reason.c_str(), kept.size() - 1);
  asked.failure = kept.data();
  return WEFT_FAILED;
}

int pollKernel(const weft_kernel& kernel, weft_request& asked) {
  const weft_bitcode* bitcode = findBitcode(kernel, asked);
  if (!bitcode) return answerFailure(asked, "the program holds no bitcode for this instantiation");
  if (!bitcode->layouts_agree)
    return answerFailure(asked, "the program's compiler and Clang lay out one of its types differently");
  if (!asked.job) asked.job = new Compile(makeRequest(kernel, *bitcode, asked), kernel.unit->generator);
  const Compile::State state = static_cast<Compile*>(asked.job)->advance(asked.hot != 0);
  if (state == Compile::State::Pending) return WEFT_PENDING;

  const std::unique_ptr<Compile> compile(static_cast<Compile*>(std::exchange(asked.job, nullptr)));
  if (state == Compile::State::Failed) return answerFailure(asked, compile->takeResult());
  Loaded loaded = loadGenerated(compile->takeResult(), bitcode->symbols, asked.site, compile->dumpPath());
  asked.code = loaded.code;
  return loaded.code ? WEFT_READY : answerFailure(asked, loaded.failure);
}

int generateKernel(const void* kernel, weft_request* asked) {
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  int answer = WEFT_FAILED;
  try {
    answer = pollKernel(*static_cast<const weft_kernel*>(kernel), *asked);
  } catch (const std::bad_alloc&) {
    asked->failure = "out of memory";
  }
  pthread_setcancelstate(cancellation, nullptr);
  return answer;
}

}  // namespace
}  // namespace weft::jit

weft_kernel* weft_specialize(weft_tuner* tuner, int version, const weft_unit* unit, const char* function) {
  auto* kernel = new weft_kernel{.tuner = tuner, .version = version, .unit = unit, .function = function};
  weft_set_generator(tuner, version, weft::jit::generateKernel, kernel);
  return kernel;
}

void weft_kernel_input(weft_kernel* kernel, int input) {
  kernel->marks.push_back({false, input});
  weft_bind(kernel->tuner, kernel->version, input);
}

void weft_kernel_knob(weft_kernel* kernel, int knob) { kernel->marks.push_back({true, knob}); }

void weft_kernel_instance(weft_kernel* kernel, int input) { kernel->instanceInput = input; }

void weft_kernel_option(weft_kernel* kernel, const char* name, const char* const* values, int count) {
  weft_kernel::Option option{.name = name, .values = {values, values + count}};
  if (count > 1) {
    option.knob = weft_add_named_knob(kernel->tuner, name, values, count, 0);
    weft_scope_knob(kernel->tuner, option.knob, kernel->version);
  }
  kernel->options.push_back(std::move(option));
}
