#include "trial/Confinement.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstddef>

namespace weft::runtime::trial {
namespace {

// clang-format off
constexpr std::array harmlessCalls{
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_futex,
    SYS_clock_gettime, SYS_gettimeofday, SYS_getrusage, SYS_times, SYS_clock_nanosleep, SYS_timer_settime,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_setaffinity, SYS_getcpu, SYS_getpid, SYS_gettid,
    SYS_rseq, SYS_set_robust_list, SYS_rt_sigprocmask, SYS_rt_sigaction, SYS_rt_sigreturn, SYS_prlimit64,
    SYS_sysinfo, SYS_exit, SYS_exit_group};
// clang-format on

bool filterSystemCalls() {
  constexpr sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  std::array<sock_filter, 2 * harmlessCalls.size() + 6> filter{};
  size_t at = 0;
  filter[at++] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
  for (const unsigned call : harmlessCalls) {
    filter[at++] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1);
    filter[at++] = allow;
  }
  filter[at++] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3);
  filter[at++] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args));
  filter[at++] = BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 0, 1);
  filter[at++] = allow;
  // This error makes glibc fall back from clone3, whose flags a filter can't read.
  filter[at++] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);
  const sock_fprog program{static_cast<unsigned short>(at), filter.data()};
  // Without the flag, some kernels slow the process down against speculation.
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

void setTimer(timer_t timer, double seconds) {
  const auto whole = static_cast<time_t>(seconds);
  const itimerspec once{.it_value = {whole, static_cast<long>(1e9 * (seconds - static_cast<double>(whole)))}};
  timer_settime(timer, 0, &once, nullptr);
}

}  // namespace

void Confinement::begin() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
  for (int signal = 1; signal < SIGRTMIN; ++signal) std::signal(signal, SIG_DFL);
  sigevent killing{};
  killing.sigev_notify = SIGEV_SIGNAL;
  killing.sigev_signo = SIGKILL;
  timer_create(CLOCK_THREAD_CPUTIME_ID, &killing, &workTimer_);
  timer_create(CLOCK_MONOTONIC, &killing, &waitTimer_);
  closefrom(0);
  isComplete_ = filterSystemCalls();
}

void Confinement::killAfter(double seconds) const {
  setTimer(workTimer_, seconds);
  setTimer(waitTimer_, 20 * seconds + 1);
}

}  // namespace weft::runtime::trial
