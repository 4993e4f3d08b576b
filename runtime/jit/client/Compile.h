#pragma once

#include <memory>
#include <string>

#include "jit/Request.h"
#include "jit/client/GeneratorProcess.h"

namespace weft::jit {

/// The way from a request to its shared library: the cache, or else a turn at the generator. Only a few
/// generators run at a time, and none outlives the program. One thread at a time may use a Compile.
class Compile {
public:
  enum class State { Pending, Done, Failed };

  /// Fills in the request's key.
  Compile(Request request, const std::string& generator);

  /// Never waits, unless WEFT_WAIT is set. Starts the generator only if `mayStart`.
  State advance(bool mayStart);

  /// The library, or the reason for the failure.
  std::string takeResult() { return std::move(result_); }
  /// Where WEFT_DUMP wants the library; empty if nowhere.
  std::string dumpPath() const { return request_.dumpStem.empty() ? "" : request_.dumpStem + ".so"; }

private:
  bool readCache();
  State collect();

  Request request_;
  std::string generator_;
  std::string cacheRoot_;
  bool cacheWasRead_ = false;
  std::shared_ptr<GeneratorProcess> process_;
  std::string result_;
};

}  // namespace weft::jit
