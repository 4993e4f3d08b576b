#include "base/Diagnostic.h"

#include <gtest/gtest.h>

#include "base/Files.h"
#include "base/Spelling.h"

namespace weft {
namespace {

TEST(Diagnostic, QuotesAndUnderlinesEachPlace) {
  const std::string path = testing::TempDir() + "weft-diagnostic.c";
  writeFile(path, "int a;\r\n\t\"é\" + width;\r\n");
  const Diagnostic diagnostic{.message = "it broke", .notes = {{{path, 2, 9, 5}, "here"}}, .help = "mend it"};
  EXPECT_EQ(render(diagnostic), "weft: error: it broke\n" + path +
                                    ":2:9: note: here\n\t\"é\" + width;\n\t      ^~~~~\nhelp: mend it\n");
  std::remove(path.c_str());
}

TEST(Spelling, SuggestsOnlyNearNames) {
  EXPECT_EQ(didYouMean("fucntion", {"file", "function"}), "did you mean 'function'?");
  EXPECT_EQ(didYouMean("nmae", {"name", "line"}), "did you mean 'name'?");
  EXPECT_EQ(didYouMean("pragma", {"file", "function"}), "");
}

}  // namespace
}  // namespace weft
