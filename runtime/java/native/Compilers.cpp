// The JVM's own account of its compilers, CompilationMXBean, says nothing until a compile has ended.
#include "java/native/Compilers.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "tune/CacheFolder.h"
#include "tune/Meters.h"

namespace weft::java {
namespace {

/// HotSpot adds threads only while its first ones are busy, so those that it has now will do.
std::vector<std::string> statusFilesOfCompilers() {
  constexpr std::array<std::string_view, 4> names{"C1 Compiler", "C2 Compiler", "JVMCI", "JIT Compil"};
  std::vector<std::string> files;
  std::error_code error;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", error)) {
    const std::string name = runtime::readWholeFile(task.path() / "comm").value_or("");
    if (std::ranges::any_of(names, [&](std::string_view known) { return name.starts_with(known); }))
      files.push_back(task.path() / "stat");
  }
  return files;
}

class Compilers {
public:
  std::uint64_t activity() {
    const std::lock_guard lock(mutex_);
    const double now = runtime::systemSeconds();
    if (now < nextLook_) return activity_;
    nextLook_ = now + 0.5e-3;
    bool isRunning = false;
    unsigned long ticks = 0;
    for (const std::string& file : files_) {
      // Fields 3, 14 and 15 of proc_pid_stat(5).
      const std::string status = runtime::readWholeFile(file).value_or("");
      const size_t nameEnd = status.rfind(')');
      char state = 0;
      unsigned long user = 0, system = 0;
      if (nameEnd != std::string::npos)
        std::sscanf(&status[nameEnd], ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lu %lu", &state, &user,
                    &system);
      isRunning |= state == 'R';
      ticks += user + system;
    }
    activity_ += isRunning || ticks != ticks_;
    ticks_ = ticks;
    return activity_;
  }

private:
  std::mutex mutex_;
  std::vector<std::string> files_ = statusFilesOfCompilers();
  double nextLook_ = 0;
  unsigned long ticks_ = 0;
  std::uint64_t activity_ = 1;
};

}  // namespace

std::uint64_t compilerActivity() {
  static auto* const compilers = new Compilers;
  return compilers->activity();
}

}  // namespace weft::java
