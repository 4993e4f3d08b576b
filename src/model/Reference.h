#pragma once

#include <string>

/// What is generated from the table.
namespace weft::model {

/// docs/join-points.md
std::string referencePage();
/// library/joinpoints.d.ts
std::string typeDeclarations();

}  // namespace weft::model
