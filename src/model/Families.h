#pragma once

namespace weft::model {

class Table;

/// Names the join point types. Each of the others gives some of them their members.
void addHierarchy(Table& table);
void addLoopAttributes(Table& table);
void addLibrarySupport(Table& table);

}  // namespace weft::model
