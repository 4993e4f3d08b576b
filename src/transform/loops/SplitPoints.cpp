#include "transform/loops/SplitPoints.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "program/Program.h"
#include "transform/code/Repeat.h"
#include "transform/loops/NestText.h"

namespace weft {
namespace {

bool isWordByte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) || byte == '_'; }

std::string squeezed(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](char byte) { return std::isspace(static_cast<unsigned char>(byte)); });
  return kept;
}

/// Reads sums and constant multiples. Gives nothing for any other operator.
class PointReader {
public:
  PointReader(Program& program, NestPlan& plan, const std::vector<PlanNode*>& path, std::string_view text,
              int depth)
      : program_(program), plan_(plan), path_(path), rest_(text), depth_(depth) {}

  Affine read() {
    const std::string whole(rest_);
    const std::size_t known = plan_.arguments.size();
    if (const std::optional<Affine> value = sum(); value && peek() == 0) return *value;
    plan_.arguments.resize(known);
    return argument(whole);
  }

private:
  char peek() {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_.front()))) rest_.remove_prefix(1);
    return rest_.empty() ? '\0' : rest_.front();
  }

  bool take(char byte) {
    if (peek() != byte) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::optional<Affine> sum() {
    std::optional<Affine> value = product();
    while (value && (peek() == '+' || peek() == '-')) {
      const bool adds = take('+') || !take('-');
      const std::optional<Affine> next = product();
      value = next ? std::optional(adds ? *value + *next : *value - *next) : std::nullopt;
    }
    return value;
  }

  std::optional<Affine> product() {
    std::optional<Affine> value = operand();
    while (value && (peek() == '*' || peek() == '/')) {
      const bool multiplies = take('*') || !take('/');
      const std::optional<Affine> next = operand();
      if (!next) return std::nullopt;
      const std::optional<Polynomial> made = multiplies ? Polynomial(*value).times(*next) : std::nullopt;
      const std::int64_t divisor = multiplies ? 0 : next->constant().value_or(0);
      value = made ? made->affine() : divisor > 0 ? std::optional(*value / divisor) : std::nullopt;
    }
    return value;
  }

  std::optional<Affine> operand() {
    if (take('-')) {
      const std::optional<Affine> value = operand();
      return value ? std::optional(-*value) : std::nullopt;
    }
    if (take('(')) {
      const std::optional<Affine> value = sum();
      return take(')') ? value : std::nullopt;
    }
    // A name, with its members, subscripts and arguments.
    std::size_t end = 0;
    for (int open = 0; end < rest_.size(); ++end) {
      const char byte = rest_[end];
      if (rest_.substr(end).starts_with("->")) {
        ++end;
      } else if (byte == '(' || byte == '[') {
        ++open;
      } else if (open > 0) {
        open -= byte == ')' || byte == ']';
      } else if (!isWordByte(byte) && byte != '.' &&
                 (byte != ':' || rest_.find('?') != std::string_view::npos)) {
        break;
      }
    }
    const std::string text(rest_.substr(0, end));
    rest_.remove_prefix(end);
    if (text.empty()) return std::nullopt;
    if (!std::isdigit(static_cast<unsigned char>(text.front()))) return named(text);
    std::int64_t number = 0;
    const bool isDecimal =
        std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size();
    return isDecimal && number <= largestParameter && (text.front() != '0' || text == "0")
               ? std::optional<Affine>(number)
               : std::nullopt;
  }

  std::optional<Affine> named(const std::string& text) {
    const Nest& nest = *plan_.nest;
    for (auto around = path_.rbegin() + 1; around + 1 != path_.rend(); ++around) {
      if ((*around)->header.condition || (*around)->header.block) continue;
      const NestLoop& loop = *(*around)->header.origin;
      if (!(*around)->header.strip && loop.counter->name == text && loop.counterValue)
        return loop.counterValue;
    }
    for (const NestParameter& parameter : nest.parameters)
      if ((squeezed(parameter.text) == squeezed(text) ||
           squeezed(parameter.text) == "this->" + squeezed(text)) &&
          std::ranges::count(nest.derived, parameter.variable) == 0)
        return Affine::variable(parameter.name);

    const Node& function = *nest.roots.front()->enclosingCallable();
    const Tree& tree = *function.tree;
    constexpr int deepestMacro = 8;
    for (const Expansion& expansion : tree.expanded->expansions)
      if (nest.range().contains(expansion.expanded) && depth_ < deepestMacro &&
          squeezed(program_.textOf(tree, expansion.expanded)) == squeezed(text))
        return PointReader(program_, plan_, path_, tree.textOf(expansion.expanded), depth_ + 1).read();

    std::set<const Symbol*> meanings;
    std::optional<std::int64_t> constant;
    for (const Node& node : function.descendants())
      if (node.symbol && node.text == text && (node.kind == Kind::Name || node.isDeclaration())) {
        meanings.insert(node.symbol);
        if (node.constant) constant = node.constant;
      }
    if (meanings.size() != 1) return argument(text);
    if (constant && std::abs(*constant) <= largestParameter) return *constant;
    const Symbol& symbol = **meanings.begin();
    const bool isSmall = isInteger(symbol.type) && symbol.type->size < sizeof(std::int64_t);
    return argument(text, isSmall && !escapes(symbol, *nest.roots.front()) ? &symbol : nullptr);
  }

  Affine argument(const std::string& text, const Symbol* variable = nullptr) {
    requireFixedInNest(*plan_.nest, text);
    const std::string name = names::parameter + (variable ? text : "at " + text);
    if (!plan_.parameter(name))
      plan_.arguments.push_back(
          {.name = name, .text = text, .type = variable ? variable->type : nullptr, .variable = variable});
    return Affine::variable(name);
  }

  Program& program_;
  NestPlan& plan_;
  const std::vector<PlanNode*>& path_;
  std::string_view rest_;
  int depth_;
};

/// The value of `key: "value"` or `key: value` in one interval; empty if it has none.
std::string fieldOf(std::string_view interval, std::string_view key) {
  const std::size_t at = interval.find(key), colon = interval.find(':', at);
  if (at == std::string_view::npos || colon == std::string_view::npos) return {};
  const std::size_t begin = interval.find_first_not_of(" \t\\\r\n", colon + 1);
  if (begin == std::string_view::npos) return {};
  const bool isQuoted = interval[begin] == '"' || interval[begin] == '\'';
  const std::size_t end = isQuoted ? interval.find(interval[begin], begin + 1) : interval.find(',', begin);
  return std::string(interval.substr(begin + isQuoted, end - begin - isQuoted));
}

}  // namespace

Affine readSplitPoint(Program& program, NestPlan& plan, const std::vector<PlanNode*>& path,
                      const std::string& point) {
  return PointReader(program, plan, path, point, 0).read();
}

void requireFixedInNest(const Nest& nest, const std::string& code) {
  checkAssignsNothing(code);
  for (const Node* root : nest.roots)
    for (const Node& node : root->descendants()) {
      const Symbol* changed = node.kind == Kind::Variable ? node.symbol
                              : node.is(Flag::Written)    ? variableOf(node)
                                                          : nullptr;
      if (changed && hasWord(code, changed->name) && code.find("." + changed->name) == std::string::npos &&
          code.find("->" + changed->name) == std::string::npos)
        throw Obstacle(
            "'" + code + "' must have its value before the nest begins, but uses '" + changed->name + "'",
            {{&node, "'" + changed->name + "' is set here"}});
    }
}

std::vector<std::string> pragmaSplitPoints(const Program& program, const Node& loop) {
  std::vector<std::string> points;
  for (const std::string_view pragma : pragmasAbove(loop)) {
    if (!hasWord(pragma, "clava") || !hasWord(pragma, "intervals")) continue;
    for (std::size_t open = pragma.find("intervals");
         (open = pragma.find('{', open + 1)) != std::string_view::npos;) {
      const std::string_view interval = pragma.substr(open + 1, pragma.find('}', open) - open - 1);
      const std::string start = fieldOf(interval, "startValue"), end = fieldOf(interval, "endValue");
      if (start.empty() || end.empty())
        throw Error(Diagnostic{.message = "each interval needs a startValue and an endValue",
                               .notes = {{program.locationOf(loop), "the pragma stands above this loop"}}});
      // An end that is written as the next start, or as one less, is the same point.
      if (!points.empty() &&
          (squeezed(points.back()) == squeezed(start) || squeezed(points.back()) == squeezed(start) + "-1"))
        points.pop_back();
      points.push_back(start);
      points.push_back(end);
    }
  }
  if (points.empty())
    throw Error(Diagnostic{
        .message = "'split' needs the points at which to split",
        .notes = {{program.locationOf(loop), "no pragma above this loop gives them"}},
        .help =
            R"(pass them, or write #pragma clava data intervals: [{startValue: "0", endValue: "W"}, ...])"});
  return points;
}

}  // namespace weft
