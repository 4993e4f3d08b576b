#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "base/Diagnostic.h"
#include "base/Files.h"
#include "base/Interrupts.h"
#include "base/Process.h"

namespace weft {
namespace {

Process shellScript(const std::string& script) {
  return {.arguments = {"sh", "-c", script}, .output = Process::Output::Captured};
}

TEST(Process, GetsItsInputFolderAndEnvironment) {
  Process process = shellScript("cat; pwd; echo $GREETING >&2; exit 3");
  process.input = std::string(200000, 'x');
  process.directory = "/";
  process.environment["GREETING"] = "hello";
  const ProcessResult result = runProcess(process);
  EXPECT_EQ(result.output, *process.input + "/\n");
  EXPECT_EQ(result.errors, "hello\n");
  EXPECT_EQ(result.status, 3);
}

TEST(Process, MergesItsStreamsInOrder) {
  Process process = shellScript("echo 1; echo 2 >&2; echo 3; kill -TERM $$");
  process.output = Process::Output::Merged;
  const ProcessResult result = runProcess(process);
  EXPECT_EQ(result.output, "1\n2\n3\n");
  EXPECT_EQ(result.signal, SIGTERM);
}

TEST(Process, IsKilledAfterItsTimeout) {
  Process process = shellScript("sleep 1000; echo late");
  process.timeoutSeconds = 0.05;
  const ProcessResult result = runProcess(process);
  EXPECT_TRUE(result.timedOut);
  EXPECT_EQ(result.signal, SIGKILL);
}

TEST(Process, ThatIsMissingIsNamed) {
  EXPECT_THAT([] { runProcess({.arguments = {"no-such-program"}}); },
              testing::ThrowsMessage<Error>("can't run 'no-such-program': No such file or directory"));
}

TEST(Process, QuotedWordsSurviveAShell) {
  const std::string line = shellQuoted(std::vector<std::string>{"printf", "[%s]", "it's $HOME", "", "a\\b"});
  EXPECT_EQ(runProcess(shellScript(line)).output, "[it's $HOME][][a\\b]");
}

TEST(TemporaryPath, GoesWithItsContents) {
  std::string path;
  {
    const TemporaryPath folder = TemporaryPath::folder();
    path = folder.path();
    writeFile(folder / "inner/file", "bytes");
  }
  EXPECT_NE(access(path.c_str(), F_OK), 0);
}

}  // namespace
}  // namespace weft
