#include <gtest/gtest.h>

#include "text/EditQueue.h"
#include "text/Lines.h"
#include "text/Rendering.h"

namespace weft {
namespace {

Range rangeIn(const std::string& text, const std::string& part, size_t from = 0) {
  const size_t at = text.find(part, from);
  if (at == std::string::npos) throw std::logic_error("no '" + part + "' in '" + text + "'");
  return {static_cast<Offset>(at), static_cast<Offset>(at + part.size())};
}

class Edits : public testing::Test {
protected:
  void load(const std::string& text) { load(text, {text, {}}); }
  void load(const std::string& written, ExpandedText expanded) {
    written_ = Text(written, {});
    macros_.emplace(std::make_shared<ExpandedText>(std::move(expanded)));
    queue_.emplace(*macros_);
  }
  /// `NEG(a[i])` stands for `( - a[i] )`, and keeps its argument.
  void loadMacro(const std::string& inexact = {}) {
    const std::string written = "x = NEG(a[i]) + 1;", expanded = "x = ( - a[i] ) + 1;";
    load(written, {expanded,
                   {{rangeIn(written, "NEG(a[i])"),
                     rangeIn(expanded, "( - a[i] )"),
                     {{rangeIn(written, "a[i]"), rangeIn(expanded, "a[i]")}},
                     inexact}}});
  }

  Range at(const std::string& part) const { return rangeIn(macros_->text(), part); }
  void apply(const EditPlan& plan) { queue_->add(plan, ++cause_); }
  std::unique_ptr<Rendering> render(Range range, const char* lineEnd = "\n") const {
    return std::make_unique<Rendering>(written_, *macros_, queue_->neededFor(range), range, lineEnd);
  }
  std::string woven() const { return render(macros_->whole())->text().str(); }
  std::string textOf(const std::string& part) const { return render(at(part))->text().str(); }
  std::string forwarded(const std::string& part) const {
    if (queue_->fateOf(at(part)).kind == EditQueue::Fate::Kind::Removed) return "gone";
    const auto all = render(macros_->whole());
    const PlaceRange places = all->forward(at(part)).value();
    return all->text().str().substr(places.begin.written, places.end.written - places.begin.written);
  }
  std::string withLines() const {
    const Text text = render(macros_->whole())->text();
    return withLineDirectives(text.str(), marksKeepingLines(text, LineIndex(written_.str()), {}), "a.c");
  }

private:
  Text written_;
  std::optional<MacroMap> macros_;
  std::optional<EditQueue> queue_;
  CauseId cause_ = 0;
};

TEST_F(Edits, LaterEditsLieCloserAndInnerRangesInside) {
  load("if (c) f();g();");
  apply(EditPlan().wrap(at("f();"), "{", "}", "braces").insert(at("f();"), Side::After, "a;"));
  apply(EditPlan().wrap(at("f();"), "{", "}", "braces").insert(at("f();"), Side::After, "b;"));
  apply(EditPlan().insert(at("g();"), Side::Before, "c;").insert(at("if (c) f();"), Side::After, "d;"));
  apply(EditPlan().wrap(at("f()"), "(p, ", ")"));
  EXPECT_EQ(woven(), "if (c) {(p, f());b;a;}d;c;g();");
  EXPECT_EQ(forwarded("f()"), "f()");
  EXPECT_EQ(forwarded("f();"), "(p, f());");
  EXPECT_EQ(forwarded("if (c) f();"), "if (c) {(p, f());b;a;}");
  EXPECT_EQ(textOf("f();"), "(p, f());");
}

TEST_F(Edits, ReplacingDropsWhatIsInsideAndKeepsWhatIsBeside) {
  load("a; f(x); b;");
  apply(EditPlan().wrap(at("x"), "<", ">").wrap(at("f(x);"), "[", "]"));
  apply(EditPlan().replace(at("f(x);"), "g();"));
  EXPECT_EQ(woven(), "a; [g();] b;");
  EXPECT_EQ(forwarded("x"), "gone");
  EXPECT_EQ(forwarded("f(x);"), "gone");
  EXPECT_THROW(apply(EditPlan().remove(at("a;")).remove(at("x"))), EditRejected);
  EXPECT_EQ(forwarded("a;"), "a;");
}

TEST_F(Edits, TheLatestRenameWins) {
  load("y = f(x);");
  for (const char* name : {"first", "second"})
    apply(EditPlan().replace(at("f"), Snippet::standingFor(at("f"), name)));
  EXPECT_EQ(forwarded("f"), "second");
  EXPECT_EQ(forwarded("f(x)"), "second(x)");
}

TEST_F(Edits, MovedTextTakesItsEditsAndHandlesAlong) {
  load("{ f(x); g(); }");
  apply(EditPlan().insert(at("f(x);"), Side::Before, "a;"));
  apply(EditPlan().move(at("f(x);"), at("g();"), Side::After));
  apply(EditPlan().wrap(at("x"), "<", ">"));
  EXPECT_EQ(woven(), "{  g();a;f(<x>); }");
  EXPECT_EQ(forwarded("f(x);"), "f(<x>);");
  EXPECT_EQ(textOf("f(x);"), "f(<x>);");
  apply(EditPlan().replace(at("f(x);"), "h();"));
  EXPECT_EQ(woven(), "{  g();a;h(); }");
  EXPECT_EQ(forwarded("x"), "gone");
}

TEST_F(Edits, AReplacementCanHoldPartOfWhatItReplaces) {
  load("for (;;) f(x); end;");
  apply(EditPlan().wrap(at("f(x);"), "{a;", "}"));
  apply(EditPlan().replace(at("for (;;) f(x);"), "while (1) " + Snippet::moved(at("f(x);"))));
  EXPECT_EQ(woven(), "while (1) {a;f(x);} end;");
  EXPECT_EQ(forwarded("x"), "x");
  EXPECT_EQ(forwarded("for (;;) f(x);"), "gone");
}

TEST_F(Edits, AMacroStaysWhereItsArgumentOrItsWholeIsEdited) {
  loadMacro("it counts");
  apply(EditPlan().wrap(at("a[i]"), "f(1, ", ")").wrap(at("( - a[i] )"), "g(", ")"));
  EXPECT_EQ(woven(), "x = g(NEG(f(1, a[i]))) + 1;");
  EXPECT_EQ(forwarded("a[i]"), "a[i]");
  EXPECT_EQ(textOf("- a[i]"), "- f(1, a[i])");
  EXPECT_THROW(apply(EditPlan().replace(at("-"), "+")), EditRejected);
}

TEST_F(Edits, AMacroOpensForAnEditInItsBody) {
  loadMacro();
  apply(EditPlan().wrap(at("- a[i]"), "f(", ")"));
  EXPECT_EQ(woven(), "x = ( f(- a[i]) ) + 1;");
  EXPECT_EQ(forwarded("i"), "i");
}

TEST_F(Edits, AMacroOpensForACommaInItsArgument) {
  loadMacro();
  apply(EditPlan().insert(at("i"), Side::Before, "tick(), "));
  EXPECT_EQ(woven(), "x = ( - a[tick(), i] ) + 1;");
}

TEST_F(Edits, NewLinesEndAsTheFilesDo) {
  load("a;\r\nb;");
  apply(EditPlan().insert(at("b;"), Side::Before, "x;\ny;\r\n"));
  EXPECT_EQ(render({0, 6}, "\r\n")->text().str(), "a;\r\nx;\r\ny;\r\nb;");
}

TEST_F(Edits, TheUsersLinesKeepTheirNumbers) {
  load(
      "\xEF\xBB\xBF"
      "a;\n  b;\nf(1,\n  2); c;\n");
  apply(EditPlan().insert(at("b;"), Side::Before, "x;\n  ").replace(at("f(1,\n  2);"), "g();"));
  EXPECT_EQ(withLines(), "\xEF\xBB\xBF#line 1 \"a.c\"\na;\n  x;\n#line 2\n  b;\ng(); \n#line 4\nc;\n");
}

}  // namespace
}  // namespace weft
