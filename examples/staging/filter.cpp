// A filter that the user types, compiled, against interpreting it.
//   weft run filter.cpp -O2 -- "price * count > 900 & !(age < 30)"
// It has the fields price, count and age, numbers, parentheses, and  ! * / + - < > = & |
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>
#include <weft/stage.hpp>

#include "stopwatch.h"

using weft::Code;

constexpr const char* fields[] = {"price", "count", "age"};
struct Row {
  double values[3];
};

struct Node {
  /// An operator, 'f' for a field, or 'n' for a number.
  char kind;
  double number = 0;
  int field = 0;
  std::vector<Node> operands = {};
};

class Parser {
public:
  explicit Parser(const char* text) : rest_(text) {}

  Node whole() {
    Node root = binary(0);
    if (*rest_) fail();
    return root;
  }

private:
  [[noreturn]] void fail() { throw std::invalid_argument(std::string("can't read the filter at '") + rest_ + "'"); }

  char take(const char* choices) {
    rest_ += std::strspn(rest_, " ");
    return *rest_ && std::strchr(choices, *rest_) ? *rest_++ : 0;
  }

  Node binary(int level) {
    static const char* const levels[] = {"|", "&", "<>=", "+-", "*/"};
    if (level == 5) return operand();
    Node left = binary(level + 1);
    while (const char kind = take(levels[level])) left = {kind, 0, 0, {left, binary(level + 1)}};
    return left;
  }

  Node operand() {
    if (take("!")) return {'=', 0, 0, {operand(), {'n'}}};
    if (take("(")) {
      Node inner = binary(0);
      if (!take(")")) fail();
      return inner;
    }
    for (int field = 0; field < 3; field++)
      if (const size_t length = std::strlen(fields[field]); !std::strncmp(rest_, fields[field], length))
        return rest_ += length, Node{'f', 0, field};
    char* end;
    const double number = std::strtod(rest_, &end);
    if (end == rest_) fail();
    return rest_ = end, Node{'n', number};
  }

  const char* rest_;
};

double interpret(const Node& node, const Row& row) {
  if (node.kind == 'n') return node.number;
  if (node.kind == 'f') return row.values[node.field];
  const auto a = [&] { return interpret(node.operands[0], row); };
  const auto b = [&] { return interpret(node.operands[1], row); };
  switch (node.kind) {
    case '+': return a() + b();
    case '-': return a() - b();
    case '*': return a() * b();
    case '/': return a() / b();
    case '<': return a() < b();
    case '>': return a() > b();
    case '=': return a() == b();
    case '&': return a() && b();
    default: return a() || b();
  }
}

/// The interpreter again, with quotes around what depends on the row.
Code<double> translate(const Node& node, Code<const Row&> row) {
  if (node.kind == 'n') return $< `(node.number) >$;
  if (node.kind == 'f') return $< `row.values[`(node.field)] >$;
  const Code<double> a = translate(node.operands[0], row), b = translate(node.operands[1], row);
  switch (node.kind) {
    case '+': return $< `a + `b >$;
    case '-': return $< `a - `b >$;
    case '*': return $< `a * `b >$;
    case '/': return $< `a / `b >$;
    case '<': return $< `a < `b >$;
    case '>': return $< `a > `b >$;
    case '=': return $< `a == `b >$;
    case '&': return $< `a && `b >$;
    default: return $< `a || `b >$;
  }
}

auto counter(const Node& filter, weft::Tier tier) {
  const auto generator = [&](Code<const std::vector<Row>&> rows) {
    return $<
      long matches = 0;
      for (const Row& row : `rows) matches += `(translate(filter, $< row >$)) != 0;
      return matches;
    >$;
  };
  return weft::compile<long(const std::vector<Row>&)>(generator, tier);
}

int main(int argc, char** argv) try {
  const Node filter = Parser(argc > 1 ? argv[1] : "price * count > 900 & !(age < 30)").whole();
  std::vector<Row> rows(2000000);
  for (Row& row : rows) row = {{std::rand() % 10000 / 100.0, std::rand() % 20 + 1.0, std::rand() % 80 + 10.0}};

  long matches = 0;
  const double interpreting = millisecondsOf([&] {
    for (const Row& row : rows) matches += interpret(filter, row) != 0;
  });
  std::printf("interpreted: %ld rows in %.1f ms\n", matches, interpreting);
  for (const weft::Tier tier : {weft::Tier::quick, weft::Tier::optimized}) {
    weft::Function<long(const std::vector<Row>&)> count;
    const double generating = millisecondsOf([&] { count = counter(filter, tier); });
    const double running = millisecondsOf([&] { matches = count(rows); });
    std::printf("%s: %ld rows in %.1f ms, after %.1f ms to generate\n",
                tier == weft::Tier::quick ? "quick" : "optimized", matches, running, generating);
  }
} catch (const std::invalid_argument& mistake) {
  std::fprintf(stderr, "%s\n", mistake.what());
  return 2;
}
