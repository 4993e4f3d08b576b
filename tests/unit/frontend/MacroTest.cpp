#include <gmock/gmock.h>

#include "unit/frontend/Parsed.h"

namespace weft {
namespace {

using testing::HasSubstr;

constexpr const char* macroDefinitions = R"(
int a, b, foo(int), grow;
#define NOTHING
#define ONE 1
#define PAIR a, b
#define ID(x) x
#define NEG(x) -x
#define TWICE(x) (x + x)
#define DROP(x) 0
#define SUB(x, y) (y - x)
#define QUOTE(x) (sizeof #x + x)
#define VIA_QUOTE(x) QUOTE(x)
#define VIA_TWICE(x) TWICE(x)
#define VIA_NEG(x) NEG(x)
#define GLUE(x, y) x##y
#define ALIAS NEG
#define APPLY(f, x) f(x)
#define ONCE(f) f(1)
#define OPTIONAL(x, ...) (x, ##__VA_ARGS__)
#define COUNTED(x) (x + __COUNTER__)
#define WHERE(x) (x + sizeof __FILE__ + __LINE__)
#define foo(x) foo(x + 1)
#define grow (grow + 1)
#define b b
)";

class Macros : public Parsed {
protected:
  /// Each expansion in `code`: its text with kept arguments in angle brackets, and a "!" if it is inexact.
  std::string expansionsOf(const std::string& code) {
    parse("a.c", std::string(macroDefinitions) + "void f(void) {\n#line 100\n" + code + ";\n}\n");
    std::string listed;
    for (const Expansion& expansion : tree().expanded->expansions) {
      if (!listed.empty()) listed += " | ";
      Offset done = expansion.expanded.begin;
      for (const MacroArgument& argument : expansion.arguments) {
        listed.append(tree().textOf({done, argument.expanded.begin})).append("<");
        listed.append(tree().textOf(argument.expanded)).append(">");
        done = argument.expanded.end;
      }
      listed.append(tree().textOf({done, expansion.expanded.end}))
          .append(expansion.inexact.empty() ? "" : "!");
    }
    return listed;
  }

  const std::string& lastReason() const { return tree().expanded->expansions.back().inexact; }
};

TEST_F(Macros, KeepsOnlyArgumentsThatComeOutOnceAndUntouched) {
  const std::pair<const char*, const char*> cases[] = {
      {"ID(a  /* c */ + 2)", "<a  /* c */ + 2>"},
      {"SUB(a, 2)", "(<2> - <a>)"},
      {"VIA_NEG(a)", "- <a>"},
      {"ALIAS(a)", "- <a>"},
      {"APPLY(NEG, a)", "- <a>"},
      {"OPTIONAL(1, 2, 3)", "(<1>, <2, 3>)"},
      {"ID(a + TWICE(ONE) NOTHING)", "<a + (1 + 1)  > | (1 + 1) |  "},
      {"TWICE(ID(a))", "(a + a)"},
      {"VIA_TWICE(a)", "(a + a)"},
      {"DROP(a)", "0"},
      {"QUOTE(a)", "(sizeof \"a\" + a)"},
      {"VIA_QUOTE(a)", "(sizeof \"a\" + a)"},
      {"APPLY(QUOTE, a)", "(sizeof \"a\" + a)"},
      {"GLUE(1, 2)", "12"},
      {"ID(PAIR)", "a, b"},
      {"ONCE(ALIAS)", "-1"},
      {"ID(NEG)(a)", "- <a>"},
  };
  for (const auto& [code, expected] : cases) EXPECT_EQ(expansionsOf(code), expected) << code;
}

TEST_F(Macros, KeepsTokensApart) {
  expansionsOf("a = -NEG(-a)-ID(-1)+ID(0xE)+1");
  EXPECT_EQ(textOf(Kind::ExpressionStatement), "a = - - -a- -1+0xE +1;");
}

TEST_F(Macros, SaysWhatCannotBeExpandedInPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {"struct { int (*foo)(int); } s; s.foo(a)", "macro 'foo'"},
      {"TWICE(grow)", "macro 'grow'"},
      {"COUNTED(a)", "__COUNTER__"},
      {"ID(a\n#if 1\n + 1\n#endif\n)", "directive"},
  };
  for (const auto& [code, reason] : cases) {
    expansionsOf(code);
    EXPECT_THAT(lastReason(), HasSubstr(reason)) << code;
  }
  EXPECT_EQ(expansionsOf("TWICE(b)"), "(b + b)");
  EXPECT_EQ(expansionsOf("foo(a)"), "(foo)(<a> + 1)");
  EXPECT_EQ(expansionsOf("NEG(COUNTED(grow))"), "- <((grow + 1) + 0)> | (<(grow + 1)> + 0)! | (grow + 1)!");
}

TEST_F(Macros, CountsLinesAsTheCompilerDoes) {
  EXPECT_EQ(expansionsOf("WHERE(\na\n)"), "(<a> + sizeof __FILE__ + 102)");
  compiler = {"gcc"};
  EXPECT_EQ(expansionsOf("WHERE(\na\n)"), "(<a> + sizeof __FILE__ + 100)");
}

TEST_F(Macros, RefusesClangsBuiltinsUnlessClangCompiles) {
  const char* source = "#include <stdatomic.h>\natomic_int n;\nint f(void) { return atomic_load(&n); }\n";
  compiler = {"gcc"};
  parse("a.c", source);
  EXPECT_THAT(lastReason(), HasSubstr("__c11_atomic_load"));
  compiler = {"clang-19"};
  parse("a.c", source);
  EXPECT_EQ(lastReason(), "");
}

TEST_F(Macros, ReproducesPragmas) {
  parse("a.c", R"(#define PRAGMA(x) _Pragma(#x)
#define N 2
#define EACH(i) PRAGMA(omp parallel for num_threads(N)) for (int i = 0; i < 9; ++i)
void f(int* p) { EACH(k) p[k] = N; }
)",
        {"-fopenmp"});
  EXPECT_EQ(textOf(Kind::Block),
            "{ _Pragma(\"omp parallel for num_threads(N)\") for (int k = 0; k < 9; ++k) p[k] = 2; }");
  EXPECT_EQ(tree().trivia.back().kind, Trivia::Kind::Pragma);
  EXPECT_TRUE(find(Kind::For).is(Flag::InMacro));
  EXPECT_FALSE(find(Kind::ExpressionStatement).is(Flag::InMacro));
}

TEST_F(Macros, ListsTrivia) {
  parse("a.c",
        "// one\r\n#if 0\r\n#if 1\r\ndon't\r\n#endif\r\n#elif 0\r\n#else /* two */\r\n"
        "/* three */ # pragma x \\\r\n y\r\n#endif\r\n#include <stddef.h>\r\n_Pragma(\"z\")\r\n#line 7 "
        "\"g.y\"\r\nint a;");
  using enum Trivia::Kind;
  std::vector<std::pair<Trivia::Kind, std::string_view>> found;
  for (const Trivia& trivia : tree().trivia) found.emplace_back(trivia.kind, tree().textOf(trivia.range));
  const decltype(found) expected{{Comment, "// one"},
                                 {If, "#if 0"},
                                 {Skipped, "#if 1\r\ndon't\r\n#endif"},
                                 {Else, "#elif 0"},
                                 {Else, "#else"},
                                 {Comment, "/* two */"},
                                 {Comment, "/* three */"},
                                 {Pragma, "# pragma x \\\r\n y"},
                                 {EndIf, "#endif"},
                                 {Include, "#include <stddef.h>"},
                                 {Pragma, "_Pragma(\"z\")"},
                                 {OtherDirective, "#line 7 \"g.y\""}};
  EXPECT_EQ(found, expected);
  ASSERT_EQ(tree().lineMarks.size(), 1);
  EXPECT_EQ(tree().lineMarks[0].offset, find(Kind::Variable).range.begin);
  EXPECT_EQ(tree().lineMarks[0].line, 7);
  EXPECT_EQ(tree().lineMarks[0].file, "g.y");
}

TEST_F(Macros, TakesTheBranchesOfTheUsersCompiler) {
  const char* source = R"(#include <stdlib.h>
#if defined __clang__ || defined __has_feature || __GNUC__ < 5
int forClang;
#else
int forGcc;
#endif
#include <math.h>
)";
  compiler = {"gcc"};
  parse("a.c", source);
  EXPECT_EQ(all(Kind::Variable), "int forGcc;");
  compiler = {"clang-19"};
  parse("a.c", source);
  EXPECT_EQ(all(Kind::Variable), "int forClang;");
}

TEST_F(Macros, DistrustsDefinitionsWhereGccsBranchesCannotBeRead) {
  compiler = {"gcc"};
  parse("a.c", R"(#ifdef __clang__
#define WHICH 1
#else
#define WHICH 2
int outer(void) { int nested(void) { return 0; } return nested(); }
#endif
int which = WHICH;
)");
  EXPECT_THAT(lastReason(), HasSubstr("may depend on the compiler"));
}

}  // namespace
}  // namespace weft
