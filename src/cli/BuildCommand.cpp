#include "cli/WeaveOptions.h"
#include "driver/Build.h"

namespace weft {
namespace {

int executeBuild(const Invocation& invocation) {
  if (!invocation.has("-o")) throw UsageError("name the program to build: -o EXE");
  const Project project = projectOf(invocation);
  Weaving weaving(project, weaveSettingsOf(invocation, project.strategy));
  buildProgram(project, weaving, invocation.value("-o"));
  weaving.writeMetrics();
  return 0;
}

}  // namespace

Command buildCommand() {
  return {
      .name = "build",
      .usage = "[STRATEGY] SOURCES... [FLAGS] -o EXE",
      .summary = "Weave, compile and link",
      .details =
          "FLAGS, objects and libraries are given as to the compiler, which is $CC or $CXX.\n"
          "Java sources take javac's flags and --main-class. They give a jar, or with -o DIR/ class files.\n"
          "Example: weft build tune.lara src/*.c -O3 -march=native -lm -o app",
      .options = withProjectOptions(
          withStrategyOptions({{"-o", "EXE", "The program, or with -shared the library, to write"}})),
      .operands = Command::Operands::CompilerArguments,
      .run = executeBuild};
}

}  // namespace weft
