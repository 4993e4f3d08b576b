#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "frontend/java/Message.h"
#include "tree/Tree.h"

namespace weft::java {

/// Reads what Catalog.java and Unit.java write. `textOf` gives the text that was parsed for a path.
std::vector<std::shared_ptr<const Tree>> readTrees(
    MessageReader& answer, unsigned release,
    const std::function<const std::string&(const std::string&)>& textOf);

}  // namespace weft::java
