// A sorting network for a size that is known only at run time.
//   weft run network.cpp -O2 -- SIZE
#include "network.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "stopwatch.h"

int main(int argc, char** argv) {
  const int size = argc > 1 ? std::atoi(argv[1]) : 16;
  if (size < 1 || size > 128) return std::fputs("the size must be from 1 to 128\n", stderr), 2;
  std::vector<int> ours(1000000 / size * size);
  std::generate(ours.begin(), ours.end(), std::rand);
  std::vector<int> theirs = ours;

  weft::Function<void(int*)> sort;
  const double generating = millisecondsOf([&] {
    sort = weft::compile<void(int*)>([&](weft::Code<int*> items) { return sortingNetwork(items, size); });
  });
  const double network = millisecondsOf([&] {
    for (size_t at = 0; at < ours.size(); at += size) sort(&ours[at]);
  });
  const double library = millisecondsOf([&] {
    for (auto at = theirs.begin(); at != theirs.end(); at += size) std::sort(at, at + size);
  });
  std::printf("generating %.1f ms, network %.1f ms, std::sort %.1f ms: %s\n", generating, network, library,
              ours == theirs ? "same order" : "DIFFERENT");
  return ours != theirs;
}
