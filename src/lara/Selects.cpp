// A select fills a variable with tuples, and an apply is a loop over them. A condition becomes a function,
// which JavaScript hoists, so the loop above it can call it while its text stays on its own line.

#include <fmt/core.h>

#include <algorithm>

#include "base/Spelling.h"
#include "lara/Parser.h"

namespace weft::lara {
namespace {

bool isComparison(const Token& token) {
  for (const std::string_view spelling : {"==", "!=", "===", "!==", "<", "<=", ">", ">=", "~="})
    if (token.is(spelling)) return true;
  return false;
}

void addNew(Names& names, const Names& more) {
  for (const std::string& name : more)
    if (std::ranges::count(names, name) == 0) names.push_back(name);
}

/// The last of `items` with that label, or null.
template <typename Item>
Item* labelled(std::vector<Item>& items, std::string_view label) {
  const auto found =
      std::find_if(items.rbegin(), items.rend(), [&](const Item& item) { return item.label == label; });
  return found == items.rend() ? nullptr : &*found;
}

template <typename Item>
std::string nearLabel(const std::vector<Item>& items, std::string_view label) {
  Names labels;
  for (const Item& item : items)
    if (!item.label.empty()) labels.push_back(item.label);
  return didYouMean(label, labels);
}

}  // namespace

bool Parser::selectApplyOrCondition() {
  const size_t begin = token_.begin;
  std::string label;
  if (token_.isWord() && peek().is(":") && (after(peek()).is("select") || after(peek()).is("apply"))) {
    label = advance().text;
    advance();
  }
  if (atSection("select"))
    select(begin, label);
  else if (atSection("apply"))
    apply(begin, label);
  else if (!label.empty())
    failExpecting("a select or an apply");
  else if (atSection("condition"))
    condition();
  else
    return false;
  return true;
}

void Parser::select(size_t begin, const std::string& label) {
  const Token keyword = advance();
  const std::string variable = freshVariable("select");
  if (token_.isWord() && peek().is(":")) {
    Select sides = join();
    expectEnd(keyword);
    replaceFrom(begin, fmt::format("var {} = {};", variable, sides.variable));
    aspect_->selects.push_back({label, variable, std::move(sides.bindings)});
    return;
  }
  Chain chain;
  std::string from = "null";
  if (token_.isWord() && token_.text.starts_with('$') && !peek().is("=")) {
    const Token start = advance();
    from = fmt::format("{{name: {}, at: {}}}", stringLiteral(start.text), place(start));
    chain.expressions.emplace_back(start.begin, start.end());
    if (at("{")) fail(token_, "a variable takes no filter", "test it in a condition");
  } else {
    step(chain);
  }
  while (accept(".")) step(chain);
  expectEnd(keyword);

  const std::string plan = freshVariable("chain");
  aspect_->chains += fmt::format("const {} = __weft.chain({}, {}, [{}]); ", plan,
                                 stringLiteral(locationOf(keyword).file), from, joined(chain.steps));
  Names declared = chain.bindings;
  declared.push_back(variable);
  std::string gap = fmt::format("var {} = {}.select(", joined(declared), plan);
  for (const auto& [first, last] : chain.expressions) {
    rewriter_.replace(begin, first, gap);
    gap = ",";
    begin = last;
  }
  replaceFrom(begin, gap + ");");
  aspect_->selects.push_back({label, variable, std::move(chain.bindings)});
}

void Parser::step(Chain& chain) {
  const bool isParenthesized = accept("(");
  std::string variable;
  if (token_.isWord() && peek().is("=")) {
    variable = identifier("a variable").text;
    advance();
  }
  if (at("end")) failExpecting("a join point");
  const Token name = word("a join point");
  if (variable.empty()) variable = '$' + std::string(name.text);
  std::string tests = at("{") ? filter(chain) : "null";
  if (isParenthesized) {
    expect(")");
    if (at("{") && tests == "null") tests = filter(chain);
  }
  chain.steps.push_back(fmt::format("{{name: {}, variable: {}, at: {}, filter: {}}}",
                                    stringLiteral(name.text), stringLiteral(variable), place(name), tests));
  addNew(chain.bindings, {variable});
}

/// Gives a list of alternatives, each a list of tests that must all hold.
std::string Parser::filter(Chain& chain) {
  const Token opening = advance();
  Names alternatives;
  do {
    Names tests;
    do {
      const bool isGroup = at("(") && peek().isWord() && isComparison(after(peek()));
      if (isGroup) advance();
      do tests.push_back(filterTest(chain));
      while (isGroup && (accept(",") || accept("&&")));
      if (isGroup) expect(")");
    } while (accept("&&"));
    alternatives.push_back('[' + joined(tests) + ']');
  } while (accept(",") || accept("||"));
  expectClosing("}", opening);
  return '[' + joined(alternatives) + ']';
}

std::string Parser::filterTest(Chain& chain) {
  const Token first = token_;
  if (first.isWord() && peek().is("=")) fail(peek(), "a filter compares with '==', not '='");
  const bool namesAttribute = first.isWord() && isComparison(peek());
  std::string_view comparison = "==";
  if (namesAttribute) {
    advance();
    comparison = advance().text;
  }
  const size_t begin = token_.begin;
  if (namesAttribute) {
    comparand();
  } else {
    // Or `{type.code == "int"}` would compare a name with true or false.
    Token last = first;
    while (last.isWord() && after(last).is(".")) last = after(after(last));
    if (last.isWord() && isComparison(after(last)))
      fail(first, "the left side of a filter is one attribute", "test anything else in a condition");
    assignment();
  }
  chain.expressions.emplace_back(begin, previous_.end());
  return fmt::format("{{attribute: {}, comparison: {}, value: {}, at: {}}}",
                     namesAttribute ? stringLiteral(first.text) : "null", stringLiteral(comparison),
                     chain.expressions.size() - 1, place(first));
}

std::string Parser::place(const Token& token) const {
  const Location location = locationOf(token);
  return fmt::format("[{}, {}, {}]", location.line, location.column, location.length);
}

/// `a`, `a::b::c` or the same with parentheses. The result's `variable` is an expression.
Parser::Select Parser::join() {
  const Nested nested(*this);
  Select left;
  if (accept("(")) {
    left = join();
    expect(")");
  } else {
    const Token label = word("a select's label");
    const Select* found = labelled(aspect_->selects, label.text);
    if (!found)
      fail(label, fmt::format("no select above has the label '{}'", label.text),
           nearLabel(aspect_->selects, label.text));
    left = *found;
  }
  if (atAny({"+", "&"}) && !token_.startsLine)
    fail(token_, fmt::format("'{}' doesn't join selects", token_.text),
         "'a::b' pairs two selects, and 'apply to a, b' runs over each");
  if (!accept(":")) return left;
  expect(":");
  const Select right = join();
  left.variable = fmt::format("__weft.join({}, {})", left.variable, right.variable);
  addNew(left.bindings, right.bindings);
  return left;
}

void Parser::apply(size_t begin, const std::string& label) {
  const Token keyword = advance();
  // Otherwise it is a variable of that name.
  const bool isDynamic =
      at("dynamic") &&
      (peek().isWord() || peek().startsLine || peek().is("{") ||
       ((peek().is("++") || peek().is("--")) && after(peek()).isWord() && peek().begin > token_.end()));
  if (isDynamic || at("static")) advance();
  Select source;
  if (at("to") && (peek().isWord() || peek().is("("))) {
    advance();
    Names sources;
    do {
      const Select each = join();
      sources.push_back(each.variable);
      addNew(source.bindings, each.bindings);
    } while (accept(","));
    source.variable = joined(sources);
  } else if (const Select* latest = labelled(aspect_->selects, "")) {
    source = *latest;
  } else {
    fail(keyword,
         aspect_->selects.empty() ? "this apply has no select above it" : "every select above has a label",
         aspect_->selects.empty() ? "" : fmt::format("write 'apply to {}'", aspect_->selects.back().label));
  }
  aspect_->applies.push_back({label, begin, previous_.end(), std::move(source), {}});
  aspect_->cursor = fmt::format("__apply{}", aspect_->applies.size());
  const Token first = token_;
  const size_t bodyBegin = previous_.end(), changes = rewriter_.changeCount();
  sectionBody(keyword);
  if (isDynamic) {
    // The library translates the body from its text.
    rewriter_.undoFrom(changes);
    aspect_->applies.back().dynamicBody = quotedSource(first, previous_.begin);
    replaceFrom(bodyBegin, "}}");
  } else {
    replace(previous_, "}}");
  }
  aspect_->cursor.clear();
}

std::string Parser::quotedSource(const Token& first, size_t end) const {
  return fmt::format("{{text: {}, at: {}}}", stringLiteral(source_.substr(first.begin, end - first.begin)),
                     place(first));
}

void Parser::condition() {
  const Token keyword = advance();
  const std::string name = freshVariable("condition");
  std::vector<Apply*> targets;
  const auto attach = [&](const Token& where, std::string_view label) {
    Apply* target = labelled(aspect_->applies, label);
    if (!target && label.empty())
      fail(where, "this condition has no apply above it",
           "a condition follows its apply; for a labelled one, write 'condition for LABEL'");
    if (!target)
      fail(where, fmt::format("no apply above has the label '{}'", label),
           nearLabel(aspect_->applies, label));
    if (!target->condition.empty()) fail(where, "this apply already has a condition", "join the two with &&");
    target->condition = name;
    targets.push_back(target);
  };
  if (accept("for")) {
    do {
      const Token label = word("an apply's label");
      attach(label, label.text);
    } while (accept(","));
  } else {
    attach(keyword, "");
  }
  replaceFrom(keyword.begin, fmt::format("function {}() {{ return (", name));
  const Token first = token_;
  expression();
  for (Apply* target : targets) target->conditionSource = quotedSource(first, previous_.end());
  if (at(";")) replace(advance(), "");
  replace(expectEnd(keyword), "); }");
}

/// `break #function` and `continue #function` act on the iteration of that step.
void Parser::stepJump() {
  const Token keyword = advance();
  const Token name = advance();
  if (!aspect_ || aspect_->cursor.empty()) fail(name, "a step can only be named inside an apply");
  const std::string variable = (name.text[1] == '$' ? "" : "$") + std::string(name.text.substr(1));
  if (!atStatementEnd()) failExpecting("';'");
  accept(";");
  replaceFrom(keyword.begin, fmt::format("{{ {0}.leave({1}, {2}); break {0}; }}", aspect_->cursor,
                                         stringLiteral(variable), keyword.is("break")));
}

/// Two loops, because `break` leaves only the iteration of the chain's last step.
void Parser::writeApplyHeaders() {
  unsigned number = 0;
  Names bodies;
  for (const Apply& each : aspect_->applies)
    if (!each.dynamicBody.empty()) bodies.push_back(each.dynamicBody);
  for (const Apply& each : aspect_->applies) {
    const std::string cursor = fmt::format("__apply{}", ++number);
    std::string header =
        fmt::format("for (const {0} = __weft.apply({1}); {0}.nextGroup();) {0}: while ({0}.next()) {{",
                    cursor, each.source.variable);
    for (const std::string& name : each.source.bindings)
      header += fmt::format(" {0} = {1}.get({2}, {0});", name, cursor, stringLiteral(name));
    const std::string tested =
        each.dynamicBody.empty() ? "" : fmt::format("!{}_dynamic.condition && ", cursor);
    if (!each.condition.empty())
      header += fmt::format(" if ({}!{}.call(this)) continue;", tested, each.condition);
    if (!each.dynamicBody.empty()) {
      // `eval` lets the library reach the aspect's variables by their names.
      header = fmt::format(
          "var {0}_dynamic = __weft.dynamic({1}, {2}, {3}, [{4}], (__code, __value) => eval(__code)); {5} "
          "{0}_dynamic.weave({0}.target);",
          cursor, stringLiteral(locationOf(aspect_->keyword).file), each.dynamicBody,
          each.conditionSource.empty() ? "undefined" : each.conditionSource, joined(bodies), header);
    }
    rewriter_.replace(each.begin, each.end, header + " {");
  }
}

}  // namespace weft::lara
