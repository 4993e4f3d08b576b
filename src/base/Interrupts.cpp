#include "base/Interrupts.h"

#include <fmt/core.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "base/Diagnostic.h"

namespace weft {
namespace {

/// How long a process has to remove its own files before it is killed.
constexpr std::chrono::seconds gracePeriod(1);

struct Cleanup {
  std::recursive_mutex mutex;
  std::set<std::string> paths;
};

/// Never destroyed: a signal can come while the program exits.
Cleanup& cleanup() {
  static auto* const state = new Cleanup;
  return *state;
}

std::atomic<pid_t> signalTaker;
std::atomic<int> passedSignal;
std::atomic<int> fatalSignal;
sem_t fatalSignalCame;
thread_local int holdDepth = 0;

std::vector<pid_t> descendantsOf(pid_t ancestor) {
  std::multimap<pid_t, pid_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    // "id (name) state parent ...", where the name may hold anything.
    std::string line;
    if (!std::getline(std::ifstream(entry->path() / "stat"), line)) continue;
    char state = 0;
    pid_t id = 0, parent = 0;
    if (std::istringstream(entry->path().filename()) >> id &&
        std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent)
      children.emplace(parent, id);
  }
  std::vector<pid_t> found{ancestor};
  for (size_t next = 0; next < found.size(); ++next)
    for (auto [child, end] = children.equal_range(found[next]); child != end; ++child)
      found.push_back(child->second);
  found.erase(found.begin());
  return found;
}

void endDescendants() {
  // A compiler's driver dies without its passes; they become our children, so that we can wait for them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto deadline = std::chrono::steady_clock::now() + gracePeriod;
  std::set<pid_t> asked;
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) continue;
    const auto now = std::chrono::steady_clock::now();
    if (now > deadline + gracePeriod) return;
    for (pid_t process : descendantsOf(getpid()))
      if (now > deadline || asked.insert(process).second) kill(process, now > deadline ? SIGKILL : SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

void removeTree(const std::string& path) {
  // Another thread may still be adding files.
  std::error_code error;
  do std::filesystem::remove_all(path, error);
  while (error == std::errc::directory_not_empty);
}

void onSignal(int signal, siginfo_t* info, void*) {
  const int savedErrno = errno;
  if (const pid_t taker = signalTaker; taker && signal != SIGPIPE) {
    passedSignal = signal;
    // The terminal sends its keys' signals to the whole job, so the process has those already.
    if (info->si_code != SI_KERNEL || signal == SIGHUP) kill(taker, signal);
  } else {
    fatalSignal = signal;
    sem_post(&fatalSignalCame);
  }
  errno = savedErrno;
}

void watchForSignals() {
  sem_init(&fatalSignalCame, 0, 0);
  std::thread([] {
    TEMP_FAILURE_RETRY(sem_wait(&fatalSignalCame));
    cleanup().mutex.lock();
    endDescendants();
    endBySignal(fatalSignal);
  }).detach();
  // JavaScriptCore keeps SIGUSR1 for its collector.
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR2}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;  // ignored, as under nohup
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
  // A parent that ignores SIGCHLD would leave us no exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
}

}  // namespace

InterruptsHeld::InterruptsHeld() {
  static std::once_flag watching;
  std::call_once(watching, watchForSignals);
  if (holdDepth++ == 0)
    while (fatalSignal) pause();
  cleanup().mutex.lock();
}

InterruptsHeld::~InterruptsHeld() {
  --holdDepth;
  cleanup().mutex.unlock();
}

TemporaryPath::TemporaryPath(const std::string& path) : path_(std::filesystem::absolute(path)) {
  const InterruptsHeld held;
  cleanup().paths.insert(path_);
}

TemporaryPath TemporaryPath::folder(const std::string& parent) {
  const char* chosen = std::getenv("TMPDIR");
  const std::string place = !parent.empty() ? parent : chosen && *chosen ? chosen : P_tmpdir;
  std::string path = place + "/weft-XXXXXX";
  const InterruptsHeld held;
  if (!mkdtemp(path.data()))
    throw Error(fmt::format("can't write in '{}': {}", place, std::strerror(errno)),
                parent.empty() ? "set TMPDIR to a folder for temporary files" : "");
  return TemporaryPath(path);
}

TemporaryPath::TemporaryPath(TemporaryPath&& other) noexcept : path_(std::exchange(other.path_, {})) {}

TemporaryPath::~TemporaryPath() {
  if (path_.empty()) return;
  const InterruptsHeld held;
  removeTree(path_);
  cleanup().paths.erase(path_);
}

void endBySignal(int signal) {
  cleanup().mutex.lock();
  for (const std::string& path : cleanup().paths) removeTree(path);
  // A core dump of weft would overwrite that of the program which crashed.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(signal, SIG_DFL);
  raise(signal);
  _exit(128 + signal);
}

int passSignalsTo(pid_t process) {
  signalTaker = process;
  return passedSignal.exchange(0);
}

void killWithDescendants(pid_t process) {
  kill(process, SIGSTOP);
  for (pid_t descendant : descendantsOf(process)) kill(descendant, SIGKILL);
  kill(process, SIGKILL);
}

}  // namespace weft
