#pragma once

namespace weft::model {

class Table;

/// What a loaded profile says of a join point, and what library/weft/concepts marks code with.
void addConcepts(Table& table);

}  // namespace weft::model
