#include "trial/Contest.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "trial/Clocks.h"
#include "tune/Json.h"

namespace weft::runtime::trial {
namespace {

/// A run is killed at the first of these times the leader's time; within the second, it is measured again.
constexpr double hopelessRatio = 1.4, closeRatio = 1.3;
/// A lead over the original that takes more than one pair of runs to trust.
constexpr double doubtfulRatio = 1.7;
/// An original that takes less runs twice before any other.
constexpr double cheapSeconds = 0.25;
/// Short calls are timed until they add up to this, and a call that takes the second stands alone.
constexpr double sampleSeconds = 4e-3, loneCallSeconds = 0.05;
/// What measuring the leaders again may take, once each has its fewest samples.
constexpr double turnsSeconds = 1.5;
constexpr int mostCallsOfRun = 2000, mostTurns = 8, mostContenders = 3;

/// GCC's OpenMP would wait in a fork for threads that aren't there.
void dismissOpenMpThreads() {
  constexpr int hardPause = 2;
  if (void* pause = dlsym(RTLD_DEFAULT, "omp_pause_resource_all");
      pause && !dlsym(RTLD_DEFAULT, "__kmpc_fork_call"))
    reinterpret_cast<int (*)(int)>(pause)(hardPause);
}

int statusOf(pid_t process) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
  return status;
}

}  // namespace

Contest::Contest(const Description& description, Inputs inputs, const Order& order, int results,
                 double deadline, std::uintptr_t callersFrames)
    : description_(description),
      inputs_(inputs),
      order_(order),
      results_(results),
      deadline_(deadline),
      callersFrames_(callersFrames) {
  entrants_.emplace_back(description, 0);
  for (const int version : order.versions) entrants_.emplace_back(description, version);
}

void Contest::report(int version, const char* outcome, double value) const {
  std::array<char, 160> line{};
  // As whole numbers, since the program may have set a locale.
  const int length = std::snprintf(line.data(), line.size(),
                                   R"({"order": %d, "version": %d, "outcome": "%s", "value": %llde-12})"
                                   "\n",
                                   order_.id, version, outcome, std::llround(std::min(value, 1e6) * 1e12));
  std::ignore = write(results_, line.data(), length);
}

bool Contest::isLate() const { return secondsOn(CLOCK_MONOTONIC) > deadline_; }

void Contest::generateCode() {
  for (bool waits = true; waits && !isLate(); usleep(waits ? 2000 : 0)) {
    waits = false;
    for (auto& [candidate, choice] : entrants_) {
      const weft_choice* plain = candidate.choice.get();
      if (choice || !candidate.usable()) continue;
      const bool isGenerated = description_.versions[plain->version].generate;
      choice = isGenerated ? candidate.code.find(description_, *plain, inputs_.all(), 1) : plain;
      waits |= !choice && candidate.code.compiling();
    }
  }
  for (const auto& [candidate, choice] : entrants_) {
    if (candidate.usable()) continue;
    const std::string line = textOf({{"order", order_.id},
                                     {"version", candidate.configuration.version},
                                     {"outcome", "ungenerated"},
                                     {"reason", candidate.code.failure()}}) +
                             '\n';
    std::ignore = write(results_, line.data(), line.size());
  }
}

std::optional<weft_call> Contest::hold() {
  generateCode();
  dismissOpenMpThreads();
  scores_ = sharedArray<Score>(entrants_.size() + 1);
  if (scores_.empty() || isLate()) return std::nullopt;

  // The program must not hear of the supervisor, nor may its handlers run there.
  sigset_t all, before, ofChild;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t supervisor = fork();
  if (supervisor == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGCHLD, SIG_DFL);
    if (std::optional<weft_call> call = supervise()) return call;
    report(0, "ended", 0);
    _exit(0);
  }
  sigemptyset(&ofChild);
  sigaddset(&ofChild, SIGCHLD);
  sigset_t waiting = before;
  sigaddset(&waiting, SIGCHLD);
  pthread_sigmask(SIG_SETMASK, &waiting, nullptr);
  if (supervisor > 0) statusOf(supervisor);
  const timespec atOnce{};
  sigtimedwait(&ofChild, nullptr, &atOnce);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  winner_ = order_.goesOnWithWinner ? leader(false) : 0;
  munmap(scores_.data(), scores_.size_bytes());
  return std::nullopt;
}

size_t Contest::leader(bool mayBeGenerated) const {
  size_t best = 0;
  for (size_t at = 1; at < entrants_.size(); ++at)
    if (scores_[at].samples > 0 && !scores_[at].isOut && scores_[at].seconds < scores_[best].seconds &&
        !isPlainCopy(at) && (mayBeGenerated || !entrants_[at].choice->code))
      best = at;
  return best;
}

bool Contest::isPlainCopy(size_t entrant) const {
  return entrants_[entrant].candidate.configuration.version == order_.plainVersion;
}

bool Contest::isContender(size_t entrant) const {
  const Score& score = scores_[entrant];
  if (score.isOut || score.samples == 0) return false;
  const double ratio = score.seconds / scores_[leader()].seconds;
  if (entrant == 0 || isPlainCopy(entrant))
    return ratio < doubtfulRatio || (score.samples < 3 && score.seconds < loneCallSeconds);
  const auto isAhead = [&](const Score& other) {
    return other.samples > 0 && !other.isOut && other.seconds < score.seconds;
  };
  const bool isCheap = score.seconds < loneCallSeconds;
  if (isCheap && score.samples < 2 && ratio < 2) return true;
  return ratio < closeRatio &&
         std::ranges::count_if(scores_.subspan(1), isAhead) < mostContenders + 2 * isCheap;
}

std::optional<weft_call> Contest::supervise() {
  if (!memory_.emplace(callersFrames_, scores_.data()).takeHashes()) return std::nullopt;
  if (auto call = run(0, 10 * order_.seconds + 2)) return call;
  if (scores_[0].isOut) return std::nullopt;
  report(0, "comparedMegabytes", static_cast<double>(memory_->findChangedWords()) * 1e-6);

  // A short run is cheap to finish, and the more likely to be unlucky.
  const auto limit = [&] {
    const double best = scores_[leader()].firstSeconds;
    return hopelessRatio * best + std::min(best, 0.03) + 0.005;
  };
  // The first run paid for copying pages. A second also shows what the original itself never writes alike.
  if (auto call = scores_[0].firstSeconds < cheapSeconds ? run(0, 10 * order_.seconds + 2) : std::nullopt)
    return call;
  for (size_t at = 1; at < entrants_.size() && !isLate(); ++at)
    if (auto call = entrants_[at].choice ? run(at, limit()) : std::nullopt) return call;

  const double began = secondsOn(CLOCK_MONOTONIC);
  for (int turn = 1; turn <= mostTurns && !isLate(); ++turn) {
    int contenders = 0;
    for (size_t at = 0; at < entrants_.size(); ++at) contenders += isContender(at);
    const double best = scores_[leader()].seconds;
    const Score& last = scores_[entrants_.size() - 1];
    const bool isOriginalClose =
        scores_[0].seconds < closeRatio * best ||
        (isPlainCopy(entrants_.size() - 1) && last.samples > 0 && last.seconds < closeRatio * best);
    const int fewestTurns = isOriginalClose ? 2 : 1;
    if (contenders < 2 || (turn > fewestTurns && secondsOn(CLOCK_MONOTONIC) > began + turnsSeconds)) break;
    for (size_t step = 0; step < entrants_.size(); ++step) {
      const size_t at = turn % 2 ? entrants_.size() - 1 - step : step;
      if (auto call = isContender(at) ? run(at, 4 * scores_[at].firstSeconds + 0.02) : std::nullopt)
        return call;
    }
  }
  return std::nullopt;
}

std::optional<weft_call> Contest::run(size_t entrant, double limitSeconds) {
  const Findings& reference = scores_.back().findings;
  Findings& findings = scores_[entrant].findings = {};
  const double wanted = std::clamp<double>(sampleSeconds / std::max(order_.seconds, 1e-9), 4, mostCallsOfRun);
  // Handlers of fork allocate, which would count as written by the original. They ran for the supervisor.
  const pid_t process = _Fork();
  if (process != 0) {
    judge(entrant, process > 0 ? statusOf(process) : SIGKILL, limitSeconds);
    return std::nullopt;
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  return Run{.description = &description_,
             .inputs = inputs_.data(),
             .choice = entrants_[entrant].choice,
             .memory = &*memory_,
             .reference = reference.returned ? &reference : nullptr,
             .findings = &findings,
             .mayDiffer = isPlainCopy(entrant),
             .calls = order_.seconds > loneCallSeconds ? 1 : static_cast<int>(std::min(wanted, order_.calls)),
             .limitSeconds = limitSeconds,
             .usualSeconds = order_.seconds}
      .begin();
}

void Contest::judge(size_t entrant, int status, double limitSeconds) {
  Score& score = scores_[entrant];
  const Findings& findings = score.findings;
  const int version = entrants_[entrant].candidate.configuration.version;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (!findings.returned && signal == SIGKILL) {
    // One that has a sample has shown that it ends, and was only unlucky.
    score.isOut = score.samples == 0;
    return report(version, "stopped", limitSeconds);
  }
  score.isOut = !findings.returned || findings.differs || findings.guardFailed;
  if (!findings.returned) return report(version, signal ? "crashed" : "exited", signal);
  if (score.isOut) return report(version, findings.differs ? "differed" : "guarded", 0);
  if (entrant == 0 && score.samples == 0) scores_.back().findings = findings;
  const bool isFirst = score.samples++ == 0;
  score.seconds = isFirst ? findings.seconds() : std::min(score.seconds, findings.seconds());
  score.firstSeconds = isFirst ? findings.firstSeconds : std::min(score.firstSeconds, findings.firstSeconds);
  report(version, "timed", findings.seconds());
}

}  // namespace weft::runtime::trial
