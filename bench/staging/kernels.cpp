// clang-format off
// For each kernel, the time of optimized staged code over that of the same code compiled ahead of time.
#include <cstdio>
#include <cstdlib>

#include "../../examples/staging/network.h"
#include "timing.h"

using weft::Code;
using Kernel = void(const float* in, float* out, int n);

static void power(const float* in, float* out, int n) {
  for (int i = 0; i < n; i++) {
    float product = 1;
#pragma clang loop unroll(full)
    for (int k = 0; k < 20; k++) product = product * in[i];
    out[i] = product;
  }
}

static Code<void> stagedPower(Code<const float*> in, Code<float*> out, Code<int> n) {
  const auto raised = [](Code<float> x) {
    Code<float> product = $< 1.0f >$;
    for (int k = 0; k < 20; k++) product = $< `product * `x >$;
    return product;
  };
  return $< for (int i = 0; i < `n; i++) `out[i] = `(raised($< `in[i] >$)); >$;
}

static void fir(const float* in, float* out, int n) {
  for (int i = 0; i + 12 <= n; i++) {
    float sum = 0;
#pragma clang loop unroll(full)
    for (int k = 0; k < 12; k++) sum = sum + 1.0f / (k + 3) * in[i + k];
    out[i] = sum;
  }
}

static Code<void> stagedFir(Code<const float*> in, Code<float*> out, Code<int> n) {
  const auto sumAt = [&](Code<int> i) {
    Code<float> sum = $< 0.0f >$;
    for (int k = 0; k < 12; k++) sum = $< `sum + `(1.0f / (k + 3)) * `in[`i + `k] >$;
    return sum;
  };
  return $< for (int i = 0; i + 12 <= `n; i++) `out[i] = `(sumAt($< i >$)); >$;
}

static void network(const float* in, float* out, int n) {
  constexpr int pairs[][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6}, {5, 7}, {1, 2}, {5, 6},
                              {0, 4}, {1, 5}, {2, 6}, {3, 7}, {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};
  for (int i = 0; i + 8 <= n; i += 8) {
    float items[8];
    for (int k = 0; k < 8; k++) items[k] = in[i + k];
#pragma clang loop unroll(full)
    for (const auto& [low, high] : pairs) {
      const float a = items[low], b = items[high];
      items[low] = b < a ? b : a;
      items[high] = b < a ? a : b;
    }
    for (int k = 0; k < 8; k++) out[i + k] = items[k];
  }
}

static Code<void> stagedNetwork(Code<const float*> in, Code<float*> out, Code<int> n) {
  return $<
    for (int i = 0; i + 8 <= `n; i += 8) {
      float items[8];
      for (int k = 0; k < 8; k++) items[k] = `in[i + k];
      `(sortingNetwork<float>($< items >$, 8));
      for (int k = 0; k < 8; k++) `out[i + k] = items[k];
    }
  >$;
}

static void filter(const float* in, float* out, int n) {
  int kept = 0;
  for (int i = 0; i + 1 < n; i++)
    if (in[i] * in[i + 1] > 0.9f && !(in[i] < 0.7f)) out[kept++] = in[i];
}

static Code<void> stagedFilter(Code<const float*> in, Code<float*> out, Code<int> n) {
  const auto test = [](Code<float> a, Code<float> b) {
    const Code<bool> large = $< `a * `b > `(0.9f) >$, young = $< `a < `(0.7f) >$;
    return $< `large && !`young >$;
  };
  return $<
    int kept = 0;
    for (int i = 0; i + 1 < `n; i++)
      if (`(test($< `in[i] >$, $< `in[i + 1] >$))) `out[kept++] = `in[i];
  >$;
}

template <class Generator>
static void compare(const char* name, Kernel* ahead, Generator generator) {
  constexpr int n = 1 << 16;
  const auto staged = weft::compile<Kernel>(generator);
  Kernel* const volatile kernels[] = {ahead, staged.get()};
  std::vector<float> in(n), out(n), expected(n);
  for (float& value : in) value = 0.5f + std::rand() % 1000 / 1000.0f;
  kernels[0](in.data(), expected.data(), n);
  kernels[1](in.data(), out.data(), n);
  if (out != expected) std::exit(1);
  double least[] = {1e9, 1e9};
  for (int turn = 0; turn < 2000; turn++)
    least[turn % 2] = std::min(least[turn % 2], millisecondsOf([&] { kernels[turn % 2](in.data(), out.data(), n); }));
  std::printf("%s %f\n", name, least[1] / least[0]);
}

int main() {
  compare("power", power, stagedPower);
  compare("fir", fir, stagedFir);
  compare("network", network, stagedNetwork);
  compare("filter", filter, stagedFilter);
}
