#include <stdio.h>
int twice(int x);
int main(void) {
  printf("result %d\n", twice(21));
  return 0;
}
