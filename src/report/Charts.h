#pragma once

#include "report/Report.h"

/// The figures of the report's page, as HTML. Each is empty where the scenario has nothing to show.
namespace weft::report {

/// The same in every scenario of a tuner.
std::string colourOf(const Tuner& tuner, const std::string& version);

/// Each timed call's time over the run, coloured by version.
std::string timelineChart(const Tuner& tuner, const Scenario& scenario);

/// For each version with two knobs or more: the least time at each pair of values of the two that vary most.
std::string heatMaps(const Scenario& scenario);

}  // namespace weft::report
