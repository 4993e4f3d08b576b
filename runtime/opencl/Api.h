#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

/// The part of OpenCL 1.2 that weft uses, declared here so that weft builds and runs where there is none.
namespace weft::runtime::cl {

using Handle = void*;
using Bits = std::uint64_t;

/// OpenCL's constants, under the names of its header.
enum Constant : std::uint16_t {
  CL_DEVICE_TYPE = 0x1000,
  CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
  CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005,
  CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
  CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
  CL_DEVICE_ENDIAN_LITTLE = 0x1026,
  CL_DEVICE_NAME = 0x102B,
  CL_DRIVER_VERSION = 0x102D,
  CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
  CL_QUEUE_CONTEXT = 0x1090,
  CL_QUEUE_DEVICE = 0x1091,
  CL_QUEUE_PROPERTIES = 0x1093,
  CL_MEM_TYPE = 0x1100,
  CL_MEM_SIZE = 0x1102,
  CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107,
  CL_MEM_OFFSET = 0x1108,
  CL_PROGRAM_SOURCE = 0x1164,
  CL_PROGRAM_BUILD_OPTIONS = 0x1182,
  CL_PROGRAM_BUILD_LOG = 0x1183,
  CL_KERNEL_FUNCTION_NAME = 0x1190,
  CL_KERNEL_NUM_ARGS = 0x1191,
  CL_KERNEL_PROGRAM = 0x1194,
  CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196,
  CL_KERNEL_WORK_GROUP_SIZE = 0x11B0,
  CL_KERNEL_LOCAL_MEM_SIZE = 0x11B2,
  CL_PROFILING_COMMAND_START = 0x1282,
  CL_PROFILING_COMMAND_END = 0x1283,
};
constexpr unsigned CL_MEM_OBJECT_BUFFER = 0x10F0;
constexpr unsigned CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119C, CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119E;
constexpr Bits CL_DEVICE_TYPE_CPU = 2, CL_DEVICE_TYPE_ALL = 0xFFFFFFFF;
constexpr Bits CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1, CL_QUEUE_PROFILING_ENABLE = 2;
constexpr Bits CL_MEM_READ_WRITE = 1, CL_MEM_COPY_HOST_PTR = 32;
constexpr Bits CL_FP_DENORM = 1, CL_FP_INF_NAN = 2, CL_FP_ROUND_TO_NEAREST = 4;
constexpr Bits CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 128;
constexpr int CL_INVALID_OPERATION = -59;

/// The library's own function, never the program's hook of that name; null if there is none.
void* findFunction(const char* name);

template <class Signature>
class Function;

template <class Result, class... Parameters>
class Function<Result(Parameters...)> {
public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  Function(const char* name) : address_(reinterpret_cast<Result (*)(Parameters...)>(findFunction(name))) {}
  Result operator()(Parameters... arguments) const {
    if (address_) return address_(arguments...);
    if constexpr (std::is_pointer_v<Result>)
      return nullptr;
    else
      return CL_INVALID_OPERATION;
  }

private:
  Result (*address_)(Parameters...);
};

struct Api {
  using Info = Function<int(Handle, unsigned, size_t, void*, size_t*)>;
  using InfoOnDevice = Function<int(Handle, Handle, unsigned, size_t, void*, size_t*)>;
  using OnHandle = Function<int(Handle)>;
  using Transfer =
      Function<int(Handle, Handle, unsigned, size_t, size_t, void*, unsigned, const Handle*, Handle*)>;

  Function<int(unsigned, Handle*, unsigned*)> platforms = "clGetPlatformIDs";
  Function<int(Handle, Bits, unsigned, Handle*, unsigned*)> devices = "clGetDeviceIDs";
  Info deviceInfo = "clGetDeviceInfo", queueInfo = "clGetCommandQueueInfo", memoryInfo = "clGetMemObjectInfo";
  Info programInfo = "clGetProgramInfo", kernelInfo = "clGetKernelInfo",
       eventTime = "clGetEventProfilingInfo";
  InfoOnDevice buildInfo = "clGetProgramBuildInfo", groupInfo = "clGetKernelWorkGroupInfo";
  Function<int(Handle, unsigned, unsigned, size_t, void*, size_t*)> argumentInfo = "clGetKernelArgInfo";
  Function<Handle(const void*, unsigned, const Handle*, void*, void*, int*)> createContext =
      "clCreateContext";
  Function<Handle(Handle, Handle, Bits, int*)> createQueue = "clCreateCommandQueue";
  Function<Handle(Handle, Bits, size_t, void*, int*)> createBuffer = "clCreateBuffer";
  Function<Handle(Handle, unsigned, const char**, const size_t*, int*)> createProgram =
      "clCreateProgramWithSource";
  Function<int(Handle, unsigned, const Handle*, const char*, void*, void*)> build = "clBuildProgram";
  Function<Handle(Handle, const char*, int*)> createKernel = "clCreateKernel";
  Function<Handle(Handle, int*)> createUserEvent = "clCreateUserEvent";
  Function<int(Handle, int)> setUserEvent = "clSetUserEventStatus";
  Function<int(Handle, unsigned, size_t, const void*)> setArgument = "clSetKernelArg";
  Function<int(Handle, unsigned, const void*)> setSharedArgument = "clSetKernelArgSVMPointer";
  Function<int(Handle, Handle, unsigned, const size_t*, const size_t*, const size_t*, unsigned, const Handle*,
               Handle*)>
      launch = "clEnqueueNDRangeKernel";
  Transfer read = "clEnqueueReadBuffer", write = "clEnqueueWriteBuffer";
  Function<int(Handle, Handle, Handle, size_t, size_t, size_t, unsigned, const Handle*, Handle*)> copy =
      "clEnqueueCopyBuffer";
  Function<int(Handle, unsigned, const Handle*, Handle*)> mark = "clEnqueueMarkerWithWaitList";
  Function<int(unsigned, const Handle*)> wait = "clWaitForEvents";
  OnHandle finish = "clFinish", retainProgram = "clRetainProgram", retainKernel = "clRetainKernel";
  OnHandle retainEvent = "clRetainEvent", releaseEvent = "clReleaseEvent",
           releaseMemory = "clReleaseMemObject";
  OnHandle releaseContext = "clReleaseContext", releaseQueue = "clReleaseCommandQueue";
  OnHandle releaseProgram = "clReleaseProgram", releaseKernel = "clReleaseKernel";
};

/// Where there is no library, every function fails.
const Api& api();

/// Why a configuration can't run. The text is for the report.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws Failure unless `status` is success. `what` reads like "it doesn't launch".
void require(int status, const char* what);

struct Release {
  void operator()(Handle handle) const { (*function)(handle); }
  const Api::OnHandle* function = nullptr;
};
using Owned = std::unique_ptr<void, Release>;

/// Calls a function that makes an object and gives its status last. Throws Failure.
template <class Create, class... Arguments>
Owned make(const char* what, const Api::OnHandle& release, const Create& create, Arguments... arguments) {
  int status = CL_INVALID_OPERATION;
  Owned made(create(arguments..., &status), {&release});
  require(status, what);
  return made;
}

/// The answer to one of the clGet...Info functions; zero or empty if it fails.
template <class Value, class Getter, class... Subject>
Value ask(const Getter& get, Subject... subject) {
  Value value{};
  if constexpr (std::is_same_v<Value, std::string>) {
    size_t size = 0;
    get(subject..., 0, nullptr, &size);
    value.resize(size);
    if (size > 0) get(subject..., size, value.data(), nullptr);
    value.erase(value.find_last_not_of('\0') + 1);
  } else {
    get(subject..., sizeof value, static_cast<void*>(&value), nullptr);
  }
  return value;
}

/// Of every platform, in OpenCL's order.
const std::vector<Handle>& allDevices();

/// A queue of weft's own, whose events are timed.
struct Place {
  /// With a null context, it makes one. Throws Failure.
  Place(Handle context, Handle device);

  /// Throws Failure with the compiler's first error.
  Owned buildKernel(const std::string& source, const std::string& options, const std::string& name) const;
  /// With the given contents, unless they are null.
  Owned buffer(size_t size, const void* contents) const;

  Owned ownContext;
  Handle context, device;
  Owned queue;
};

/// Waits for the event, and gives how long its command ran on the device. Throws Failure.
double secondsOf(Handle event);
double secondsNow();

}  // namespace weft::runtime::cl
