#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "support/Project.h"

namespace weft {
namespace {

using testing::HasSubstr;

constexpr std::string_view preamble = R"(int f(int, int);
#define BOTH(a, b, e) (f(a, e) + f(b, 0))
#define QUOTED(a, e) f(a, e + sizeof #a)
#define WHILE(a) while (f(a, 0))
#define TWO(a, b) do { f(a, 0); f(b, 1); } while (0)
)";

/// Writes random code in which every call's first argument is a number of its own.
class RandomCode {
public:
  explicit RandomCode(unsigned seed) : random_(seed) {}

  size_t below(size_t count) { return random_() % count; }
  int tag() { return nextTag_++; }

  std::string expression(int depth) {
    const int first = tag();
    const std::string inner = depth == 0 ? "0" : expression(depth - 1);
    switch (below(4)) {
      case 0: return fmt::format("BOTH({}, {}, {})", first, tag(), inner);
      case 1: return fmt::format("QUOTED({}, {})", first, inner);
      default: return fmt::format("f({}, {})", first, inner);
    }
  }

  std::string statement(int depth) {
    const int first = tag();
    switch (depth == 0 ? below(2) : below(4)) {
      case 0: return expression(static_cast<int>(below(3))) + ";";
      case 1: return fmt::format("TWO({}, {});", first, tag());
      case 2: return fmt::format("WHILE({}) {}", first, block(depth - 1));
      default: return fmt::format("if (f({}, 0))\n{}", first, block(depth - 1));
    }
  }

  std::string block(int depth) {
    std::string text = "{";
    for (size_t count = 2 + below(3); count > 0; --count) text += statement(depth) + (below(2) ? "\n" : "");
    return text + "}";
  }

private:
  std::mt19937 random_;
  int nextTag_ = 1000;
};

bool isTracked(const Node& node) {
  return node.kind == Kind::Call || node.kind == Kind::ExpressionStatement || node.kind == Kind::If ||
         node.kind == Kind::While;
}

/// What tells a node from all others, whatever is done around it or inside it.
std::pair<Kind, std::string> identityOf(const Node& node) {
  const Node& call = *std::ranges::find(node.subtree(), Kind::Call, &Node::kind);
  return {node.kind, std::string(call.child(Role::Argument)->text)};
}

EditPlan randomEdit(RandomCode& code, const Node& node) {
  const Side side = code.below(2) ? Side::Before : Side::After;
  if (node.kind == Kind::Call && code.below(2)) return EditPlan().wrap(node.range, "(1, ", ")");
  if (node.kind == Kind::Call)
    return EditPlan().replace(node.children(Role::Argument).back()->range, code.expression(0));
  if (code.below(6) == 0) return EditPlan().remove(node.range);
  const Node& first = *(node.parent + 1);
  if (code.below(3) == 0 && &first != &node) return EditPlan().move(node.range, first.range, side);
  if (code.below(3) == 0) return EditPlan().wrap(node.range, "{", "}");
  return EditPlan().insert(node.range, side, "\n" + code.statement(0));
}

TEST(Handles, NameTheSameNodeOrAreGoneAfterRandomEdits) {
  size_t kept = 0, gone = 0;
  for (unsigned seed = 1; seed <= 40; ++seed) {
    RandomCode code(seed);
    test::Project project;
    Program& program = project.load("a.c", std::string(preamble) + "void g(void)" + code.block(2));
    std::vector<std::pair<Handle, std::pair<Kind, std::string>>> tracked;
    for (const Node& node : project.tree().nodes)
      if (isTracked(node)) tracked.emplace_back(program.handleOf(node), identityOf(node));

    for (int round = 0; round < 3; ++round) {
      for (int edit = 0; edit < 6; ++edit) {
        const Handle& target = tracked[code.below(tracked.size())].first;
        try {
          if (!program.isGone(target)) program.apply(project.tree(), randomEdit(code, program.node(target)));
        } catch (const Refusal& refusal) {
          ASSERT_THAT(refusal.what(), HasSubstr("earlier action"));
        }
      }
      const Tree& tree = program.freshTree(*program.files().front());
      for (const auto& [handle, identity] : tracked) {
        const auto found = std::ranges::find_if(
            tree.nodes, [&](const Node& node) { return isTracked(node) && identityOf(node) == identity; });
        const Node* expected = found == tree.nodes.end() ? nullptr : &*found;
        ASSERT_EQ(program.isGone(handle) ? nullptr : &program.node(handle), expected)
            << "seed " << seed << ", call " << identity.second << "\n"
            << program.files().front()->text().str();
        ++(expected ? kept : gone);
      }
    }
  }
  EXPECT_GT(kept, 1000);
  EXPECT_GT(gone, 100);
}

TEST(Handles, OneThatIsGoneNamesTheActionThatRemovedIt) {
  test::Project project;
  Program& program = project.load("a.c", "int f(int v) { v++; return v; }");
  const Handle operand = program.handleOf(test::find(project.tree(), Kind::Name, "v"));
  program.setCause("detach", [] { return Location{"s.lara", 7}; });
  program.apply(project.tree(),
                EditPlan().remove(test::find(project.tree(), Kind::ExpressionStatement).range));
  try {
    program.node(operand);
    FAIL();
  } catch (const Error& error) {
    EXPECT_THAT(render(error.diagnostic()), HasSubstr("s.lara:7: note: 'detach' removed it"));
  }
}

}  // namespace
}  // namespace weft
