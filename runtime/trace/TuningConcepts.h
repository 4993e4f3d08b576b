#pragma once

/// The concepts that show what tuning costs. They do nothing unless the program is being profiled.
namespace weft::trace {

/// Returns what `endTrial` takes.
int beginTrial();
void endTrial(int scope);
/// All of that process's life is a compile.
void followCompile(int process);

}  // namespace weft::trace
