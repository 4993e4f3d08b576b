#pragma once

namespace weft::model {

class Table;

/// Has each action refuse a program in a language that it isn't written for. Comes after all that adds
/// actions.
void restrictToLanguages(Table& table);

}  // namespace weft::model
