#pragma once

#include "report/Report.h"

namespace weft::report {

/// Every scenario, with a table of its candidates.
std::string toText(const Report& report);

/// A line for each of the busiest scenarios: what won, and by how much. Empty if no site ran.
std::string summarize(const Report& report);

}  // namespace weft::report
