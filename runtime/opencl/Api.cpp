#include "opencl/Api.h"

#include <dlfcn.h>

#include <algorithm>
#include <chrono>

namespace weft::runtime::cl {
namespace {

void* openLibrary() {
  // The one that the program has already, whatever its name.
  Dl_info known{};
  if (void* function = dlsym(RTLD_DEFAULT, "clGetPlatformIDs"); function && dladdr(function, &known))
    if (void* library = dlopen(known.dli_fname, RTLD_NOW | RTLD_NOLOAD)) return library;
  return dlopen("libOpenCL.so.1", RTLD_NOW);
}

std::string firstErrorIn(const std::string& log) {
  const size_t marked = log.find("error: ");
  std::string line = log.substr(marked == std::string::npos ? 0 : marked + 7);
  line.resize(std::min({line.size(), line.find('\n'), size_t{200}}));
  // PoCL names its temporary file, a new one each time.
  if (const size_t place = line.find(".cl:"); place != std::string::npos)
    line.erase(0, line.find(": ", place) + 2);
  return line;
}

}  // namespace

void* findFunction(const char* name) {
  static void* const library = openLibrary();
  return library ? dlsym(library, name) : nullptr;
}

const Api& api() {
  static const Api functions;
  return functions;
}

void require(int status, const char* what) {
  if (status != 0) throw Failure(std::string(what) + ": OpenCL's error " + std::to_string(status));
}

const std::vector<Handle>& allDevices() {
  static const auto* const found = [] {
    auto* devices = new std::vector<Handle>;
    constexpr unsigned most = 64;
    std::vector<Handle> platforms(most);
    unsigned count = 0;
    platforms.resize(api().platforms(most, platforms.data(), &count) == 0 ? std::min(count, most) : 0);
    for (Handle platform : platforms) {
      std::vector<Handle> own(most);
      if (api().devices(platform, CL_DEVICE_TYPE_ALL, most, own.data(), &count) == 0)
        devices->insert(devices->end(), own.begin(), own.begin() + std::min(count, most));
    }
    return devices;
  }();
  return *found;
}

Place::Place(Handle given, Handle device) : context(given), device(device) {
  if (!context) {
    ownContext = make("its device can't be opened", api().releaseContext, api().createContext, nullptr, 1U,
                      &device, nullptr, nullptr);
    context = ownContext.get();
  }
  queue = make("its device can't be opened", api().releaseQueue, api().createQueue, context, device,
               CL_QUEUE_PROFILING_ENABLE);
}

Owned Place::buildKernel(const std::string& source, const std::string& options,
                         const std::string& name) const {
  const char* text = source.c_str();
  const Owned program =
      make("it doesn't build", api().releaseProgram, api().createProgram, context, 1U, &text, nullptr);
  if (const int status = api().build(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
      status != 0) {
    const std::string error =
        firstErrorIn(ask<std::string>(api().buildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
    if (!error.empty()) throw Failure("it doesn't build: " + error);
    require(status, "it doesn't build");
  }
  return make("it doesn't build", api().releaseKernel, api().createKernel, program.get(), name.c_str());
}

Owned Place::buffer(size_t size, const void* contents) const {
  return make("there is no room on its device", api().releaseMemory, api().createBuffer, context,
              CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0), size, const_cast<void*>(contents));
}

double secondsOf(Handle event) {
  require(api().wait(1, &event), "it fails on its device");
  const auto start = ask<Bits>(api().eventTime, event, CL_PROFILING_COMMAND_START);
  const auto end = ask<Bits>(api().eventTime, event, CL_PROFILING_COMMAND_END);
  return end > start ? 1e-9 * static_cast<double>(end - start) : 1e-9;
}

double secondsNow() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace weft::runtime::cl
