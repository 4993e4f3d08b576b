#include "jit/client/Loader.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#include <array>
#include <atomic>
#include <cstring>
#include <span>

#include "jit/Request.h"
#include "tune/CacheFolder.h"

namespace weft::jit {
namespace {

void* findInLibrary(const char* library, int flags, const char* name) {
  void* handle = dlopen(library, RTLD_LAZY | flags);
  if (!handle) return nullptr;
  void* address = dlsym(handle, name);
  if (flags & RTLD_NOLOAD) dlclose(handle);
  return address;
}

const volatile void* addressOf(const char* name, const weft_symbol* symbols, weft_site* site) {
  if (name == siteSymbol) return site;
  if (name == guardFailedSymbol) return reinterpret_cast<void*>(&weft_guard_failed_at);
  for (const weft_symbol* symbol = symbols; symbol->name; ++symbol)
    if (symbol->address && std::strcmp(symbol->name, name) == 0) return symbol->address;
  if (void* address = dlsym(RTLD_DEFAULT, name)) return address;
  // A plugin's libraries need not be global.
  if (Dl_info object; dladdr(site, &object))
    if (void* address = findInLibrary(object.dli_fname, RTLD_NOLOAD, name)) return address;
  // LLVM calls helpers where the program's compiler may have needed none.
  for (const char* library : {"libm.so.6", "libgcc_s.so.1"})
    if (void* address = findInLibrary(library, 0, name)) return address;
  return nullptr;
}

/// Defines each undefined symbol as an absolute address, and finds the function. Returns what went wrong.
std::string resolveSymbols(std::string& library, const weft_symbol* symbols, weft_site* site,
                           std::string& entry) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(library.data());
  if (library.size() < sizeof *header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > library.size())
    return "the generator's answer is no shared library";
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(&library[header->e_shoff]), header->e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    const char* names = &library[sections[section.sh_link].sh_offset];
    const std::span table(reinterpret_cast<Elf64_Sym*>(&library[section.sh_offset]),
                          section.sh_size / sizeof(Elf64_Sym));
    for (Elf64_Sym& symbol : table.subspan(1)) {
      const char* name = names + symbol.st_name;
      if (symbol.st_shndx != SHN_UNDEF) {
        entry = name;
        continue;
      }
      const volatile void* address = addressOf(name, symbols, site);
      if (!address && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
        return "the program has no '" + std::string(name) + "' for generated code to use";
      symbol.st_value = reinterpret_cast<Elf64_Addr>(address);
      symbol.st_shndx = SHN_ABS;
      symbol.st_other = STV_HIDDEN;
    }
  }
  return "";
}

/// dlopen takes a path that it has seen for the same library, so each load spells its path differently.
/// The process is named by number because a debugger opens the same path.
std::string uniquePathOf(int descriptor) {
  static std::atomic<unsigned> loads = 0;
  std::array<char, 32> process{};
  if (readlink("/proc/self", process.data(), process.size() - 1) <= 0) return "/proc/self";
  std::string path = "/proc/" + std::string(process.data()) + "/fd/";
  for (unsigned bits = ++loads; bits != 0; bits >>= 1) path += bits & 1 ? "./" : "/";
  return path + std::to_string(descriptor);
}

/// A debugger reads a library's file again whenever it needs more of it.
bool isBeingDebugged() {
  return runtime::readWholeFile("/proc/self/status").value_or("").find("TracerPid:\t0") == std::string::npos;
}

void* openFromMemory(const std::string& library) {
  // Writing past the process's limit would raise SIGXFSZ.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && library.size() > limit.rlim_cur) return nullptr;
  const int made = memfd_create("weft-generated", MFD_CLOEXEC);
  if (made < 0) return nullptr;
  // The path outlives the descriptor, so it takes a number that is unlikely to come to mean another file.
  int descriptor = fcntl(made, F_DUPFD_CLOEXEC, 60);
  if (descriptor < 0) descriptor = made;
  if (descriptor != made) close(made);
  void* handle = nullptr;
  if (write(descriptor, library.data(), library.size()) == std::ssize(library))
    handle = dlopen(uniquePathOf(descriptor).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle || !isBeingDebugged()) close(descriptor);
  return handle;
}

}  // namespace

Loaded loadGenerated(std::string library, const weft_symbol* symbols, weft_site* site,
                     const std::string& dumpPath) {
  std::string entry;
  Loaded loaded{.failure = resolveSymbols(library, symbols, site, entry)};
  if (loaded.failure.empty()) {
    void* handle = nullptr;
    if (!dumpPath.empty() && runtime::replaceFile(dumpPath, library, 0700))
      handle = dlopen(dumpPath.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!handle) handle = openFromMemory(library);
    if (handle) loaded.code = reinterpret_cast<weft_code>(dlsym(handle, entry.c_str()));
    if (!loaded.code) loaded.failure = "the generated code can't be loaded";
  }
  // Also keeps the program's next dlerror from reporting a lookup of ours.
  if (const char* reason = dlerror(); reason && !loaded.code) loaded.failure += std::string(": ") + reason;
  return loaded;
}

}  // namespace weft::jit
