#ifndef STEP
#define STEP 1
#endif
#define PLACE (get_global_id(1) * get_global_size(0) + get_global_id(0))

/* Updates its output in place, so running it twice shows. */
__kernel void weigh(__global int *out, __global const int *in, __global const int *weights, int n) {
  out += PLACE;
  if (PLACE == 7) return;
  for (int k = 0; k < n; k += STEP) *out += weights[k] * in[PLACE];
}

int neighbour(__local int *tile) { return tile[(get_local_id(0) + 1) % get_local_size(0)]; }

/* Its result depends on the work-group size. */
__kernel void turn(__global int *out, __global const int *in, __global const int *weights, int n) {
  __local int tile[32];
  tile[get_local_id(0)] = in[PLACE];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[PLACE] = neighbour(tile);
}

/* It uses local memory, but its result doesn't depend on the size. */
__kernel void share(__global int *out, __global const int *in, __global const int *weights, int n) {
  __local int first;
  if (get_local_id(0) == 0) first = weights[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[PLACE] += first * in[PLACE];
}
