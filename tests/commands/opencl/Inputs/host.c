/* host KERNEL.cl NAME LAUNCHES [OPTIONS]: launches NAME(out, in, weights, n) over 24 x 2 items in groups of 4
 * x 1, with new input each time, and prints a hash of every result. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 24, COUNT = 2 * WIDTH };

int main(int argc, char** argv) {
  static char text[8192];
  const char* source = text;
  size_t length = fread(text, 1, sizeof text, fopen(argv[1], "rb"));
  const size_t offset[] = {1, 0}, global[] = {WIDTH, 2}, group[] = {4, 1};
  int values[COUNT + 1] = {0}, weights[] = {3, 5, 7}, n = 3, status = 0;
  unsigned hash = 0;
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, &length, NULL);
  if (clBuildProgram(program, 0, NULL, argc > 4 ? argv[4] : NULL, NULL, NULL)) return 1;
  cl_kernel kernel = clCreateKernel(program, argv[2], NULL);
  cl_mem buffers[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL),
                      clCreateBuffer(context, CL_MEM_HOST_WRITE_ONLY, sizeof values, NULL, NULL),
                      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof weights, weights, NULL)};
  for (int at = 0; at < 3; ++at) clSetKernelArg(kernel, at, sizeof(cl_mem), &buffers[at]);
  clSetKernelArg(kernel, 3, sizeof n, &n);
  for (int launch = 0; launch < atoi(argv[3]); ++launch) {
    cl_event done, gate = getenv("GATED") ? clCreateUserEvent(context, NULL) : NULL;
    for (int at = 0; at <= COUNT; ++at) values[at] = at * at + launch;
    status |= clEnqueueWriteBuffer(queue, buffers[1], CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    status |=
        clEnqueueNDRangeKernel(queue, kernel, 2, offset, global, group, !!gate, gate ? &gate : NULL, &done);
    if (gate) clSetUserEventStatus(gate, CL_COMPLETE);
    status |= clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof values, values, 1, &done, NULL);
    clReleaseEvent(done);
    for (int at = 0; at <= COUNT; ++at) hash = hash * 31 + values[at];
  }
  printf("%u %d\n", hash, values[1]);
  return status != 0;
}
