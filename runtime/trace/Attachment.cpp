#include "trace/Attachment.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cstdlib>
#include <span>

#include "tune/Intrusion.h"

namespace weft::trace {

constinit std::array<Shortcut, 8> shortcuts{};
Buffer* buffer = nullptr;
bool hasLookedForBuffer = false, isBufferPrivate = false;

namespace {

struct ThreadState {
  Lane* lane;
  bool hasAsked;
};

constinit thread_local ThreadState tracedThread{};
pthread_key_t endOfThread;
std::uint64_t programInode = 0;
Ticks processStart = 0;
std::atomic<int> ownRankFromOne = 0;
/// The open concepts of a thread that is forking. Its lane won't do: the parent goes on writing that.
constinit thread_local std::span<Lane::Frame> forkedFrames;

/// Returns mostLanes if there is none.
unsigned takeLane() {
  for (unsigned lane = 0; buffer->laneCount >= Buffer::freshLanes && lane < buffer->lanesInUse(); ++lane) {
    Owner& owner = buffer->owners[lane];
    if (auto ended = Owner::Ended; owner.state.compare_exchange_strong(ended, Owner::Taken)) return lane;
  }
  const unsigned lane = buffer->laneCount++;
  if (lane >= Buffer::mostLanes) return ++buffer->lostThreads, Buffer::mostLanes;
  buffer->lanes[lane].spanRoom = lane < Buffer::roomyLanes ? Lane::mostSpans : Lane::mostSpans / 16;
  return lane;
}

Lane* openLane(int process, int thread, Ticks age, std::span<const Lane::Frame> inside, bool isGenerator) {
  const unsigned index = takeLane();
  if (index == Buffer::mostLanes) return nullptr;
  Lane& lane = buffer->lanes[index];
  lane.open(buffer->now(), age);
  for (const Lane::Frame& frame : inside)
    lane.push(lane.depth, frame.mark, frame.group, [&] { return lane.last; }, isGenerator);
  Owner& owner = buffer->owners[index];
  owner.process = process;
  owner.thread = thread;
  owner.program = programInode;
  owner.isGenerator = isGenerator;
  owner.rankFromOne = ownRankFromOne;
  owner.state = Owner::Running;
  return &lane;
}

/// In nanoseconds, and less by up to one of the kernel's ticks: field 22 of proc_pid_stat(5) is its start.
std::uint64_t roughAgeOfThread() {
  std::array<char, 1024> status{};
  const int file = open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const char* field =
      read(file, status.data(), status.size() - 1) > 0 ? strrchr(status.data(), ')') : nullptr;
  close(file);
  for (int number = 2; field && number < 22; ++number) field = strchr(field + 1, ' ');
  const std::uint64_t started = field ? std::strtoull(field, nullptr, 10) : 0;
  const std::uint64_t latest = (started + 1) * (1'000'000'000 / sysconf(_SC_CLK_TCK));
  const std::uint64_t now = nanosecondsOf(CLOCK_BOOTTIME);
  return started > 0 && now > latest ? now - latest : 0;
}

/// A thread is first seen at its first mark.
Ticks ageOfThread() {
  const Ticks ofProcess = buffer->now() - processStart;
  if (gettid() == getpid()) return ofProcess;
  const std::uint64_t nanoseconds = std::max(nanosecondsOf(CLOCK_THREAD_CPUTIME_ID), roughAgeOfThread());
  return std::min<Ticks>(ofProcess, nanoseconds / 1000 * buffer->ticksPerMillisecond / 1000);
}

void adopt(Lane* lane) {
  tracedThread = {.lane = lane, .hasAsked = true};
  pthread_setspecific(endOfThread, lane);
  for (Shortcut& shortcut : shortcuts) {
    if (void* nobody = nullptr; !lane || !shortcut.thread.compare_exchange_strong(nobody, lane)) continue;
    shortcut.lane = lane;
    shortcut.thread = __builtin_thread_pointer();
    return;
  }
}

/// Marks in the destructors that run later are not traced: nothing might release another lane.
void releaseOwnLane(void* = nullptr) {
  if (Lane* lane = tracedThread.lane) {
    tracedThread = {.hasAsked = true};
    for (Shortcut& shortcut : shortcuts)
      if (shortcut.thread == __builtin_thread_pointer()) shortcut.thread = nullptr;
    buffer->release(lane - buffer->lanes.data(), buffer->now());
  }
}

void beforeFork() {
  const runtime::Intrusion intrusion;
  const Lane* lane = tracedThread.lane;
  if (!lane || lane->depth == 0) return;
  void* copy = mmap(nullptr, lane->depth * sizeof(Lane::Frame), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) return;
  forkedFrames = {static_cast<Lane::Frame*>(copy), lane->depth};
  std::copy_n(&lane->frames[1], lane->depth, forkedFrames.begin());
}

void afterFork() {
  const runtime::Intrusion intrusion;
  if (!forkedFrames.empty()) munmap(forkedFrames.data(), forkedFrames.size_bytes());
  forkedFrames = {};
}

void afterForkInChild() {
  const runtime::Intrusion intrusion;
  processStart = buffer->now();
  tracedThread = {};
  for (Shortcut& shortcut : shortcuts) shortcut.thread = nullptr;
  if (!forkedFrames.empty()) adopt(openLane(getpid(), gettid(), 0, forkedFrames, false));
  afterFork();
}

Buffer* mapBuffer(const char* path) {
  // On another machine, the path may lead to some other process's pipe.
  if (struct stat status{}; stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  if (file < 0) return nullptr;
  std::uint64_t layout = 0;
  const bool isBuffer = read(file, &layout, sizeof layout) > 0 && layout >> 16 == Buffer::thisLayout >> 16;
  void* memory =
      isBuffer ? mmap(nullptr, sizeof(Buffer), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  // Dumping it would bring every page into being.
  madvise(memory, sizeof(Buffer), MADV_DONTDUMP);
  auto* mapped = static_cast<Buffer*>(memory);
  (layout == Buffer::thisLayout ? mapped->wasOpened : mapped->metOtherLayout) = true;
  return layout == Buffer::thisLayout ? mapped : nullptr;
}

/// For a process that an MPI launcher has started. It must trace from before MPI_Init.
Buffer* makePrivateBuffer() {
  if (std::ranges::none_of(std::array{"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"}, secure_getenv))
    return nullptr;
  void* memory = mmap(nullptr, sizeof(Buffer), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, sizeof(Buffer), MADV_DONTDUMP);
  auto* own = static_cast<Buffer*>(memory);
  own->clock = Clock::Monotonic;
  own->origin = readSource(own->clock);
  own->ticksPerMillisecond = 1'000'000;
  isBufferPrivate = true;
  return own;
}

[[gnu::constructor]] void attach() {
  const runtime::Intrusion intrusion;
  const char* path = secure_getenv(bufferVariable);
  if (path && pthread_key_create(&endOfThread, releaseOwnLane) == 0) {
    buffer = mapBuffer(path);
    if (!buffer) buffer = makePrivateBuffer();
  }
  if (buffer) {
    if (struct stat program{}; stat("/proc/self/exe", &program) == 0) programInode = program.st_ino;
    processStart = buffer->now();
    // What this process was before an `exec`.
    for (unsigned lane = 0; lane < buffer->lanesInUse(); ++lane)
      if (buffer->owners[lane].process == getpid()) buffer->release(lane, processStart);
    pthread_atfork(beforeFork, afterFork, afterForkInChild);
  }
  hasLookedForBuffer = true;
}

[[gnu::destructor]] void detach() { releaseOwnLane(); }

}  // namespace

Lane* laneWithoutShortcut() { return tracedThread.lane; }

Lane* claimLane() {
  if (!buffer || tracedThread.hasAsked) return nullptr;
  tracedThread.hasAsked = true;
  const runtime::Intrusion intrusion;
  adopt(openLane(getpid(), gettid(), ageOfThread(), {}, false));
  return tracedThread.lane;
}

void nameRank(int rank) {
  ownRankFromOne = rank + 1;
  for (unsigned lane = 0; buffer && lane < buffer->lanesInUse(); ++lane)
    if (buffer->owners[lane].process == getpid()) buffer->owners[lane].rankFromOne = rank + 1;
}

void endOwnLane() { releaseOwnLane(); }

Lane* laneForRank(int rank) {
  const unsigned index = buffer ? buffer->laneCount++ : Buffer::mostLanes;
  if (index >= Buffer::mostLanes) return nullptr;
  // It stays taken, so that no thread of this machine is given it.
  buffer->owners[index].state = Owner::Taken;
  buffer->owners[index].process = buffer->owners[index].thread = -rank;
  buffer->owners[index].rankFromOne = rank + 1;
  return &buffer->lanes[index];
}

void followProcess(int process, MarkId mark) {
  const Lane::Frame frame{.mark = mark, .group = buffer->marks[mark].group};
  openLane(process, process, 0, {&frame, 1}, true);
}

}  // namespace weft::trace
