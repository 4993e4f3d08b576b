#include "trial/Run.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "trial/Clocks.h"

namespace weft::runtime::trial {
namespace {

/// The processor's time leaves out what other programs took, and is right unless the call has threads.
class Stopwatch {
public:
  void start(bool isLong) {
    isLong_ = isLong;
    if (isLong) {
      process_ = secondsOn(CLOCK_PROCESS_CPUTIME_ID);
      thread_ = secondsOn(CLOCK_THREAD_CPUTIME_ID);
    }
    wall_ = secondsOn(CLOCK_MONOTONIC);
  }

  double read() const {
    const double wall = secondsOn(CLOCK_MONOTONIC) - wall_;
    if (!isLong_) return wall;
    const double thread = secondsOn(CLOCK_THREAD_CPUTIME_ID) - thread_;
    const bool hasThreads = secondsOn(CLOCK_PROCESS_CPUTIME_ID) - process_ > 1.05 * thread + 10e-6;
    return hasThreads ? wall : std::min(wall, thread);
  }

private:
  double wall_ = 0, thread_ = 0, process_ = 0;
  bool isLong_ = false;
};

/// It lies among the library's variables, which aren't compared.
struct RunState {
  Run run;
  pthread_t thread{};
  Confinement confinement;
  Stopwatch stopwatch;
  bool isInCall = false;
  /// Below zero while the clock runs.
  double seconds = 0;
} runState;

weft_call startCall() {
  runState.isInCall = true;
  runState.seconds = -1;
  runState.stopwatch.start(runState.run.usualSeconds > longCall);
  return {.choice = runState.run.choice, .ticket_ = 1};
}

void stopClock() {
  if (runState.seconds < 0) runState.seconds = runState.stopwatch.read();
}

void endFirstCall(const Run& run) {
  Findings& findings = *run.findings;
  runState.confinement.killAfter(600);
  findings.firstSeconds = runState.seconds;
  if (run.reference && run.choice->version == 0)
    run.memory->forgetUnsteadyWords();
  else if (run.reference)
    findings.differs =
        !run.mayDiffer && (!run.memory->isAsTheOriginalLeftIt() ||
                           !std::ranges::equal(std::as_bytes(std::span(findings.results)),
                                               std::as_bytes(std::span(run.reference->results))));
  else
    run.memory->handOverChanges();
  findings.returned = true;
  if (findings.differs || findings.guardFailed || !runState.confinement.isComplete()) _exit(0);
  runState.confinement.killAfter(0.02 + 4 * run.calls * run.usualSeconds);
}

}  // namespace

weft_call Run::begin() const {
  runState.run = *this;
  runState.thread = pthread_self();
  runState.confinement.begin();
  memory->prefault();
  runState.confinement.killAfter(limitSeconds);
  return startCall();
}

bool isRun() { return runState.run.choice != nullptr; }

weft_call enterRun(const Description* description, Inputs inputs) {
  const Run& run = runState.run;
  if (description != run.description || !pthread_equal(pthread_self(), runState.thread) || runState.isInCall)
    return {};
  const weft_word keys = (weft_word{1} << description->keyCount) - 1;
  const weft_word bound = description->versions[run.choice->version].bound;
  return sameInputs(inputs, run.inputs, keys | bound) ? startCall() : weft_call{};
}

void recordInRun(int metric, double value) {
  stopClock();
  Findings& findings = *runState.run.findings;
  if (metric > 0 && metric < std::ssize(findings.results) && !findings.returned)
    findings.results[metric] = value;
}

void failGuardInRun() {
  Findings& findings = *runState.run.findings;
  findings.guardFailed |= !findings.returned;
}

void leaveRun() {
  stopClock();
  const Run& run = runState.run;
  Findings& findings = *run.findings;
  if (findings.returned) {
    findings.laterSeconds += runState.seconds;
    ++findings.laterCalls;
  } else {
    endFirstCall(run);
  }
  if (findings.laterCalls + 1 >= run.calls) _exit(0);
  runState.isInCall = false;
}

}  // namespace weft::runtime::trial
