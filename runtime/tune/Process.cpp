// What there is one of in a process: the list of tuners, the background thread, fork and exit.
// Nothing here is ever destroyed, because threads and destructors may call a site until the very end.
#include "tune/Process.h"

#include <dlfcn.h>

#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "memo/Memo.h"
#include "tune/Intrusion.h"
#include "tune/Thread.h"

namespace weft::runtime {
namespace {

struct Registry {
  std::mutex mutex;
  std::deque<weft_tuner> tuners;
  pid_t founder = getpid();
};

Registry& registry() {
  static auto* only = new Registry;
  return *only;
}

struct Worker {
  std::mutex mutex;
  std::condition_variable wake;
  std::deque<std::function<void()>> jobs;
  bool started = false;

  [[noreturn]] void work() {
    insideRuntime = true;
    for (std::unique_lock lock(mutex);; lock.lock()) {
      wake.wait(lock, [&] { return !jobs.empty(); });
      std::function<void()> job = std::move(jobs.front());
      jobs.pop_front();
      lock.unlock();
      job();
    }
  }
};

/// A fork's child gets a new one.
Worker*& worker() {
  static auto* current = new Worker;
  return current;
}

std::string nameOf(const weft_site& site) {
  std::string name = site.name ? site.name : "";
  std::string_view instance = site.instance ? site.instance : "";
  if (!instance.ends_with(']')) return name;
  // The arguments may hold brackets of their own, as in [T = int[4]].
  size_t open = instance.size() - 1;
  for (int depth = 1; depth > 0 && open > 0;) {
    char letter = instance[--open];
    depth += (letter == ']') - (letter == '[');
  }
  instance.remove_prefix(open + 1);
  if (instance.starts_with("with ")) instance.remove_prefix(5);
  return name + " [" + std::string(instance);
}

/// A generator's own fork happens with a tuner's lock held, and its child runs no site.
void beforeFork() {
  if (insideRuntime) return;
  registry().mutex.lock();
  for (weft_tuner& tuner : registry().tuners) tuner.running->mutex().lock();
  Thread::poolMutex().lock();
}

void afterForkInParent() {
  if (insideRuntime) return;
  Thread::poolMutex().unlock();
  for (weft_tuner& tuner : registry().tuners) tuner.running->mutex().unlock();
  registry().mutex.unlock();
}

void afterForkInChild() {
  if (insideRuntime) return;
  Intrusion intrusion;
  worker() = new Worker;
  for (weft_tuner& tuner : registry().tuners) tuner.running->afterFork();
  afterForkInParent();
}

__attribute__((constructor)) void atLoad() {
  Intrusion intrusion;
  settings();
  registry();
  worker();
  clockOverhead();
  weft_cpu_cores();
  pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
}

/// This runs after the exit handlers and destructors of everything that links the library.
__attribute__((destructor)) void atExit() {
  weft_flush();
  if (settings().force.empty() || settings().mode == Mode::Off || insideRuntime) return;
  std::lock_guard lock(registry().mutex);
  std::string names;
  for (const weft_tuner& tuner : registry().tuners) {
    if (isForced(tuner.description, settings().force)) return;
    names += (names.empty() ? "" : ", ") + tuner.description.name;
  }
  if (!names.empty()) warn("WEFT_FORCE takes tuner:version, and names none of the tuners that ran: " + names);
}

}  // namespace

Tuner& tunerOf(weft_site& site) {
  if (Tuner* known = existingTuner(site)) return *known;
  std::unique_lock lock(registry().mutex);
  if (Tuner* known = existingTuner(site)) return *known;
  weft_tuner& tuner = registry().tuners.emplace_back();
  try {
    tuner.description.site = &site;
    tuner.description.name = nameOf(site);
    tuner.description.plainName = site.name ? site.name : "";
    if (site.describe) site.describe(&tuner);
    tuner.description.finish();
    tuner.running = new Tuner(tuner.description);
  } catch (...) {
    registry().tuners.pop_back();
    throw;
  }
  __atomic_store_n(&site.tuner_, &tuner, __ATOMIC_RELEASE);
  lock.unlock();
  // The background thread calls the site's filter and search at any time, so their library must stay.
  const Description& description = tuner.description;
  if (description.options.background && (description.filter || description.ownSearch))
    if (!dlopen(moduleHolding(&site).c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlerror();
  return *tuner.running;
}

void runInBackground(std::function<void()> job) {
  Worker& background = *worker();
  std::lock_guard lock(background.mutex);
  background.jobs.push_back(std::move(job));
  background.wake.notify_one();
  if (background.started) return;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  auto work = [](void* given) -> void* { static_cast<Worker*>(given)->work(); };
  background.started = pthread_create(&thread, nullptr, work, &background) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (background.started) pthread_detach(thread);
}

void writeReport(const std::string& text) {
  std::string path = settings().reportPath;
  size_t mark = path.rfind("%p");
  pid_t founder = registry().founder;
  if (mark != std::string::npos)
    path.replace(mark, 2, std::to_string(getpid()));
  else if (getpid() != founder && kill(founder, 0) == 0)
    return;  // The report is the parent's, unless the program has gone on as a daemon.
  // A device, a pipe or a link is written through, not replaced.
  struct stat status{};
  if (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
    if (FILE* file = std::fopen(path.c_str(), "we")) {
      bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
      if (std::fclose(file) == 0 && written) return;
    }
  } else if (replaceFile(path, text, 0666)) {
    return;
  }
  warn("can't write the report '" + path + "': " + std::strerror(errno));
}

void forEachTuner(const std::function<void(Tuner&)>& visit) {
  std::lock_guard lock(registry().mutex);
  for (weft_tuner& tuner : registry().tuners) {
    std::lock_guard held(tuner.running->mutex());
    visit(*tuner.running);
  }
}

void flushAll() {
  std::lock_guard lock(registry().mutex);
  const bool reports = writesReport && !settings().reportPath.empty();
  std::string tuners;
  for (weft_tuner& tuner : registry().tuners) {
    std::lock_guard held(tuner.running->mutex());
    tuner.running->save();
    if (reports) tuners += (tuners.empty() ? "\n" : ",\n") + reportOf(*tuner.running);
  }
  if (std::string memos = Memo::reports(); !memos.empty()) tuners += (tuners.empty() ? "\n" : ",\n") + memos;
  if (reports) writeReport("{\"format\": 1, \"tuners\": [" + tuners + "]}\n");
}

}  // namespace weft::runtime
