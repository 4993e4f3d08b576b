#include "tune/CacheFolder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace weft::runtime {
namespace {

bool writeAll(int descriptor, std::string_view bytes) {
  // Writing past the process's limit would raise SIGXFSZ in the program.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  while (!bytes.empty()) {
    ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

std::string cacheRoot() {
  auto setting = [](const char* name) -> std::string {
    const char* value = secure_getenv(name);
    return value ? value : "";
  };
  std::string root = setting("WEFT_CACHE");
  if (root == "off") return "";
  if (!root.empty()) return root;
  if (root = setting("XDG_CACHE_HOME"); root.starts_with('/')) return root + "/weft";
  root = setting("HOME");
  return root.empty() ? "" : root + "/.cache/weft";
}

/// Read once, when the library loads, so that a relative path survives the program's chdir.
const std::string& absoluteCacheRoot() {
  static const std::string* root = [] {
    auto* path = new std::string(cacheRoot());
    std::array<char, 4096> folder{};
    if (!path->empty() && !path->starts_with('/') && getcwd(folder.data(), folder.size()))
      path->insert(0, std::string(folder.data()) + "/");
    return path;
  }();
  return *root;
}

__attribute__((constructor)) void findCacheRoot() {
  int error = errno;
  absoluteCacheRoot();
  errno = error;
}

void makeFolders(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), 0700);
  }
}

std::string headerOf(unsigned format, std::string_view bytes) {
  return "weft " + std::to_string(format) + " " + digest(bytes) + "\n";
}

}  // namespace

std::string digest(std::string_view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  std::array<char, 33> text{};
  std::snprintf(text.data(), text.size(), "%016llx%016llx", static_cast<unsigned long long>(hash.high64),
                static_cast<unsigned long long>(hash.low64));
  return text.data();
}

const std::string& processorIdentity() {
  static const std::string* identity = [] {
    std::string facts;
#if defined(__x86_64__)
    // /proc/cpuinfo takes milliseconds on a large machine. The model, the features, and the model's name:
    for (unsigned leaf : {1U, 7U, 0x80000001U, 0x80000002U, 0x80000003U, 0x80000004U}) {
      unsigned a = 0, b = 0, c = 0, d = 0;
      __get_cpuid_count(leaf, 0, &a, &b, &c, &d);
      if (leaf == 1) b = 0;  // It names the core that answered.
      for (unsigned word : {a, b, c, d}) facts += std::to_string(word) + " ";
    }
#else
    facts = readWholeFile("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1").value_or("") +
            std::to_string(getauxval(AT_HWCAP)) + " " + std::to_string(getauxval(AT_HWCAP2));
#endif
    return new std::string(digest(facts));
  }();
  return *identity;
}

std::optional<std::string> readWholeFile(const std::string& path) {
  int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return std::nullopt;
  std::string bytes;
  ssize_t got = 0;
  do {
    size_t size = bytes.size(), room = std::max<size_t>(size, 4096);
    bytes.resize(size + room);
    got = ::read(descriptor, bytes.data() + size, room);
    bytes.resize(size + std::max<ssize_t>(got, 0));
  } while (got > 0 || (got < 0 && errno == EINTR));
  close(descriptor);
  return got < 0 ? std::nullopt : std::optional(std::move(bytes));
}

bool replaceFile(const std::string& path, std::string_view bytes, unsigned mode) {
  std::string draft = path + "." + std::to_string(gettid()) + ".part";
  unlink(draft.c_str());
  int descriptor = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) return false;
  bool written = writeAll(descriptor, bytes);
  written = close(descriptor) == 0 && written;
  if (written && rename(draft.c_str(), path.c_str()) == 0) return true;
  int error = errno;
  unlink(draft.c_str());
  errno = error;
  return false;
}

std::optional<CacheFolder> CacheFolder::open(std::string_view name, std::string* problem) {
  const std::string& root = absoluteCacheRoot();
  if (root.empty()) return std::nullopt;
  std::string path = root + "/" + std::string(name);
  auto refuse = [&](const std::string& folder, const std::string& reason) {
    if (problem) *problem = "the cache folder '" + folder + "' is not used: " + reason;
    return std::nullopt;
  };
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) makeFolders(path);
  // Whoever can write the root can swap the folder, unless the root is sticky.
  if (stat(root.c_str(), &status) != 0) return refuse(root, "it can't be made");
  if ((status.st_mode & S_IWOTH) && !(status.st_mode & S_ISVTX)) return refuse(root, "others can write it");
  if (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) return refuse(path, "it can't be made");
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
    return refuse(path, "others can write it");
  return CacheFolder(std::move(path));
}

CacheFolder::Entry CacheFolder::read(const std::string& file, unsigned format) const {
  std::string path = path_ + "/" + file;
  std::optional<std::string> bytes = readWholeFile(path);
  if (!bytes) return {};
  if (!bytes->starts_with("weft ")) return {Status::Damaged};
  unsigned long found = std::strtoul(bytes->c_str() + 5, nullptr, 10);
  if (found > format) return {Status::Newer};
  std::string contents = bytes->substr(bytes->find('\n') + 1);
  if (!bytes->starts_with(headerOf(found, contents))) return {Status::Damaged};
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);  // For trim.
  return {Status::Good, std::move(contents)};
}

bool CacheFolder::write(const std::string& file, unsigned format, std::string_view bytes) const {
  if (read(file, format).status == Status::Newer) {
    errno = EEXIST;
    return false;
  }
  return replaceFile(path_ + "/" + file, headerOf(format, bytes).append(bytes), 0600);
}

void CacheFolder::trim(std::uint64_t maxBytes) const {
  struct File {
    time_t used;
    std::uint64_t bytes;
    std::string name;
  };
  DIR* folder = opendir(path_.c_str());
  if (!folder) return;
  std::vector<File> files;
  std::uint64_t total = 0;
  while (const dirent* entry = readdir(folder)) {
    struct stat status{};
    if (fstatat(dirfd(folder), entry->d_name, &status, 0) != 0 || !S_ISREG(status.st_mode)) continue;
    files.push_back({status.st_mtime, std::max<std::uint64_t>(status.st_size, 4096), entry->d_name});
    total += files.back().bytes;
  }
  std::ranges::sort(files, {}, &File::used);
  for (const File& file : files)
    if (total > maxBytes && unlinkat(dirfd(folder), file.name.c_str(), 0) == 0) total -= file.bytes;
  closedir(folder);
}

CacheFolder::Lock::Lock(const CacheFolder& folder)
    : descriptor_(::open(folder.path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  for (int waited = 0; waited < 2000 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       ++waited)
    usleep(1000);
}

CacheFolder::Lock::~Lock() {
  if (descriptor_ < 0) return;
  flock(descriptor_, LOCK_UN);  // A child forked meanwhile holds the descriptor too.
  close(descriptor_);
}

}  // namespace weft::runtime
