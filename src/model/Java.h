#pragma once

#include "model/Entry.h"

namespace weft::model {

void addJava(Table& table);
Value callThroughJavaField(Call& call);

}  // namespace weft::model
