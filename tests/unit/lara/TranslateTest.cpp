#include <gmock/gmock.h>

#include <algorithm>

#include "base/Files.h"
#include "lara/Translate.h"

namespace weft::lara {
namespace {

using testing::HasSubstr;

std::string mistakeIn(const std::string& source, Dialect dialect = Dialect::Lara) {
  try {
    translate("t", source, dialect);
    return "none";
  } catch (const Error& error) {
    const Diagnostic& found = error.diagnostic();
    return toString(found.location) + ": " + found.message + (found.help.empty() ? "" : " / " + found.help);
  }
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Translate, LeavesPlainJavaScriptAlone) {
  const std::string source = R"js(
    let a = b / c / d, e = /[/'"]}%/g.test(`x${`y${{z: 1}.z}`}`) ? .5 : a?.[0]?.(1) ?? 1_0e-2;
    class A extends (B) { static #p = 1; static { } get get() {} static async *m({a = 1}, ...r) {} static; async }
    x = a
    ++b
    label: for (const [k, , v] of m) if (k in v) continue label; else if (k) break; else { }
    (async (a, b = {}) => { for await (x of y) await x; })(); y = async x => x % {}.z;
    var call, end, select = {insert: 1, exec(a) {}, if: 2}; /a/.exec(call); select.insert;
  )js";
  EXPECT_EQ(translate("t", source, Dialect::JavaScript).code, source);
}

TEST(Translate, KeepsEveryLine) {
  const std::string source = readFile("fuzz/seeds/aspects") + "marker;";
  const std::string code = translate("t", source, Dialect::Lara).code;
  EXPECT_EQ(std::ranges::count(code, '\n'), std::ranges::count(source, '\n'));
  EXPECT_THAT(code, testing::EndsWith("\nmarker;"));
}

TEST(Translate, LeadsBackToTheNameThatWasWritten) {
  const Translation result = translate(
      "t", "aspectdef A select loop end\napply insert before %{[[tile(1)]]}%; end end", Dialect::Lara);
  EXPECT_EQ(result.map.originOf(result.code.find("(1)")), (Location{"t", 2, 25, 4}));
  EXPECT_EQ(result.map.originOf(result.code.find("(\"before\"")), (Location{"t", 2, 7, 6}));
}

TEST(Translate, CountsLinesThatHoldCode) {
  EXPECT_EQ(translate("t", "// a\n\nvar a =\n %{\n}%; /* b\n*/\n", Dialect::Lara).lines, 3U);
}

TEST(Translate, ListsWhatAModuleImportsAndExports) {
  const Translation result = translate("t", readFile("fuzz/seeds/module"), Dialect::JavaScript);
  std::string exports;
  for (const Export& each : result.exports) exports += each.name + '=' + each.variable + ' ';
  EXPECT_EQ(exports, "p=p r=r s=s default=K g=g ");
  ASSERT_EQ(result.imports.size(), 3U);
  EXPECT_EQ(result.imports[0].names[1].alias, "b");
  EXPECT_TRUE(result.isModule && result.awaits);
}

TEST(Translate, NamesEachMistake) {
  const std::pair<std::string, std::string> cases[] = {
      {"aspectdef A\n  selct function end\nend",
       "t:2:3: 'selct' is no keyword of LARA / did you mean 'select'?"},
      {"aspectdef A\n  select loop end\n  apply x();\nend",
       "t:4:4: expected 'end' before the end of the file"},
      {"aspectdef A apply end end", "t:1:13: this apply has no select above it"},
      {"aspectdef A ab: select loop end apply to ac end end",
       "t:1:42: no select above has the label 'ac' / did you mean 'ab'?"},
      {"aspectdef A select loop end condition 1 end end", "t:1:29: this condition has no apply above it"},
      {"aspectdef A select loop end apply end condition 1 end condition 2 end end",
       "t:1:55: this apply already has a condition"},
      {"aspectdef A if (1) { select loop end } end",
       "t:1:22: 'select' can only stand at the top level of an aspect"},
      {"aspectdef A x(); input a end end", "t:1:18: 'input' can't stand here"},
      {"aspectdef A select loop{kind = 1} end end", "t:1:30: a filter compares with '==', not '='"},
      {"aspectdef A select loop{a.b == 1} end end", "t:1:25: the left side of a filter is one attribute"},
      {"aspectdef A select $f{1} end end", "t:1:22: a variable takes no filter"},
      {"aspectdef A insert before 'x'; end", "t:1:13: outside an apply, 'insert' needs a join point"},
      {"aspectdef A $f.insert befor 'x'; end",
       "t:1:23: expected 'before', 'after' or 'replace', not 'befor' / did you mean 'before'?"},
      {"aspectdef A end aspectdef A end", "t:1:27: this file already has an aspect 'A'"},
      {"aspectdef A end end", "t:1:17: this 'end' closes nothing"},
      {"x = %{ a", "t:1:5: this code literal isn't closed"},
      {"x = %{\n [[a +]] }%", "t:2:7: expected an expression before the end of the placeholder"},
      {"x = 'a\n'", "t:1:5: this string isn't closed on its line"},
      {"x /* a", "t:1:3: this comment isn't closed"},
      {std::string("\xFF\xFEx\0", 4), "t: this strategy is encoded in UTF-16"},
  };
  for (const auto& [source, mistake] : cases) EXPECT_THAT(mistakeIn(source), testing::StartsWith(mistake));
  EXPECT_THAT(mistakeIn("aspectdef A end", Dialect::JavaScript), HasSubstr("must be named NAME.lara"));
}

TEST(Translate, RefusesWhatIsPastItsLimits) {
  for (const char* opening :
       {"(", "[", "{", "x = {a:", "x = ", "new ", "if (x) ", "x => ", "`${", "class A extends "})
    EXPECT_THAT(mistakeIn(repeated(opening, 100000)), HasSubstr("nested deeper than the limit of 256"))
        << opening;
  EXPECT_THAT(mistakeIn(std::string(largestStrategy + 1, ' ')), HasSubstr("larger than the limit of 16 MB"));
  EXPECT_EQ(mistakeIn(repeated("if (x) y; else ", 1000) + repeated("!", 1000) + repeated("x + ", 1000) + "x"),
            "none");
}

}  // namespace
}  // namespace weft::lara
