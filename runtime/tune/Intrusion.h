#pragma once

#include <pthread.h>
#include <cerrno>
#include <cfenv>

namespace weft::runtime {

/// Held while the runtime works on one of the program's threads. Inside, floating point has its default
/// rounding and no traps, and the thread can't be cancelled; afterwards it finds all that, its exception
/// flags and errno as it left them.
class Intrusion {
public:
  Intrusion() {
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation_);
#if defined(__x86_64__)
    // The runtime uses no x87 instruction, and saving that unit's state would triple the cost.
    constexpr unsigned defaults = 0x1f80, flags = 0x3f;
    if ((control_ & ~flags) != defaults) __builtin_ia32_ldmxcsr(defaults);
#else
    std::fegetenv(&environment_);
    std::fesetenv(FE_DFL_ENV);
#endif
  }

  Intrusion(const Intrusion&) = delete;
  Intrusion& operator=(const Intrusion&) = delete;

  ~Intrusion() {
#if defined(__x86_64__)
    if (__builtin_ia32_stmxcsr() != control_) __builtin_ia32_ldmxcsr(control_);
#else
    std::fesetenv(&environment_);
#endif
    pthread_setcancelstate(cancellation_, nullptr);
    errno = error_;
  }

private:
  int error_ = errno, cancellation_ = 0;
#if defined(__x86_64__)
  unsigned control_ = __builtin_ia32_stmxcsr();
#else
  std::fenv_t environment_;
#endif
};

}  // namespace weft::runtime
