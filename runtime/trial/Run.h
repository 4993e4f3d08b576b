#pragma once

#include <array>

#include "trial/Confinement.h"
#include "trial/WrittenMemory.h"
#include "tune/Inputs.h"

namespace weft::runtime::trial {

/// What a fork has found. It lies in shared memory, so it holds whatever becomes of the fork.
struct Findings {
  /// Of the first call, which is compared.
  bool returned = false, differs = false, guardFailed = false;
  double firstSeconds = 0;
  std::array<double, 32> results{};
  /// The calls after it, which find warm caches.
  int laterCalls = 0;
  double laterSeconds = 0;

  double seconds() const { return laterCalls > 0 ? laterSeconds / laterCalls : firstSeconds; }
};

/// One version's run, in a fork of its own: the call at hand and, where that is short, the next few that the
/// program makes with the same inputs. It ends the process.
struct Run {
  const Description* description = nullptr;
  const weft_input* inputs = nullptr;
  const weft_choice* choice = nullptr;
  WrittenMemory* memory = nullptr;
  /// Null for the original's first run, which the others are compared with.
  const Findings* reference = nullptr;
  Findings* findings = nullptr;
  bool mayDiffer = false;
  int calls = 1;
  /// What the first call may take, and what a call usually does.
  double limitSeconds = 0, usualSeconds = 0;

  /// Makes this process the run's, and returns the first call.
  weft_call begin() const;
};

/// These act for the run that this process is, if it is one.
bool isRun();
/// Nothing is chosen for a call that the run doesn't measure.
weft_call enterRun(const Description* description, Inputs inputs);
void recordInRun(int metric, double value);
void failGuardInRun();
void leaveRun();

}  // namespace weft::runtime::trial
