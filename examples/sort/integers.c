/* Sorts integers. */
typedef unsigned Item;
#define KEY(item) (item)

static Item make_item(unsigned key) { return key; }

#include "sort.h"
#include "workload.h"
