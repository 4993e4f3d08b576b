// Preloaded into the user's compiler: reading a woven file gives its woven copy. See driver/Overlay.h.
//
// It uses only the C library, since the compiler may bring a C++ library of its own. fopen is left alone on
// purpose: GCC quotes lines in its messages through it, by the user's line numbers.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "Protocol.h"

namespace {

/// Like realpath, but the last parts need not exist: a strategy can add files and folders.
bool resolve(const char* path, char* real) {
  if (realpath(path, real)) return true;
  if (errno != ENOENT || !*path || std::strcmp(path, ".") == 0) return false;
  const char* slash = std::strrchr(path, '/');
  char* parent = !slash ? strdup(".") : strndup(path, slash == path ? 1 : slash - path);
  const bool found = parent && resolve(parent, real);
  std::free(parent);
  if (!found) return false;
  const int used = static_cast<int>(std::strlen(real));
  return std::snprintf(real + used, PATH_MAX - used, "/%s", slash ? slash + 1 : path) < PATH_MAX - used;
}

/// The path to use in place of the one that the compiler asked for.
class Redirect {
public:
  explicit Redirect(const char* path) : path_(path) {
    const char* root = std::getenv(weft::overlay::rootVariable);
    if (!root || !path) return;
    const int savedErrno = errno;
    if (const char* dot = std::strrchr(path, '.'); dot && std::strcmp(dot, ".gch") == 0)
      path_ = "";  // A precompiled header holds unwoven text; without it the compiler reads the header.
    else if (findCopy(root))
      path_ = copy_;
    errno = savedErrno;
  }

  const char* path() const { return path_; }
  bool isWoven() const { return path_ == copy_; }

private:
  bool findCopy(const char* root) {
    char real[PATH_MAX];
    struct stat status;
    return resolve(path_, real) && std::snprintf(copy_, sizeof copy_, "%s%s", root, real) < PATH_MAX &&
           fstatat(AT_FDCWD, copy_, &status, 0) == 0 &&
           (S_ISREG(status.st_mode) || faccessat(AT_FDCWD, real, F_OK, 0) != 0);
  }

  const char* path_;
  char copy_[PATH_MAX];
};

int openRedirected(const char* path, int flags, va_list rest) {
  const bool hasMode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  if (hasMode) return openat(AT_FDCWD, path, flags, va_arg(rest, mode_t));
  if ((flags & O_ACCMODE) != O_RDONLY) return openat(AT_FDCWD, path, flags);
  const Redirect redirect(path);
  if (const char* receipt = std::getenv(weft::overlay::receiptVariable); receipt && redirect.isWoven())
    close(openat(AT_FDCWD, receipt, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  return openat(AT_FDCWD, redirect.path(), flags);
}

}  // namespace

extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int descriptor = openRedirected(path, flags, rest);
  va_end(rest);
  return descriptor;
}

int open64(const char* path, int flags, ...) __attribute__((alias("open")));

int access(const char* path, int mode) noexcept {
  return faccessat(AT_FDCWD, Redirect(path).path(), mode, 0);
}

int stat(const char* path, struct stat* status) noexcept {
  return fstatat(AT_FDCWD, Redirect(path).path(), status, 0);
}

int stat64(const char* path, struct stat64* status) noexcept {
  return fstatat64(AT_FDCWD, Redirect(path).path(), status, 0);
}

// What stat is called in programs built against a C library older than glibc 2.33.
int __xstat(int, const char* path, struct stat* status) noexcept { return stat(path, status); }
int __xstat64(int, const char* path, struct stat64* status) noexcept { return stat64(path, status); }
}
