#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace weft::jit {

/// One run of the generator, which the program can't notice.
///
/// An ordinary child would raise SIGCHLD and answer `wait`. A clone with no exit signal does neither, but
/// only until it calls exec. So such a clone, the watcher, stays behind and has the generator as its own
/// child. It shares the program's memory, which makes it cheap to start and lets it pass on the request and
/// the reply with no descriptor open in the program. It kills the generator when time is up or the program
/// has ended.
class GeneratorProcess {
public:
  /// Returns at once. The object must live until it has ended.
  GeneratorProcess(std::string path, std::vector<std::string> environment, std::string request, int seconds);
  GeneratorProcess(const GeneratorProcess&) = delete;
  GeneratorProcess& operator=(const GeneratorProcess&) = delete;
  ~GeneratorProcess();

  /// False in a child that the program has forked, where the run will never be seen to end.
  bool isOurs() const;
  bool hasEnded(bool wait = false);
  /// Kills the generator and waits until nothing of it is left.
  void stop();

  /// Once it has ended: what the generator wrote, or else why it wrote nothing.
  std::string_view reply() const { return {reply_, replySize_}; }
  std::string trouble() const;

private:
  static int watch(void* self);
  static int execute(void* self);
  void awaitGenerator(long generator);

  std::string path_;
  std::vector<std::string> environment_;
  std::string request_;
  long seconds_;
  pid_t program_;
  pid_t watcher_ = -1;
  // The watcher may call nothing, not even an accessor, so it gets plain pointers.
  std::vector<const char*> pointers_;
  const char* const* arguments_ = nullptr;
  const char* requestBytes_;
  long requestSize_;
  char* stacks_ = nullptr;

  // Shared with the watcher.
  long generator_ = 0;
  bool stopping_ = false;
  bool timedOut_ = false;
  long startError_ = 0;
  int status_ = 0;
  const char* reply_ = nullptr;
  size_t replySize_ = 0;
};

}  // namespace weft::jit
