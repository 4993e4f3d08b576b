/* Filters frames on the first OpenCL device. Usage: filter KERNEL.cl [FRAMES [SIDE]] */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { RADIUS = 2, TAPS = (2 * RADIUS + 1) * (2 * RADIUS + 1) };

static void require(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "can't %s: error %d\n", what, status);
  exit(1);
}

static cl_kernel build_kernel(cl_context context, const char* path) {
  static char text[1 << 16];
  FILE* file = fopen(path, "rb");
  require(!file, "open the kernel's source");
  size_t length = fread(text, 1, sizeof text, file);
  fclose(file);
  const char* source = text;
  cl_int status;
  cl_program program = clCreateProgramWithSource(context, 1, &source, &length, &status);
  require(status || clBuildProgram(program, 0, NULL, "", NULL, NULL), "build the kernel");
  cl_kernel kernel = clCreateKernel(program, "filter", &status);
  require(status, "find the kernel");
  return kernel;
}

static cl_mem buffer_of(cl_context context, size_t count) {
  float* values = malloc(count * sizeof *values);
  require(!values, "allocate");
  for (size_t at = 0; at < count; ++at) values[at] = (float)(at * 7919 % 251) / 255;
  cl_int status;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *values, values, &status);
  require(status, "make a buffer");
  free(values);
  return buffer;
}

static int ascending(const void* a, const void* b) {
  return (*(const cl_ulong*)a > *(const cl_ulong*)b) - (*(const cl_ulong*)a < *(const cl_ulong*)b);
}

int main(int argc, char** argv) {
  const int frames = argc > 2 ? atoi(argv[2]) : 500, side = argc > 3 ? atoi(argv[3]) : 512, radius = RADIUS;
  require(argc < 2 || frames < 1 || side < 1, "run without KERNEL.cl [FRAMES [SIDE]]");
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  require(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  require(status, "open the device");
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  require(status, "make a queue");
  cl_kernel kernel = build_kernel(context, argv[1]);

  const size_t pixels = (size_t)side * side, padded = (size_t)side + 2 * RADIUS;
  cl_mem out = buffer_of(context, pixels), in = buffer_of(context, padded * padded),
         weights = buffer_of(context, TAPS);
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clSetKernelArg(kernel, 1, sizeof in, &in);
  clSetKernelArg(kernel, 2, sizeof weights, &weights);
  clSetKernelArg(kernel, 3, sizeof side, &side);
  clSetKernelArg(kernel, 4, sizeof radius, &radius);

  cl_ulong* times = malloc(frames * sizeof *times);
  float* result = malloc(pixels * sizeof *result);
  require(!times || !result, "allocate");
  for (int frame = 0; frame < frames; ++frame) {
    const size_t global[] = {side, side};
    cl_event done;
    cl_ulong start, end;
    require(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, &done), "launch");
    require(clWaitForEvents(1, &done), "run");
    clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(done);
    times[frame] = end - start;
  }
  require(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, pixels * sizeof *result, result, 0, NULL, NULL),
          "read");
  double sum = 0;
  for (size_t at = 0; at < pixels; ++at) sum += result[at] * (double)(1 + at % 7);
  qsort(times, frames, sizeof *times, ascending);
  printf("checksum %.17g\n", sum);
  fprintf(stderr, "a frame takes %.4f ms\n", 1e-6 * (double)times[frames / 2]);
  free(times);
  free(result);
  return 0;
}
