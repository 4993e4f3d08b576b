#include "model/Concepts.h"

#include "model/Entry.h"
#include "transform/code/Stretch.h"
#include "transform/sites/JavaSites.h"

namespace weft::model {
namespace {

void guardCode(Call& c) {
  // The second may cost a parse, which ends the first node's life.
  for (const size_t index : {0, 1}) nodeToEdit(c.program, c.point(index));
  const Node& first = nodeToEdit(c.program, c.point(0));
  (isJava(first) ? java::guardStretch : guardStretch)(
      c.program, first, nodeToEdit(c.program, c.point(1)),
      {c.text(2), c.text(3), c.text(4), c.text(5), c.text(6)});
}

std::vector<const Node*> codeBetween(Call& c) {
  const Place begin = placeOf(c.program, c.point(0, "comment")),
              end = placeOf(c.program, c.point(1, "comment"));
  return nodesBetween(c.program, *end.tree, begin.range, end.range);
}

}  // namespace

void addConcepts(Table& table) {
  table.add(
      "joinpoint",
      {
          attribute(
              "timeShare", "number",
              "Its part of the loaded [profile](profiling.md)'s time, from 0 to 1, with all that it calls.",
              nullptr),
          attribute("commonValues", "number[]",
                    "The values, or a loop's trip counts, that make a tenth or more of those in the profile.",
                    nullptr),
          attribute("valueProfile", "any",
                    "Their `count`, `min`, `max`, `mean` and `common`, or undefined if none was counted.",
                    nullptr),
      });
  const auto text = [](std::string_view name) { return Parameter{name, "string"}; };
  table.addFunctions({
      action("guardStretch", "void",
             "Holds a variable open while a function, statements or an expression run.",
             {{"first", "Joinpoint"},
              {"last", "Joinpoint"},
              text("variable"),
              text("opened"),
              text("closed"),
              text("begin"),
              text("end")},
             guardCode),
      query("codeBetween", "Joinpoint[]", "The statements or declarations between two comments.",
            {{"begin", "Comment"}, {"end", "Comment"}}, codeBetween),
  });
}

}  // namespace weft::model
