/* Sorts orders by their customer. */
typedef struct {
  unsigned customer;
  unsigned quantity;
  double price;
} Item;
#define KEY(item) ((item).customer)

static Item make_item(unsigned key) { return (Item){key, key % 7 + 1, 0.25 * key}; }

#include "sort.h"
#include "workload.h"
