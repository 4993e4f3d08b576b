#pragma once

#include "model/Entry.h"
#include "transform/loops/PendingNest.h"

/// What the families of loop recipes share.
namespace weft::model {

/// Returns the loops that the recipe does.
std::vector<JoinPoint> applyLoopRecipe(Call& c, Recipe recipe);

/// Why `action` would be refused, if it would. It changes nothing.
std::optional<std::string> refusalOf(Program& program, const std::function<void()>& action);

/// Puts a question to the model of the receiver's nest. Undefined if that can't be modelled.
Value askAboutNest(Call& c, const std::function<Value(const Nest&)>& ask);

}  // namespace weft::model
