#pragma once

#include <string>

#include "mpi/Job.h"
#include "tune/Json.h"

namespace weft::runtime {

/// What the ranks of a subtree have to report. Each rank adds its children's to its own, and passes that up.
class JobReport {
public:
  /// This rank's part.
  JobReport(Job& job, bool withTuners, bool withProfile);

  void absorb(const std::string& text);
  std::string text() const { return textOf(all_); }
  /// On rank 0: writes the report, and adds the other machines' concepts to the profile.
  void deliver();

private:
  Json all_;
};

}  // namespace weft::runtime
