#include "transform/loops/RowLoops.h"

#include <fmt/core.h>

namespace weft {

Snippet RowLoops::over(const Area& area, const Set& context, const std::string& indentation,
                       const Visit& visit, std::size_t level) {
  Speller& speller = printing_.speller;
  const std::string inner = printing_.deeper(indentation);
  const auto isLaterRow = [&](const std::string& name) {
    return names::varies(name) && !speller.knows(name);
  };
  const Set reached = area.touched.without(isLaterRow);
  if (!context.implies(reached))
    return "if (" + speller.condition(reached, context).text + ")\n" + inner +
           over(area, context & reached, inner, visit, level);
  if (level == area.rows.size()) return visit(context);

  const std::string& variable = area.rows[level].variable;
  const Affine row = Affine::variable(variable);
  const Affine first = area.touched.minimum(row, isLaterRow), last = area.touched.maximum(row, isLaterRow);
  while (counters_.size() <= level) counters_.push_back(printing_.freshName("row"));
  const std::string header = fmt::format(
      "for ({3}{0} = {1}; {0} < {2}; {0}++)\n", counters_[level], speller.subscript(first, context),
      speller.number(last + 1, context).as(Spelled::Level::Sum), speller.isJava() ? "int " : "");
  static const Type narrow{.kind = Type::Kind::Integer, .isSigned = true, .size = sizeof(int)};
  speller.define(variable, counters_[level], speller.isJava() ? &narrow : nullptr);
  const Snippet body =
      over(area, (context & (row >= first) & (row <= last)).simplified(), inner, visit, level + 1);
  speller.forget(variable);
  return header + inner + body;
}

}  // namespace weft
