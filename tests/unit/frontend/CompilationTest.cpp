#include <gmock/gmock.h>

#include <filesystem>

#include "unit/frontend/Parsed.h"

namespace weft {
namespace {

using Compiling = Parsed;

std::string repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_F(Compiling, KeepsTheFlagsThatMatterAndIgnoresTheRest) {
  project.write("inc/given.h", "#define GIVEN 1\n");
  project.write("flags.rsp", "-DFROM_FILE\n");
  parse("a.c", R"(#include <given.h>
#include <stdio.h>
#if !(GIVEN && A == 2 && __OPTIMIZE__ && WP && defined FROM_FILE && __CHAR_UNSIGNED__ && __STDC_VERSION__ == 199901)
#error a flag was lost
#endif
void f(void) { printf("x"); }
)",
        {"-I",
         "inc",
         "-DA=2",
         "-O2",
         "-Wp,-DWP,-MD,wp.d",
         "@flags.rsp",
         "-funsigned-char",
         "-std=c99",
         "-std=c++17",
         "-D_FORTIFY_SOURCE=2",
         "-fno-tree-pre",
         "-fipa-pta",
         "-flto=4",
         "-fsanitize=bounds-strict",
         "-march=eden-x4",
         "-mfpmath=both",
         "--param",
         "max-unroll-times=2",
         "-Werror",
         "-Wlogical-op",
         "-MMD",
         "-MF",
         "out.d",
         "-ftime-trace",
         "-save-temps",
         "-lm",
         "-Wl,--as-needed",
         "-pedantic-errors"});
  EXPECT_EQ(find(Kind::Call).text, "printf");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(project.folder()), {}), 3);
  ASSERT_EQ(result.headers.size(), 1);
  EXPECT_EQ(result.headers[0].name, "inc/given.h");
  EXPECT_EQ(result.headers[0].path, project.folder() + "/inc/given.h");
}

TEST_F(Compiling, AcceptsWhatGccOnlyWarnsOf) {
  parse("a.c", "f() { int* p = 1; void (*g)(int) = f; undeclared(p); return; }");
  EXPECT_EQ(find(Kind::Call).text, "undeclared");
  parse("a.cpp", "int f(long n) { register int a[] = {n}; return a[0]; }");
  EXPECT_EQ(all(Kind::InitList), "{n}");
}

TEST_F(Compiling, ReportsErrorsWithTheirPlaceAndNotes) {
  const std::string path = project.write("a.c", "int a = 1;\nint a = 2;\n");
  result = makeClangFrontend()->parse(requestFor("a.c"));
  EXPECT_TRUE(result.trees.empty());
  ASSERT_EQ(result.errors.size(), 2);
  EXPECT_EQ(result.errors[0].text, "redefinition of 'a'");
  EXPECT_EQ(result.errors[0].path, path);
  EXPECT_EQ(result.errors[0].offset, 15);
  EXPECT_TRUE(result.errors[1].isNote);

  result = makeClangFrontend()->parse(requestFor("a.c", {"-std=c19"}));
  ASSERT_FALSE(result.errors.empty());
  EXPECT_EQ(result.errors[0].text, "invalid value 'c19' in '-std=c19'");
  EXPECT_EQ(result.errors[0].path, "");
}

TEST_F(Compiling, ReadsOverlaysUnderAnyName) {
  const std::string old = project.write("real/old.h", "#error the disk was read\n");
  std::filesystem::create_directory_symlink("real", project.folder() + "/link");
  project.write("a.c", "#include \"link/old.h\"\n#include \"link/made/new.h\"\nint sum = OLD + NEW;\n");
  ParseRequest request = requestFor("a.c");
  request.overlays = {{old, "#define OLD 1\n"}, {project.folder() + "/real/made/new.h", "#define NEW 2\n"}};
  parse(request);
  EXPECT_EQ(find(Kind::Binary).constant, 3);
  EXPECT_EQ(result.headers.at(1).path, request.overlays[1].path);
}

TEST_F(Compiling, LineMarksMingleWithTheFilesOwn) {
  const std::string text =
      "int a = __LINE__;\n#line 50\nint b = __LINE__;\nint c = __LINE__;\nint d = __LINE__;\n";
  ParseRequest request = requestFor("a.c");
  request.overlays = {
      {project.write("a.c", ""), text, {{0, 20}, {static_cast<Offset>(text.find("int c")), 7}}}};
  std::vector<std::int64_t> lines;
  for (const Node& node : parse(request).nodes)
    if (node.constant) lines.push_back(*node.constant);
  EXPECT_THAT(lines, testing::ElementsAre(20, 50, 7, 8));
}

TEST_F(Compiling, ReadsFilesAsEditorsSaveThem) {
  parse("d\xC3\xA9j\xC3\xA0 vu/a b.c",
        "\xEF\xBB\xBF#define E \"\xE9\"\r\n\t/* \xE9 */ char* s = E;\r\nint la\\\r\nst;");
  EXPECT_EQ(all(Kind::Variable), "char* s = \"\xE9\";|int la\\\r\nst;");
  EXPECT_EQ(find(Kind::Variable, "int").text, "last");
}

TEST_F(Compiling, RefusesNestingPastItsLimit) {
  parse("a.c", "int f(int n) { return n" + repeated(" + n", 5000) + "; }");
  EXPECT_EQ(find(Kind::Binary).descendantCount, 10000);
  for (const std::string& body : {"n" + repeated(" + n", 11000), repeated("!", 300000) + "n"}) {
    project.write("a.c", "int f(int n) { return " + body + "; }");
    result = makeClangFrontend()->parse(requestFor("a.c"));
    ASSERT_FALSE(result.errors.empty());
    EXPECT_EQ(result.errors[0].text, "code nests more than 10000 levels deep, which is weft's limit");
  }
}

}  // namespace
}  // namespace weft
