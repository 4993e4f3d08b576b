#pragma once

#include "program/Handle.h"

namespace weft {

class Program;

/// Runs a parallel loop, and up to two more that it holds perfectly, as an OpenCL kernel with the same
/// results.
///
///   int offloaded = 0;
///   if (what the nest's model takes for granted) offloaded = weft_cl_offload(kernel, counts, areas, values);
///   if (!offloaded) { onFailure; the loop as written }
///
/// Refuses a loop whose iterations depend on each other, memory whose extent isn't known beforehand, and code
/// that a device might compute differently. Handles go on naming the loop as written.
void offloadLoop(Program& program, const Handle& loop, const std::string& onFailure);

}  // namespace weft
