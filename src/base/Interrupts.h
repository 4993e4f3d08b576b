#pragma once

#include <sys/types.h>

#include <string>

/// On Ctrl-C, SIGTERM and their like, a thread of its own ends every process that weft started, removes the
/// temporary paths and lets the signal end weft. The other threads need not notice, so this works in the
/// middle of a script or a parse. The handlers are set on first use: until then there is nothing to clean up.
namespace weft {

/// While one lives, an interrupt waits: for short steps that must happen whole.
/// Once weft has been interrupted, the constructor never returns.
class InterruptsHeld {
public:
  InterruptsHeld();
  InterruptsHeld(const InterruptsHeld&) = delete;
  InterruptsHeld& operator=(const InterruptsHeld&) = delete;
  ~InterruptsHeld();
};

/// A file or folder that is removed with this object, or when weft is interrupted.
class TemporaryPath {
public:
  /// Takes charge of `path`, which need not exist yet.
  explicit TemporaryPath(const std::string& path);
  /// Makes a private folder in `parent`; by default in $TMPDIR. Throws Error with the system's reason.
  static TemporaryPath folder(const std::string& parent = {});

  TemporaryPath(TemporaryPath&& other) noexcept;
  TemporaryPath& operator=(TemporaryPath&&) = delete;
  ~TemporaryPath();

  /// Absolute.
  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }

private:
  std::string path_;
};

/// Removes the temporary paths and ends weft by `signal`, so that its parent sees the same as weft did.
[[noreturn]] void endBySignal(int signal);

/// From now on signals go to `process` instead of ending weft; 0 undoes that.
/// Returns the last signal that came for the process before, or 0.
int passSignalsTo(pid_t process);

void killWithDescendants(pid_t process);

}  // namespace weft
