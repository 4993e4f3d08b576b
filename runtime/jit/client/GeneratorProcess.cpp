#include "jit/client/GeneratorProcess.h"

#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "trace/TuningConcepts.h"

// glibc's other name for clone. Sanitizers intercept the usual one and take it for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

// The watcher has no thread-local storage of its own, so no errno, stack canary or sanitizer state.
#define WEFT_BARE \
  __attribute__((no_stack_protector, disable_sanitizer_instrumentation, no_sanitize("undefined")))

namespace weft::jit {
namespace {

constexpr size_t stackBytes = 32 << 10;

WEFT_BARE long bareCall(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0) {
#if defined(__x86_64__)
  register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = 0;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 asm("x8") = number, x0 asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c;
  register long x3 asm("x3") = d, x4 asm("x4") = e, x5 asm("x5") = 0;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
#else
#error "weft's runtime supports x86-64 and AArch64"
#endif
}

template <class T>
WEFT_BARE long word(const T* pointer) {
  return reinterpret_cast<long>(pointer);
}

/// Leaves three files in memory as standard input, output and error, and nothing of the program's.
WEFT_BARE long replaceDescriptors() {
  if (bareCall(SYS_close_range, 0, ~0U) < 0) {
    unsigned long limits[2] = {1024, 1024};
    bareCall(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, word(limits));
    for (unsigned long descriptor = 0; descriptor < limits[0]; ++descriptor) bareCall(SYS_close, descriptor);
  }
  for (int descriptor = 0; descriptor < 3; ++descriptor)
    if (const long made = bareCall(SYS_memfd_create, word("weft-jit")); made < 0) return made;
  return 0;
}

}  // namespace

GeneratorProcess::GeneratorProcess(std::string path, std::vector<std::string> environment,
                                   std::string request, int seconds)
    : path_(std::move(path)),
      environment_(std::move(environment)),
      request_(std::move(request)),
      seconds_(seconds),
      program_(getpid()),
      pointers_{path_.c_str(), nullptr},
      requestBytes_(request_.data()),
      requestSize_(request_.size()) {
  for (const std::string& variable : environment_) pointers_.push_back(variable.c_str());
  pointers_.push_back(nullptr);
  arguments_ = pointers_.data();
  stacks_ = new char[2 * stackBytes];

  // The watcher keeps this mask, so it never runs a handler of the program.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  watcher_ = __clone(watch, stacks_ + stackBytes, CLONE_VM | CLONE_UNTRACED, this);
  if (watcher_ < 0) startError_ = -errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (watcher_ > 0) trace::followCompile(watcher_);
}

GeneratorProcess::~GeneratorProcess() {
  if (reply_) munmap(const_cast<char*>(reply_), replySize_);
  delete[] stacks_;
}

bool GeneratorProcess::isOurs() const { return getpid() == program_; }

bool GeneratorProcess::hasEnded(bool wait) {
  while (watcher_ > 0) {
    // Not waitpid, which is a cancellation point.
    const long ended = bareCall(SYS_wait4, watcher_, 0, __WCLONE | (wait ? 0 : WNOHANG));
    if (ended == 0) return false;
    if (ended != -EINTR) watcher_ = -1;
  }
  return true;
}

void GeneratorProcess::stop() {
  __atomic_store_n(&stopping_, true, __ATOMIC_SEQ_CST);
  if (hasEnded()) return;
  if (const long generator = __atomic_load_n(&generator_, __ATOMIC_SEQ_CST)) kill(generator, SIGKILL);
  hasEnded(true);
}

std::string GeneratorProcess::trouble() const {
  if (startError_) return "the generator '" + path_ + "' can't be run: " + strerrordesc_np(-startError_);
  if (timedOut_) return "the compile took over " + std::to_string(seconds_) + " s (WEFT_COMPILE_SECONDS)";
  if (WIFSIGNALED(status_)) return "the generator was ended by signal " + std::to_string(WTERMSIG(status_));
  return "the generator ended with no answer";
}

WEFT_BARE int GeneratorProcess::watch(void* self) {
  auto& run = *static_cast<GeneratorProcess*>(self);
  // Batch processes, as the generator will be too, never take the processor from a thread by waking up.
  const int priority = 0;
  bareCall(SYS_sched_setscheduler, 0, SCHED_BATCH, word(&priority));
  run.startError_ = replaceDescriptors();
  bareCall(SYS_prctl, PR_SET_NAME, word("weft-watch"));
  for (long done = 0; done < run.requestSize_ && !run.startError_;) {
    const long written =
        bareCall(SYS_pwrite64, 0, word(run.requestBytes_ + done), run.requestSize_ - done, done);
    if (written <= 0) run.startError_ = written < 0 ? written : -EFBIG;
    done += written;
  }
  if (run.startError_) return 0;

  const long generator =
      __clone(execute, run.stacks_ + 2 * stackBytes, CLONE_VM | CLONE_VFORK | SIGCHLD, self);
  if (generator < 0) {
    run.startError_ = -EAGAIN;
    return 0;
  }
  run.awaitGenerator(generator);

  const long size = bareCall(SYS_lseek, 1, 0, SEEK_END);
  if (size <= 0 || run.status_ != 0) return 0;
  const long mapped = bareCall(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, 1);
  if (mapped < 0) return 0;
  run.reply_ = reinterpret_cast<const char*>(mapped);  // NOLINT(performance-no-int-to-ptr)
  run.replySize_ = size;
  return 0;
}

WEFT_BARE int GeneratorProcess::execute(void* self) {
  auto& run = *static_cast<GeneratorProcess*>(self);
  bareCall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C is for the program to handle, and the generator ends when the program does.
  bareCall(SYS_setpgid, 0, 0);
  run.startError_ =
      bareCall(SYS_execve, word(run.arguments_[0]), word(run.arguments_), word(run.arguments_ + 2));
  return 1;
}

WEFT_BARE void GeneratorProcess::awaitGenerator(long generator) {
  __atomic_store_n(&generator_, generator, __ATOMIC_SEQ_CST);
  // A kernel without these descriptors gives negative numbers, which poll ignores: the ticks still work.
  pollfd ends[2];
  ends[0].fd = bareCall(SYS_pidfd_open, generator);
  ends[1].fd = bareCall(SYS_pidfd_open, program_);
  ends[0].events = ends[1].events = POLLIN;
  ends[1].revents = 0;
  constexpr long ticksPerSecond = 20;
  for (long ticks = 0; bareCall(SYS_wait4, generator, word(&status_), WNOHANG) == 0; ++ticks) {
    timedOut_ = ticks >= seconds_ * ticksPerSecond;
    const bool orphaned = ends[1].revents != 0 || bareCall(SYS_getppid) != program_;
    if (timedOut_ || orphaned || __atomic_load_n(&stopping_, __ATOMIC_SEQ_CST)) {
      bareCall(SYS_kill, generator, SIGKILL);
      bareCall(SYS_wait4, generator, word(&status_));
      break;
    }
    timespec tick{0, 1'000'000'000 / ticksPerSecond};
    bareCall(SYS_ppoll, word(ends), 2, word(&tick));
  }
  __atomic_store_n(&generator_, 0, __ATOMIC_SEQ_CST);
}

}  // namespace weft::jit
