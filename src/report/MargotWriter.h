#pragma once

#include "report/Report.h"

/// A report's measured candidates as mARGOt's operating points. These throw Error where there are none, or
/// where a key is no number and so can't be a feature.
namespace weft::report {

/// The XML of version 2, which holds one block.
std::string toMargotXml(const Tuner& tuner);
/// The JSON of version 3.
std::string toMargotJson(const Report& report);

}  // namespace weft::report
