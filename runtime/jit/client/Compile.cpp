#include "jit/client/Compile.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "tune/CacheFolder.h"
#include "weft/tune.h"

namespace weft::jit {
namespace {

struct JitSettings {
  bool waits = false;
  int seconds = 30;
  std::string generator;
  std::string dumpFolder;
  /// Why no generator may be started, if none may.
  std::string obstacle;
  std::vector<std::string> environment;
};

JitSettings readJitSettings() {
  auto variable = [](const char* name) -> std::string {
    const char* value = secure_getenv(name);
    return value ? value : "";
  };
  JitSettings settings{.waits = variable("WEFT_WAIT") == "1",
                       .generator = variable("WEFT_GENERATOR"),
                       .dumpFolder = variable("WEFT_DUMP")};
  if (const int seconds = std::atoi(variable("WEFT_COMPILE_SECONDS").c_str()); seconds > 0)
    settings.seconds = seconds;
  if (std::array<char, 4096> here{}; !settings.dumpFolder.empty() && !settings.dumpFolder.starts_with('/') &&
                                     getcwd(here.data(), here.size()))
    settings.dumpFolder.insert(0, std::string(here.data()) + "/");
  for (const char* name : {"LD_LIBRARY_PATH", "WEFT_COMPILE_MEGABYTES"})
    if (!variable(name).empty()) settings.environment.push_back(name + ("=" + variable(name)));
  if (getauxval(AT_SECURE)) settings.obstacle = "no code is generated for a set-user-ID program";
  // Valgrind ends a program that clones as the watcher does.
  if (variable("LD_PRELOAD").find("vgpreload") != std::string::npos)
    settings.obstacle = "no code is generated under Valgrind";
  return settings;
}

const JitSettings& jitSettings() {
  static const auto* settings = new JitSettings(readJitSettings());
  return *settings;
}

/// The generators that are running. Whoever holds `busy` may touch them; others come back later.
struct Running {
  std::atomic_flag busy;
  bool exiting = false;
  std::vector<std::shared_ptr<GeneratorProcess>> processes;
};
Running* running = nullptr;

class Turn {
public:
  explicit Turn(bool wait) : of_(*running) {
    while (!(held_ = !of_.busy.test_and_set(std::memory_order_acquire)) && wait) usleep(1000);
  }
  ~Turn() {
    if (held_) of_.busy.clear(std::memory_order_release);
  }
  explicit operator bool() const { return held_; }

private:
  Running& of_;
  bool held_;
};

// Before the program's constructors, which may already call a site, change folder or fork.
__attribute__((constructor)) void prepareCompiles() {
  const int error = errno;
  jitSettings();
  running = new Running;
  pthread_atfork(nullptr, nullptr, [] { running = new Running; });
  errno = error;
}

__attribute__((destructor)) void stopCompiles() {
  // If another thread has the turn, the watchers notice the exit by themselves.
  if (const Turn turn(false); turn) {
    running->exiting = true;
    for (const auto& process : running->processes)
      if (process->isOurs()) process->stop();
  }
}

/// Code is loaded from the dump, so the folder must be as private as the cache.
bool makePrivateFolder(const std::string& path) {
  mkdir(path.c_str(), 0700);
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & S_IWOTH);
}

}  // namespace

Compile::Compile(Request request, const std::string& generator)
    : request_(std::move(request)),
      generator_(jitSettings().generator.empty() ? generator : jitSettings().generator) {
  // The generator evaluates the C library's functions on constants.
  request_.key = runtime::digest(request_.encode() + runtime::processorIdentity() + gnu_get_libc_version());
  static std::atomic<unsigned> dumps = 0;
  if (const std::string& folder = jitSettings().dumpFolder; !folder.empty() && makePrivateFolder(folder))
    request_.dumpStem = folder + "/" + request_.options["name"] + "-" + std::to_string(getpid()) + "-" +
                        std::to_string(++dumps);
}

bool Compile::readCache() {
  cacheWasRead_ = true;
  const auto folder = runtime::CacheFolder::open(codeFolder);
  if (!folder) return false;
  cacheRoot_ = folder->path().substr(0, folder->path().rfind('/'));
  auto entry = folder->read(request_.key, codeFormat);
  // The key comes first, so that a file under another's name is not taken for it.
  if (entry.status != runtime::CacheFolder::Status::Good || !entry.bytes.starts_with(request_.key))
    return false;
  result_ = entry.bytes.substr(request_.key.size());
  return true;
}

Compile::State Compile::collect() {
  const std::string_view reply = process_->reply();
  const bool answered = reply.starts_with(replyCode) || reply.starts_with(replyFailure);
  result_ = answered ? std::string(reply.substr(1)) : process_->trouble();
  return reply.starts_with(replyCode) ? State::Done : State::Failed;
}

Compile::State Compile::advance(bool mayStart) {
  const JitSettings& settings = jitSettings();
  if (!cacheWasRead_ && readCache()) return State::Done;
  if (process_ && !process_->isOurs()) process_ = nullptr;
  if (!process_ && !mayStart) return State::Pending;
  if (!settings.obstacle.empty()) {
    result_ = settings.obstacle;
    return State::Failed;
  }

  const Turn turn(settings.waits);
  if (!turn || running->exiting) return State::Pending;
  std::erase_if(running->processes, [](const auto& process) { return process->hasEnded(); });
  if (!process_) {
    // Half of the processors stay the program's alone.
    if (std::ssize(running->processes) >= std::clamp(weft_cpu_cores() / 2, 1, 4)) return State::Pending;
    // Another process may have made it while this one waited.
    if (readCache()) return State::Done;
    std::vector<std::string> environment = settings.environment;
    environment.push_back("WEFT_CACHE=" + (cacheRoot_.empty() ? "off" : cacheRoot_));
    process_ = std::make_shared<GeneratorProcess>(generator_, std::move(environment), request_.encode(),
                                                  settings.seconds);
    running->processes.push_back(process_);
  }
  return process_->hasEnded(settings.waits) ? collect() : State::Pending;
}

}  // namespace weft::jit
