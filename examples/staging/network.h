#pragma once

#include <weft/stage.hpp>

/// Sorts `size` items with Batcher's merge exchange, which has no branch that depends on them.
template <class T>
weft::Code<void> sortingNetwork(weft::Code<T*> items, int size) {
  weft::Code<void> network;
  for (int run = 1; run < size; run *= 2)
    for (int gap = run; gap > 0; gap /= 2)
      for (int low = gap % run; low + gap < size; low++)
        if ((low - gap % run) / gap % 2 == 0 && low / (2 * run) == (low + gap) / (2 * run))
          network = $<
            `network;
            const T a = `items[`low], b = `items[`(low + gap)];
            `items[`low] = b < a ? b : a;
            `items[`(low + gap)] = b < a ? a : b;
          >$;
  return network;
}
