// weft-jit: reads one request on standard input, and answers on standard output. See jit/Request.h.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/resource.h>
#include <unistd.h>
#include <csignal>
#include <new>

#include "jit/Request.h"
#include "jit/generator/Emit.h"
#include "jit/generator/Failure.h"
#include "jit/generator/Specialize.h"
#include "tune/CacheFolder.h"

namespace weft::jit {
namespace {

constexpr std::uint64_t cacheBytes = 128 << 20;

/// A copy of standard output, which the linker borrows.
int replyDescriptor = STDOUT_FILENO;

[[noreturn]] void answer(char kind, llvm::StringRef text) {
  llvm::raw_fd_ostream(replyDescriptor, false, true) << kind << text;
  _exit(0);
}

[[noreturn]] void failForMemory() {
  answer(replyFailure, "the compile needs too much memory (WEFT_COMPILE_MEGABYTES)");
}

void limitThisProcess() {
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  const char* asked = std::getenv("WEFT_COMPILE_MEGABYTES");
  const rlim_t megabytes = asked && std::atoi(asked) > 0 ? std::atoi(asked) : 2048;
  const rlimit memory{megabytes << 20, megabytes << 20};
  setrlimit(RLIMIT_DATA, &memory);
  std::set_new_handler(failForMemory);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { failForMemory(); });
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) { fail(reason); });

  // The watcher starts it with every signal blocked.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

std::string generate(const Request& request) {
  // The process ends without freeing any of these, which is quicker.
  auto& context = *new llvm::LLVMContext;
  context.setDiscardValueNames(request.dumpStem.empty());
  auto parsed = llvm::parseBitcodeFile({request.bitcode, "bitcode"}, context);
  if (!parsed) fail("the bitcode can't be read: " + llvm::toString(parsed.takeError()));
  llvm::Module& module = *parsed->release();
  auto& passes = *new Passes(Options::parse(request.options));
  specialize(module, request.values, passes);
  if (!request.dumpStem.empty()) writeListings(module, passes.machine(), request.dumpStem);
  return emitSharedLibrary(module, passes.machine());
}

}  // namespace

void fail(const std::string& reason) { answer(replyFailure, reason); }

}  // namespace weft::jit

int main(int count, char**) {
  using namespace weft::jit;
  if (count > 1 || isatty(STDIN_FILENO)) {
    llvm::errs() << "weft-jit generates code for woven programs, which start it themselves.\n";
    return 2;
  }
  replyDescriptor = dup(STDOUT_FILENO);
  limitThisProcess();
  const auto input = llvm::MemoryBuffer::getSTDIN();
  const auto request = input ? Request::decode((*input)->getBuffer()) : std::nullopt;
  if (!request) fail("the generator is from another release of weft than the program's libweft");
  const std::string library = generate(*request);
  if (const auto folder = weft::runtime::CacheFolder::open(codeFolder)) {
    folder->write(request->key, codeFormat, request->key + library);
    folder->trim(cacheBytes);
  }
  answer(replyCode, library);
}
