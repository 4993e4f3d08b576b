#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// A program to run. No shell reads its arguments.
struct Process {
  enum class Output {
    /// Goes where weft's own does.
    Shared,
    /// Into the result's `output` and `errors`.
    Captured,
    /// Both streams into `output`, in the order in which they were written.
    Merged,
  };

  /// The first is the program, looked for in $PATH unless it holds a slash.
  std::vector<std::string> arguments;
  /// Where it runs; empty for the current folder.
  std::string directory;
  /// Set on top of weft's own environment.
  std::map<std::string, std::string> environment;
  /// Its standard input; without one it shares weft's.
  std::optional<std::string> input;
  Output output = Output::Shared;
  /// After this long it is killed, with all that it started. 0 is no limit.
  double timeoutSeconds = 0;
  /// The user's own program: a signal to weft is passed on to it, and weft goes on. One at a time.
  bool takesSignals = false;
};

struct ProcessResult {
  /// As a shell gives it: 128 plus the signal, if one ended the process.
  int status = 0;
  /// The signal that ended it, or 0.
  int signal = 0;
  /// With `takesSignals`: the last signal that weft got meanwhile, or 0. The process may have survived it.
  int interruption = 0;
  bool timedOut = false;
  std::string output;
  std::string errors;

  bool succeeded() const { return status == 0; }
};

/// Runs the process to its end. Throws Error if it can't be started. Several threads may call it at once.
/// If weft is interrupted meanwhile, the process and all that it started end before weft does.
ProcessResult runProcess(const Process& process);

/// Becomes the program, in the same process. Throws Error if it can't be started.
[[noreturn]] void replaceProcess(std::vector<std::string> arguments);

/// The word as a shell would need it typed.
std::string shellQuoted(const std::string& word);
std::string shellQuoted(const std::vector<std::string>& words);

}  // namespace weft
