#include "unit/frontend/Parsed.h"

namespace weft {
namespace {

class Lowered : public Parsed {
protected:
  std::string outlineOf(Kind kind, std::string_view start = {}) const {
    return test::outline(find(kind, start));
  }

  /// For each node of a kind: its text, and whether it is read, written or has its address taken.
  std::string usesOf(Kind kind) const {
    std::string uses;
    for (const Node& node : tree().nodes) {
      if (node.kind != kind || node.role == Role::Callee) continue;
      uses.append(uses.empty() ? "" : " ").append(tree().textOf(node.range)).append(":");
      uses.append(node.is(Flag::Read) ? "r" : "").append(node.is(Flag::Written) ? "w" : "");
      uses.append(node.is(Flag::AddressTaken) ? "&" : "");
    }
    return uses;
  }
};

TEST_F(Lowered, DeclarationsCoverTheirAttributesAndNoMore) {
  parse("a.c", R"(#define API
#define BEGIN_DECLS
BEGIN_DECLS

API
__attribute__((cold)) int f(void) __attribute__((unused));
static int a = 1, *b __attribute__((unused)), c[2];
typedef struct S { int x : 2, y; } T, *P;
struct U *u;
int old(p, q, r) int r, q; { const int i = p, j; return i; }
)");
  EXPECT_EQ(textOf(Kind::Function), " \n__attribute__((cold)) int f(void) __attribute__((unused));");
  EXPECT_EQ(all(Kind::Variable),
            "static int a = 1|*b __attribute__((unused))|c[2];|struct U *u;|const int i = p|j");
  EXPECT_EQ(outlineOf(Kind::Alias),
            "Alias[typedef Record[struct S { Field[int x : Literal[2]], Field[y;] }] T]");
  EXPECT_EQ(all(Kind::Parameter), "p|int r|q");
}

TEST_F(Lowered, DeclarationsTakeNothingOfTheirNeighbours) {
  parse("a.cpp", R"(struct S {};
void one(auto&) = delete;
void two(auto&) = delete;
void f(int n) { if (n) int a; else [[maybe_unused]] int b; }
)",
        {"-std=c++20"});
  EXPECT_EQ(find(Kind::Record).parent->kind, Kind::File);
  EXPECT_EQ(textOf(Kind::Function, "void two"), "void two(auto&) = delete;");
  EXPECT_EQ(all(Kind::Variable), "int a|[[maybe_unused]] int b");
}

TEST_F(Lowered, StatementsHaveTheirPartsInRoles) {
  parse("a.c", R"(int g(int);
void f(int n) {
  for (int i = 0; i < n; i++) if (i) continue; else ;
  do n--; while (n);
  switch (n) { case 1: default: goto end; }
  __asm__("" : "=r"(n) : "0"(g(n)));
end:
})",
        {"-std=c2x"});
  EXPECT_EQ(outlineOf(Kind::For),
            "For[for (Init:DeclarationStatement[Variable[int i = Init:Literal[0]];] "
            "Condition:Binary[Left:Name[i] < "
            "Right:Name[n]]; Step:Unary[Operand:Name[i]++]) Body:If[if (Condition:Name[i]) "
            "Then:Continue[continue;] "
            "else Else:Empty[;]]]");
  EXPECT_EQ(textOf(Kind::DoWhile), "do n--; while (n);");
  EXPECT_EQ(outlineOf(Kind::Case), "Case[case Operand:Literal[1]: Body:Case[default: Body:Goto[goto end;]]]");
  EXPECT_EQ(find(Kind::Call).parent->kind, Kind::OtherStatement);
  EXPECT_EQ(find(Kind::Goto).symbol, find(Kind::Label).symbol);
  EXPECT_EQ(tree().universe->standard, 2023);
}

TEST_F(Lowered, ACommaAfterACastStaysInItsParentheses) {
  parse("a.c", "long f(int a) { return (long)(a, 2); }");
  EXPECT_EQ(textOf(Kind::Binary), "a, 2");
  EXPECT_EQ(tree().textOf(find(Kind::Binary).name), ",");
}

TEST_F(Lowered, OpenMpLeavesItsStatementsInPlace) {
  parse("a.c", R"(#include <omp.h>
void f(int n, int* a) {
  if (n)
#pragma omp parallel for reduction(+ : n)
    for (int i = 0; i < 9; i++) {
#pragma omp atomic
      a[0] += omp_get_thread_num();
    }
#pragma omp barrier
})",
        {"-fopenmp"});
  EXPECT_EQ(find(Kind::For).role, Role::Then);
  EXPECT_EQ(all(Kind::ExpressionStatement), "a[0] += omp_get_thread_num();");
  EXPECT_EQ(find(Kind::Name, "a").symbol, find(Kind::Parameter, "int* a").symbol);
  EXPECT_EQ(all(Kind::OtherStatement), "");
}

TEST_F(Lowered, SaysHowObjectsAreUsed) {
  parse("a.c", R"(struct S { int x; } s, *p;
int a[2][2], *q, i, j, k;
void f(void) { a[i][0] = j++; q = &k; (s.x) += 1; p->x = *q; q = a[1]; q[0] = sizeof i; }
)");
  EXPECT_EQ(usesOf(Kind::Name), "a:w i:r j:rw q:w k:& s:rw p:r q:r q:w a:& q:r i:");
  EXPECT_EQ(usesOf(Kind::ArrayAccess), "a[i][0]:w a[1]:& q[0]:w");
  EXPECT_TRUE(find(Kind::Name, "i", 1).is(Flag::Unevaluated));

  parse("a.cpp", R"(struct S { int x; void m(); } s, t;
void byValue(int); void byReference(int&);
int i, j, k;
void f() { byValue(i); byReference(j); s = t; s.m(); S u = t; (i ? j : k) = 1; [&i = j, u] {}; }
template <class T> void g(T n) { n += n; byValue(n); }
)");
  EXPECT_EQ(usesOf(Kind::Name), "i:r j:& s:w t:r s:& t:r i:r j:w k:w j:& u:r n:rw n:r n:r&");
}

TEST_F(Lowered, FoldsOnlyWhatIsConstant) {
  parse("a.c", R"(enum { N = 4 };
const int c = 3; volatile const int v = 1; int n;
void f(void) { (N + c) * -2; (int)sizeof(short) << 1; v + 1; n * 0; 1 / 0; __GNUC__ + 1; (unsigned char)257; }
)");
  std::vector<std::optional<std::int64_t>> values;
  for (const Node& statement : find(Kind::Block).children())
    values.push_back(statement.child(Role::Operand)->constant);
  EXPECT_EQ(values, (decltype(values){-14, 4, {}, {}, {}, {}, 1}));
}

TEST_F(Lowered, DescribesTypesAndConversions) {
  parse("a.c", R"(#include <stdarg.h>
typedef const unsigned short Sample;
void f(Sample (*rows)[9], _Atomic int n, va_list more) { 1.0 + rows[0][n]; }
)");
  const Type& rows = *find(Kind::Parameter).type;
  EXPECT_EQ(rows.declare("x"), "Sample (*x)[9]");
  EXPECT_EQ(rows.canonical->spelling, "const unsigned short (*)[9]");
  EXPECT_EQ(rows.element->length, 9);
  const Node& access = find(Kind::ArrayAccess);
  EXPECT_TRUE(access.type->isConst && !access.type->isSigned);
  EXPECT_EQ(access.type->size, 2);
  EXPECT_EQ(access.type->symbol->name, "Sample");
  EXPECT_EQ(access.converted->spelling, "double");
  EXPECT_TRUE(find(Kind::Name, "n").type->isAtomic);
  EXPECT_EQ(find(Kind::Parameter, "va_list").type->spelling, "va_list");
}

TEST_F(Lowered, ShowsCppAsItIsWritten) {
  parse("a.cpp", R"(#include <vector>
int checked(int);
struct Guard { Guard(); ~Guard(); operator int() const; };
template <class T> struct Box {
  T width, height;
  Box(int w) : height{checked(w)}, width(w) {}
  T area() const;
};
template <class T> T Box<T>::area() const { return width * height; }
int f(std::vector<std::vector<int>>& m, std::vector<bool>& bits) {
  Guard guard;
  for (auto& row : m) m[0][1] = row.size() + bits[2] + guard;
  return [k = 1](auto x) { return x + k; }(Box<int>(1).area() + Box<long>(2).width);
}
)");
  EXPECT_EQ(
      outlineOf(Kind::Function, "Box(int"),
      "Function[Box(Parameter:Parameter[int w]) : Member[height]Initializer:InitList[{Operand:Call[Callee:"
      "Name[checked](Argument:Name[w])]}], Member[width]Initializer:Construct[(Argument:Name[w])] "
      "Body:Block[{}]]");
  const Node& area = find(Kind::Function, "template <class T> T Box");
  EXPECT_TRUE(area.is(Flag::Templated) && area.is(Flag::Definition));
  EXPECT_EQ(find(Kind::Call, "Box<int>(1).area").symbol, area.symbol);
  EXPECT_EQ(area.symbol->qualifiedName, "Box::area");
  EXPECT_EQ(find(Kind::Member, "Box<long>").symbol->id, find(Kind::Field).symbol->id);
  EXPECT_EQ(all(Kind::ArrayAccess), "m[0][1]");
  EXPECT_EQ(find(Kind::Name, "m").type->kind, Type::Kind::Sequence);
  EXPECT_EQ(find(Kind::Variable, "auto& row").role, Role::Variable);
  EXPECT_TRUE(find(Kind::Variable, "Guard guard").is(Flag::HiddenEffects));
  EXPECT_TRUE(find(Kind::Name, "guard").is(Flag::HiddenEffects));
  EXPECT_EQ(find(Kind::Return, "return x").enclosingCallable(), &find(Kind::Lambda));
}

TEST_F(Lowered, LeavesOutWhatCpp20MakesUp) {
  parse("a.cpp", R"(#include <coroutine>
struct Pair { int a, b; };
template <class Generator, class T> Generator count(T n) { co_yield n; }
Pair pair(1, 2);
)",
        {"-std=c++20"});
  EXPECT_EQ(outlineOf(Kind::OtherExpression), "OtherExpression[co_yield Operand:Name[n]]");
  EXPECT_EQ(all(Kind::Construct), "(1, 2)");
}

TEST_F(Lowered, IdsTellEntitiesApartAndSurviveEdits) {
  const std::string source =
      "static int mine(); int shared(int); int shared(long); namespace { int hidden(); }";
  const auto idsIn = [&](const std::string& name, const std::string& text) {
    std::vector<std::string> ids;
    for (const Node& node : parse(name, text).nodes)
      if (node.kind == Kind::Function) ids.push_back(node.symbol->id);
    return ids;
  };
  const auto first = idsIn("one/a.cpp", source);
  const auto second = idsIn("two/a.cpp", source);
  EXPECT_EQ(idsIn("one/a.cpp", "int added;\n" + source), first);
  EXPECT_NE(first[0], second[0]);
  EXPECT_EQ(first[1], second[1]);
  EXPECT_NE(first[1], first[2]);
  EXPECT_NE(first[3], second[3]);
}

TEST_F(Lowered, IncludedCodeIsOpaqueInAFunctionAndAtHomeOutside) {
  project.write("steps.inc", "n++; n++;\n");
  project.write("values.inc", "1, 2,\n");
  project.write("inner.h", "int inner() { return 1; }\n");
  parse("a.cpp", R"(namespace space {
#include "inner.h"
}
void f(int n) {
#include "steps.inc"
  int a[] = {
#include "values.inc"
  3};
})");
  EXPECT_EQ(all(Kind::OtherStatement), "#include \"steps.inc\"");
  EXPECT_EQ(outlineOf(Kind::InitList),
            "InitList[{\nOperand:OtherExpression[#include \"values.inc\"]\n  Operand:Literal[3]}]");
  EXPECT_EQ(find(Kind::Namespace).descendantCount, 0);
  EXPECT_EQ(test::find(*result.trees.at(1), Kind::Function).symbol->qualifiedName, "space::inner");
}

TEST_F(Lowered, AHeaderIncludedTwiceShowsItsFullerInclusion) {
  project.write("lib.h", "#define N 1\nint f(int[N]);\n#ifdef BODY\nint f(int* p) { return N; }\n#endif\n");
  parse("a.c", "#include \"lib.h\"\n#define BODY\n#include \"lib.h\"\n");
  ASSERT_EQ(result.trees.size(), 2);
  EXPECT_EQ(result.headers.size(), 1);
  const Tree& header = *result.trees[1];
  EXPECT_TRUE(test::find(header, Kind::Function, "int f(int* p)").is(Flag::Definition));
  EXPECT_NE(header.expanded->expansions.at(0).inexact, "");
  EXPECT_EQ(header.expanded->expansions.at(1).inexact, "");
}

}  // namespace
}  // namespace weft
