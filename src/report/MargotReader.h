#pragma once

#include "report/JsonCursor.h"

/// mARGOt's operating points as a report: a block is a tuner, the features are its key, and the knob
/// "version" names the version. The best point is the one of least "time", if that is a metric.
namespace weft::report {

Json reportOfMargotXml(const Document& document);
Json reportOfMargotJson(const JsonCursor& root);

}  // namespace weft::report
