#include "base/Process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <memory>

#include "base/Diagnostic.h"
#include "base/Interrupts.h"

namespace weft {
namespace {

constexpr int timeoutCheckMilliseconds = 5;

class Descriptor {
public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  bool isOpen() const { return number_ >= 0; }
  void reset(int number = -1) {
    if (isOpen()) close(number_);
    number_ = number;
  }

private:
  int number_ = -1;
};

Error startFailure(const Process& process, int reason) {
  if (!process.directory.empty() && access(process.directory.c_str(), X_OK) != 0)
    return Error(fmt::format("can't run '{}' in '{}': {}", process.arguments.front(), process.directory,
                             std::strerror(errno)));
  return Error(fmt::format("can't run '{}': {}", process.arguments.front(), std::strerror(reason)));
}

std::vector<std::string> environmentOf(const Process& process) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry)
    if (!process.environment.contains(std::string(*entry, std::strcspn(*entry, "="))))
      entries.emplace_back(*entry);
  for (const auto& [name, value] : process.environment) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> nullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

class Child {
public:
  explicit Child(const Process& process) : process_(process) {}

  ProcessResult run() {
    start();
    while (outputs_[0].isOpen() || outputs_[1].isOpen() || (isTimed() && !hasEnded(WNOHANG))) {
      readOutputs();
      if (isTimed() && std::chrono::steady_clock::now() - started_ > timeout()) {
        killWithDescendants(id_);
        result_.timedOut = true;
        break;
      }
    }
    hasEnded(0);
    // Its id may be reused once it is reaped, so signals stop being passed on first.
    if (process_.takesSignals) result_.interruption = passSignalsTo(0);
    const InterruptsHeld held;
    int status = 0;
    waitpid(id_, &status, 0);
    result_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result_.status = result_.signal ? 128 + result_.signal : WEXITSTATUS(status);
    return std::move(result_);
  }

private:
  bool isTimed() const { return process_.timeoutSeconds > 0; }
  std::chrono::duration<double> timeout() const {
    return std::chrono::duration<double>(process_.timeoutSeconds);
  }

  void start() {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
        &actions, posix_spawn_file_actions_destroy);
    std::array<Descriptor, 3> streams;
    if (process_.input) storeInput(streams[STDIN_FILENO]);
    if (process_.output != Process::Output::Shared) connect(outputs_[0], streams[STDOUT_FILENO]);
    if (process_.output == Process::Output::Captured) connect(outputs_[1], streams[STDERR_FILENO]);
    for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      if (streams[stream].isOpen()) posix_spawn_file_actions_adddup2(&actions, streams[stream].get(), stream);
    if (process_.output == Process::Output::Merged)
      posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!process_.directory.empty())
      posix_spawn_file_actions_addchdir_np(&actions, process_.directory.c_str());

    std::vector<std::string> arguments = process_.arguments, environment = environmentOf(process_);
    // What weft has printed comes before what the process prints.
    std::fflush(stdout);
    const InterruptsHeld held;
    if (const int reason = posix_spawnp(&id_, arguments.front().c_str(), &actions, nullptr,
                                        nullTerminated(arguments).data(), nullTerminated(environment).data()))
      throw startFailure(process_, reason);
    if (process_.takesSignals) passSignalsTo(id_);
    started_ = std::chrono::steady_clock::now();
  }

  /// A file in memory, unlike a pipe, doesn't care whether or when the process reads it.
  void storeInput(Descriptor& file) const {
    const std::string& bytes = *process_.input;
    file.reset(memfd_create("input", MFD_CLOEXEC));
    if (pwrite(file.get(), bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size()))
      throw startFailure(process_, errno);
  }

  void connect(Descriptor& reader, Descriptor& writer) const {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw startFailure(process_, errno);
    reader.reset(ends[0]);
    writer.reset(ends[1]);
  }

  void readOutputs() {
    std::array<pollfd, 2> waiting{{{outputs_[0].get(), POLLIN, 0}, {outputs_[1].get(), POLLIN, 0}}};
    if (poll(waiting.data(), waiting.size(), isTimed() ? timeoutCheckMilliseconds : -1) <= 0) return;
    for (size_t stream = 0; stream < waiting.size(); ++stream) {
      if (!waiting[stream].revents) continue;
      std::array<char, 1 << 16> block;
      const ssize_t count = read(waiting[stream].fd, block.data(), block.size());
      if (count > 0)
        (stream == 0 ? result_.output : result_.errors).append(block.data(), count);
      else
        outputs_[stream].reset();
    }
  }

  bool hasEnded(int options) const {
    siginfo_t ended{};
    return TEMP_FAILURE_RETRY(waitid(P_PID, id_, &ended, WEXITED | WNOWAIT | options)) != 0 ||
           ended.si_pid != 0;
  }

  const Process& process_;
  pid_t id_ = 0;
  std::chrono::steady_clock::time_point started_;
  std::array<Descriptor, 2> outputs_;
  ProcessResult result_;
};

}  // namespace

ProcessResult runProcess(const Process& process) {
  if (process.arguments.empty()) throw Error("can't run an empty command");
  return Child(process).run();
}

void replaceProcess(std::vector<std::string> arguments) {
  execvp(arguments.front().c_str(), nullTerminated(arguments).data());
  const int reason = errno;
  throw startFailure({.arguments = arguments}, reason);
}

std::string shellQuoted(const std::string& word) {
  const auto isPlain = [](unsigned char byte) {
    return std::isalnum(byte) || byte >= 0x80 ||
           std::string_view("+,-./:=@_%").find(byte) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
  std::string quoted = "'";
  for (char byte : word) quoted += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
  return quoted + "'";
}

std::string shellQuoted(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(shellQuoted(word));
  return line;
}

}  // namespace weft
