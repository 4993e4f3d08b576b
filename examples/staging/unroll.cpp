// Loop unrolling: a generator for `smooth`, which unroll.lara offers to a tuner.
//   weft run unroll.lara unroll.cpp -O2 -- TAPS [CALLS]
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <weft/stage.hpp>

using weft::Code;

/// body(0); body(1); ... body(count - 1);
template <class Body>
Code<void> repeat(int count, Body body) {
  Code<void> all;
  for (int k = 0; k < count; k++) all = $< `all; `(body(k)); >$;
  return all;
}

/// for (int i = 0; i < n; i++) body(i);  with `factor` copies of the body in each iteration.
template <class Body>
Code<void> unrolledLoop(Code<int> n, int factor, Body body) {
  return $<
    int i = 0;
    for (; i <= `n - `factor; i += `factor) `(repeat(factor, [&](int k) { return body($< i + `k >$); }));
    for (; i < `n; i++) `(body($< i >$));
  >$;
}

weft::Function<void(const int*, int*, int, int)> unrolled(int taps, int factor) {
  return weft::compile<void(const int*, int*, int, int)>([=](auto in, auto out, Code<int> n, Code<int>) {
    return unrolledLoop(n, factor, [&](Code<int> i) {
      Code<int> sum = $< 0 >$;
      for (int k = 0; k < taps; k++) sum = $< `sum + `(k + 1) * `in[`i + `k] >$;
      return $< `out[`i] = `sum; >$;
    });
  });
}

void smooth(const int* in, int* out, int n, int taps) {
  for (int i = 0; i < n; i++) {
    int sum = 0;
    for (int k = 0; k < taps; k++) sum += (k + 1) * in[i + k];
    out[i] = sum;
  }
}

int main(int argc, char** argv) {
  const int taps = argc > 1 ? std::atoi(argv[1]) : 7, calls = argc > 2 ? std::atoi(argv[2]) : 5000, n = 50001;
  if (taps < 1 || taps > 1000) return std::fputs("the number of taps must be from 1 to 1000\n", stderr), 2;
  std::vector<int> in(n + taps), out(n);
  for (int i = 0; i < n + taps; i++) in[i] = i * 37 % 101;
  long total = 0;
  for (int call = 0; call < calls; call++) {
    smooth(in.data(), out.data(), n, taps);
    total += out[call % n] + out[n - 1];
  }
  std::printf("%ld\n", total);
}
