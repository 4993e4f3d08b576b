#pragma once

#include "tune/Inputs.h"

/// With $WEFT_TRIALS naming a file of orders from `weft auto`, sites tune nothing. Each ordered scenario
/// holds a Contest at its first call, and the program ends after the last.
namespace weft::runtime::trial {

/// Set when the library is loaded.
extern bool areOrdered;

/// `returnAddress` lies in the site. Nothing is chosen for a call that is to run as written.
weft_call enter(const Description& description, Inputs inputs, const void* returnAddress);

}  // namespace weft::runtime::trial
