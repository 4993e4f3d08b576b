#include <cerrno>
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "base/Diagnostic.h"
#include "cli/Command.h"
#include "cli/ProfileCommand.h"

namespace weft {
namespace {

std::vector<Command> allCommands() {
  return {
      autoCommand(),       //
      weaveCommand(),      //
      buildCommand(),      //
      runCommand(),        //
      ccCommand(),         //
      queryCommand(),      //
      tuneCommand(),       //
      profileCommand(),    //
      reportCommand(),     //
      explainCommand(),    //
      referenceCommand(),  //
  };
}

int reportFailure(const Diagnostic& diagnostic, int status) {
  std::fflush(stdout);
  std::fputs(render(diagnostic).c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace weft

int main(int count, char** words) {
  using namespace weft;
  try {
    const int status = runCommandLine(allCommands(), {words + 1, words + count});
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      throw Error(std::string("can't write the output: ") + std::strerror(errno));
    return status;
  } catch (const UsageError& error) {
    return reportFailure(error.diagnostic(), 2);
  } catch (const Error& error) {
    return reportFailure(error.diagnostic(), 1);
  } catch (const std::logic_error& fault) {
    return reportFailure({.message = std::string("internal fault: ") + fault.what(),
                          .help = "this is a bug in weft; please report it with the strategy and the source"},
                         1);
  } catch (const std::exception& failure) {
    return reportFailure({.message = failure.what()}, 1);
  }
}
