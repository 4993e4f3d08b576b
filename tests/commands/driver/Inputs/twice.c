int twice_by_adding(int x) { return x + x; }
int twice(int x) { return 2 * x; }
