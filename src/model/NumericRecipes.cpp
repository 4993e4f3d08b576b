// The recipes that may change the last bits of a result, and so act only where a strategy names them.

#include "model/Families.h"
#include "model/Recipe.h"
#include "transform/numeric/FloatLiterals.h"
#include "transform/numeric/Powers.h"
#include "transform/numeric/Reassociate.h"

namespace weft::model {

void addNumericRecipes(Table& table) {
  constexpr std::int64_t usualLanes = 8;
  for (const std::string_view type : {"function", "statement", "expression"})
    table.add(type, {
                        recipe("expandPowers", "number",
                               "Turns each `pow` with a small whole exponent into multiplications, and "
                               "returns how many. May change the last bits.",
                               {}, [](Call& c) { return expandPowers(c.program, c.freshNode()); }),
                        recipe("useFloatLiterals", "number",
                               "Makes `double` literals in `float` expressions `float`, and returns how "
                               "many. May change the last bits.",
                               {}, [](Call& c) { return useFloatLiterals(c.program, c.freshNode()); }),
                    });
  table.add("loop", {
                        recipe("reassociate", "void",
                               "Spreads each floating-point sum or product over `lanes` variables, 8 by "
                               "default. May change the last bits.",
                               {{"lanes", "number", true}},
                               [](Call& c) {
                                 reassociate(c.program, c.freshNode(), c.has(0) ? c.integer(0) : usualLanes);
                               }),
                    });
}

}  // namespace weft::model
