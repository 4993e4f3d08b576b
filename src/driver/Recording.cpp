#include "driver/Recording.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "base/Diagnostic.h"
#include "base/Files.h"
#include "driver/TraceCollection.h"
#include "trace/Buffer.h"

namespace weft {
namespace {

constexpr unsigned microsecondsPerSample = 1000, microsecondsPerLook = 4000;

/// The kernel uses the processor's counter only if it is steady and the same on every core.
trace::Clock fastestClock() {
#if defined(__x86_64__)
  const char* source = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
  if (access(source, R_OK) == 0 && readFile(source).starts_with("tsc")) return trace::Clock::Counter;
#endif
  return trace::Clock::Monotonic;
}

class SharedBuffer {
public:
  SharedBuffer() : file_(memfd_create("weft-trace", MFD_CLOEXEC)) {
    if (file_ >= 0 && ftruncate(file_, sizeof(trace::Buffer)) == 0)
      memory_ = mmap(nullptr, sizeof(trace::Buffer), PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
    if (memory_ == MAP_FAILED)
      throw Error(fmt::format("can't make the memory for the trace: {}", std::strerror(errno)),
                  "it takes address space, though little memory: lift 'ulimit -v' and 'ulimit -f'");
    madvise(memory_, sizeof(trace::Buffer), MADV_DONTDUMP);
  }
  SharedBuffer(const SharedBuffer&) = delete;
  SharedBuffer& operator=(const SharedBuffer&) = delete;
  ~SharedBuffer() {
    munmap(memory_, sizeof(trace::Buffer));
    close(file_);
  }

  trace::Buffer& contents() const { return *static_cast<trace::Buffer*>(memory_); }
  /// The program opens this, so it inherits no descriptor.
  std::string path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_); }

private:
  int file_;
  void* memory_ = MAP_FAILED;
};

/// Keeps the buffer's time, and ends the lanes of threads that couldn't: after a crash, `_exit` or `exec`.
class Timekeeper {
public:
  Timekeeper(trace::Buffer& buffer, trace::Clock clock)
      : buffer_(buffer), lastSeen_(trace::Buffer::mostLanes) {
    buffer.clock = clock;
    std::tie(buffer.origin, startNanoseconds_) = readBothClocks();
    usleep(200);
    beat();
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  /// Ends every lane. Returns the seconds that a tick takes.
  double finish() {
    thread_ = {};
    beat();
    for (unsigned lane = 0; lane < buffer_.lanesInUse(); ++lane) buffer_.release(lane, buffer_.beat);
    return secondsPerTick_;
  }

private:
  /// The closest of a few pairs, since the thread may be preempted between two reads.
  std::pair<std::uint64_t, std::uint64_t> readBothClocks() const {
    std::pair<std::uint64_t, std::uint64_t> best;
    std::uint64_t leastGap = UINT64_MAX;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const std::uint64_t before = trace::readSource(buffer_.clock);
      const std::uint64_t nanoseconds = trace::nanosecondsOf(CLOCK_MONOTONIC);
      const std::uint64_t after = trace::readSource(buffer_.clock);
      if (after - before < leastGap) best = {after, nanoseconds};
      leastGap = std::min(leastGap, after - before);
    }
    return best;
  }

  void beat() {
    const auto [ticks, nanoseconds] = readBothClocks();
    buffer_.beat = ticks - buffer_.origin;
    secondsPerTick_ = (nanoseconds - startNanoseconds_) * 1e-9 / buffer_.beat;
    buffer_.ticksPerMillisecond = static_cast<trace::Ticks>(1e-3 / secondsPerTick_);
  }

  static bool hasEnded(const trace::Owner& owner) {
    struct stat program{};
    if (stat(fmt::format("/proc/{}/task/{}/exe", owner.process, owner.thread).c_str(), &program) != 0)
      return errno == ENOENT || errno == ESRCH;
    return program.st_ino != owner.program;
  }

  void lookAtThreads() {
    for (unsigned lane = 0; lane < buffer_.lanesInUse(); ++lane) {
      const trace::Owner& owner = buffer_.owners[lane];
      if (owner.state != trace::Owner::Running) continue;
      // Meanwhile the thread may have left its lane to another.
      const int thread = owner.thread;
      if (!hasEnded(owner))
        lastSeen_[lane] = buffer_.beat;
      else if (owner.state == trace::Owner::Running && owner.thread == thread)
        buffer_.release(lane, lastSeen_[lane]);
    }
  }

  void run(const std::stop_token& stop) {
    const bool samples = buffer_.clock == trace::Clock::Sampled;
    for (unsigned round = 1; !stop.stop_requested(); ++round) {
      // Uneven steps, so that samples don't fall in with a period of the program's.
      const unsigned uneven = microsecondsPerSample / 2 + (round * 0x9e3779b9U >> 8) % microsecondsPerSample;
      usleep(samples ? uneven : microsecondsPerLook);
      beat();
      if (!samples || round % (microsecondsPerLook / microsecondsPerSample) == 0) lookAtThreads();
    }
  }

  trace::Buffer& buffer_;
  std::uint64_t startNanoseconds_ = 0;
  double secondsPerTick_ = 0;
  std::vector<trace::Ticks> lastSeen_;
  std::jthread thread_;
};

}  // namespace

Recording record(Process process, const RecordingOptions& options) {
  const SharedBuffer shared;
  trace::Buffer& buffer = shared.contents();
  buffer.layout = trace::Buffer::thisLayout;
  for (const std::string& name : options.off) buffer.switchConcept(name, false);
  process.environment[trace::bufferVariable] = shared.path();

  Timekeeper timekeeper(buffer, options.samples ? trace::Clock::Sampled : fastestClock());
  const ProcessResult result = runProcess(process);
  const double secondsPerTick = timekeeper.finish();
  Recording recording{result, collectTrace(buffer)};
  report::Trace& trace = recording.trace;
  trace.secondsPerTick = secondsPerTick;
  trace.isSampled = options.samples;
  trace.isComplete = result.signal == 0;
  if (result.signal)
    trace.remarks.push_back(fmt::format("the program was ended by signal {} ({}); this is its run up to then",
                                        result.signal, strsignal(result.signal)));
  for (const std::string& name : options.off)
    if (std::ranges::count(trace.marks, name, &report::Trace::Mark::name) < 2)
      trace.remarks.push_back(fmt::format("'{}' was switched off, but the run met no such concept", name));
  return recording;
}

}  // namespace weft
