#pragma once

#include <map>
#include <string>
#include <vector>

#include "program/Revision.h"
#include "program/SourceFile.h"

namespace weft {

/// Finds the macros of a header that stand for different code in different sources.
///
/// A header's tree shows it as one source reads it. Writing out such a macro, or anything derived from it,
/// would give that reading to all the others.
class HeaderReadings {
public:
  /// The first invocation that `plan` expands or replaces, and that another source reads differently; or
  /// null. `readers` are all the sources that include `header`. They are parsed only if the plan meets a
  /// macro.
  const Expansion* findDisputed(Frontend& frontend, const SourceFile& header, const Revision& revision,
                                const std::vector<const CompileCommand*>& readers, const EditPlan& plan);

private:
  /// For each header that was asked about, where its disputed invocations are in the user's text.
  std::map<const SourceFile*, std::vector<Offset>> disputed_;
};

}  // namespace weft
