#include "frontend/java/Jvm.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "base/Diagnostic.h"
#include "base/Installation.h"
#include "base/Interrupts.h"

namespace weft::java {
namespace {

Error lackOfJdk(const std::string& cause) {
  return Error("Java sources need a JDK, 17 or later: " + cause,
               "install one, such as Debian's default-jdk-headless, or name its folder in $JAVA_HOME");
}

/// Options that the user set for other JVMs, such as an agent, are not for this one.
std::vector<char*> environmentForJvm() {
  // The JVM reads the names of files in its locale's encoding.
  static std::string locale = "LC_ALL=C.UTF-8";
  std::vector<char*> entries{locale.data()};
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    if (name != "JAVA_TOOL_OPTIONS" && name != "JDK_JAVA_OPTIONS" && name != "_JAVA_OPTIONS" &&
        name != "LC_ALL")
      entries.push_back(*entry);
  }
  entries.push_back(nullptr);
  return entries;
}

}  // namespace

std::string launcherPath() {
  const char* home = std::getenv("JAVA_HOME");
  return home && *home ? std::string(home) + "/bin/java" : "java";
}

std::string runtimeJarPath() {
  std::string path = installedPath("share/weft/java/weft-runtime.jar");
  return std::filesystem::exists(path) ? path : "";
}

Jvm::Jvm() {
  const std::string jar = installedPath("share/weft/java/weft-frontend.jar");
  if (!std::filesystem::exists(jar))
    throw Error("this weft was built without its parts for Java, so it can't read Java",
                "build it again with 'make java', which installs what they need");
  // Most of its life is start-up, which the quick compiler and the simple collector shorten.
  std::vector<std::string> words{launcherPath(),
                                 "-XX:TieredStopAtLevel=1",
                                 "-XX:+UseSerialGC",
                                 "-Xmn96m",
                                 "-XX:MaxRAMPercentage=75",
                                 "-XX:-UsePerfData",
                                 "-XX:+DisplayVMOutputToStderr",
                                 "-Xlog:disable",
                                 "-jar",
                                 jar};
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error(fmt::format("can't talk to a JVM: {}", std::strerror(errno)));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
    posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
  const InterruptsHeld held;
  const int reason =
      posix_spawnp(&process_, arguments[0], &actions, nullptr, arguments.data(), environmentForJvm().data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (reason == 0) return;
  close(socket_);
  throw lackOfJdk(fmt::format("can't run '{}': {}", words[0], std::strerror(reason)));
}

Jvm::~Jvm() {
  close(socket_);
  // It holds nothing that needs an orderly end, which would take it tens of milliseconds.
  const InterruptsHeld held;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Jvm::reportEnd() const {
  // If an interrupt ended it, weft ends here without a word.
  const InterruptsHeld held;
  if (hasAnswered_) throw Error("the JVM that reads the Java sources ended unexpectedly");
  throw lackOfJdk(fmt::format("'{}' can't run weft's front end", launcherPath()));
}

void Jvm::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count <= 0) reportEnd();
    bytes.remove_prefix(count);
  }
}

std::string Jvm::receive(std::size_t count) {
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (bytes.size() < count) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(read(socket_, block.data(), std::min(block.size(), count - bytes.size())));
    if (got <= 0) reportEnd();
    bytes.append(block.data(), got);
  }
  return bytes;
}

MessageReader Jvm::ask(const MessageWriter& request) {
  send(MessageWriter().number(request.bytes().size()).bytes());
  send(request.bytes());
  MessageReader answer(receive(MessageReader(receive(sizeof(std::uint32_t))).number()));
  hasAnswered_ = true;
  const std::string outcome = answer.text();
  if (outcome == "done") return answer;
  if (outcome == "no compiler") throw lackOfJdk(fmt::format("'{}' has no compiler", launcherPath()));
  std::string message = answer.text();
  if (outcome == "mistake") throw Error(std::move(message), answer.text());
  throw std::logic_error("the Java front end failed: " + message);
}

}  // namespace weft::java
