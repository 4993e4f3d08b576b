/* A weighted mean of each pixel's neighbours. The input has a border of `radius` pixels all round. */
__kernel void filter(__global float *out, __global const float *in, __global const float *weights, int width,
                     int radius) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int side = 2 * radius + 1, stride = width + 2 * radius;
  float sum = 0;
  for (int row = 0; row < side; ++row)
    for (int column = 0; column < side; ++column)
      sum += weights[row * side + column] * in[(y + row) * stride + x + column];
  out[y * width + x] = sum;
}
