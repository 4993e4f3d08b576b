#pragma once

#include "report/Report.h"

namespace weft::report {

/// One page with no scripts and no other files.
std::string toHtml(const Report& report, const std::string& title);

}  // namespace weft::report
