// clang-format off
// Milliseconds to generate x^100, call it and free it: on each tier, and by writing C for cc and dlopen.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <weft/stage.hpp>

#include "timing.h"

static void require(bool holds) {
  if (!holds) std::exit(1);
}

static void staged(weft::Tier tier) {
  const auto generator = [](weft::Code<long> x) {
    weft::Code<long> product = $< 1L >$;
    for (int i = 0; i < 100; i++) product = $< `product * `x >$;
    return product;
  };
  require(weft::compile<long(long)>(generator, tier)(-1) == 1);
}

static void throughCompiler() {
  std::FILE* compiler = popen("exec cc -shared -fPIC -pipe -x c - -o power.so", "w");
  require(compiler && std::fputs(powerSource(100).c_str(), compiler) >= 0 && pclose(compiler) == 0);
  void* library = dlopen("./power.so", RTLD_NOW);
  require(library && reinterpret_cast<long (*)(long)>(dlsym(library, "power"))(-1) == 1);
  dlclose(library);
}

int main() {
  std::printf("first %f\n", millisecondsOf([] { staged(weft::Tier::quick); }));
  std::printf("quick %f\n", medianMilliseconds(201, [] { staged(weft::Tier::quick); }));
  std::printf("optimized %f\n", medianMilliseconds(21, [] { staged(weft::Tier::optimized); }));
  std::printf("cc %f\n", medianMilliseconds(11, throughCompiler));
}
