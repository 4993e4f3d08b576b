#include "transform/code/Code.h"

#include <functional>

namespace weft {
namespace {

/// Gives `change` each line but the first, unless it continues a string or follows a backslash.
std::string mapLaterLines(std::string_view text, const std::function<std::string(std::string_view)>& change) {
  std::size_t end = text.find('\n');
  std::string result(text.substr(0, end));
  if (end == std::string_view::npos) return result;
  const std::vector<CodeToken> tokens = tokensOf(text);
  auto token = tokens.begin();
  while (end != std::string_view::npos) {
    while (token != tokens.end() && token->range.end <= end) ++token;
    const bool isKept = (token != tokens.end() && token->range.begin < end) || result.ends_with('\\');
    const std::size_t begin = end + 1;
    end = text.find('\n', begin);
    const std::string_view line = text.substr(begin, end - begin);
    result += '\n' + (isKept ? std::string(line) : isBlankText(line) ? "" : change(line));
  }
  return result;
}

std::string dedented(std::string_view given) {
  std::string text;
  for (std::size_t i = 0; i < given.size(); ++i)
    if (!given.substr(i).starts_with("\r\n")) text += given[i];
  const std::string_view core = withoutSpace(text);
  const std::string_view lead(text.data(), core.empty() ? 0 : core.data() - text.data());
  // A first line that follows the opening quote says nothing about the margin.
  std::size_t margin =
      lead.find('\n') == std::string_view::npos ? text.size() : lead.size() - lead.rfind('\n') - 1;
  mapLaterLines(core, [&](std::string_view line) {
    const std::size_t indentation = line.find_first_not_of(" \t");
    if (line[indentation] != '#') margin = std::min(margin, indentation);
    return std::string(line);
  });
  return mapLaterLines(core, [&](std::string_view line) {
    return std::string(line.substr(std::min(margin, line.find_first_not_of(" \t"))));
  });
}

bool startsOtherStatement(const CodeToken& token) {
  return token.is({"return", "goto",    "else",      "do",       "if",       "for",    "while",  "switch",
                   "case",   "default", "break",     "continue", "throw",    "delete", "new",    "sizeof",
                   "try",    "catch",   "co_return", "co_await", "co_yield", "asm",    "__asm__"});
}

/// Whether the brackets at `at` belong to a Java type, as in `int[][] rows`.
bool isArraySuffix(const std::vector<CodeToken>& tokens, std::size_t at) {
  const std::size_t first = at;
  while (at + 2 < tokens.size() && tokens[at].text == "[" && tokens[at + 1].text == "]") at += 2;
  return at > first && tokens[at].isWord() && !tokens[at].text.starts_with("__") && tokens[at].text != "asm";
}

/// Where the first declarator's name stands, if the statement at `at` reads as a type and then a name.
std::size_t firstDeclaredName(const std::vector<CodeToken>& tokens, std::size_t at) {
  const std::size_t none = tokens.size();
  std::size_t name = none;
  int words = 0;
  for (std::size_t i = at; i < none; ++i) {
    const CodeToken& token = tokens[i];
    const bool opens = i + 1 < none && tokens[i + 1].text == "(";
    if (startsOtherStatement(token) || (i == at && token.is({"yield", "assert", "import"}))) return none;
    if (opens && token.is({"__attribute__", "alignas", "_Alignas", "decltype", "typeof", "__typeof__"})) {
      words += token.is({"decltype", "typeof", "__typeof__"}) ? 1 : 0;
      i = closingBracket(tokens, i + 1);
    } else if (token.isWord()) {
      words += i > at && tokens[i - 1].is({"::", "."}) && words > 0 ? 0 : 1;
      name = i;
    } else if (token.text == "<" || (token.text == "[" && i + 1 < none && tokens[i + 1].text == "[") ||
               isArraySuffix(tokens, i)) {
      i = closingBracket(tokens, i);
    } else if (name != none && token.is({"(", "["}) && isKeyword(tokens[name].text)) {
      // A pointer to a function, or a structured binding.
      while (i < none && !tokens[i].isWord()) ++i;
      return i;
    } else if (!token.is({"::", ".", "*", "&", "&&"}) || (words == 0 && token.text != "::")) {
      return words > 1 && token.is({"=", ";", ",", "(", "[", "{", ":"}) ? name : none;
    }
  }
  return none;
}

bool beginsStatement(const std::vector<CodeToken>& tokens, std::size_t i) {
  return i == 0 || tokens[i - 1].is({";", "{", "}", ":"});
}

}  // namespace

Code::Code(std::string_view text) : text_(std::make_shared<std::string>(dedented(text))) {
  for (const CodeToken& token : allTokensOf(*text_)) {
    const bool isDirective = token.kind == CodeToken::Kind::Directive;
    endsOpen_ = isDirective || token.text.starts_with("//");
    if (token.kind < CodeToken::Kind::Comment) tokens_.push_back(token), endsInPragma_ = false;
    if (isDirective && withoutSpace(token.text.substr(1)).starts_with("pragma")) endsInPragma_ = true;
  }
}

std::string Code::indented(std::string_view indentation) const {
  return mapLaterLines(*text_, [&](std::string_view line) { return std::string(indentation).append(line); });
}

bool Code::mentions(std::initializer_list<std::string_view> words) const {
  return std::ranges::any_of(tokens_, [&](const CodeToken& token) { return token.is(words); });
}

bool Code::jumps() const {
  return mentions({"return", "goto", "co_return"}) ||
         (mentions({"break", "continue"}) && !mentions({"for", "while", "switch"}));
}

std::vector<std::string_view> Code::declaredNames() const {
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    if (tokens_[i].depth != 0 || !beginsStatement(tokens_, i)) continue;
    const std::size_t name = firstDeclaredName(tokens_, i);
    if (name >= tokens_.size()) continue;
    names.push_back(tokens_[name].text);
    for (i = name; i + 2 < tokens_.size() && (tokens_[i].depth > 0 || !tokens_[i].is({";", "}"})); ++i) {
      const CodeToken& next = tokens_[tokens_[i + 1].isWord() ? i + 1 : i + 2];
      if (tokens_[i].depth == 0 && tokens_[i].text == "," && next.isWord()) names.push_back(next.text);
    }
  }
  return names;
}

bool Code::mayDeclareFunction() const {
  if (mentions({"struct", "class", "operator", "~"}) && mentions({"("})) return true;
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    if (!beginsStatement(tokens_, i)) continue;
    const std::size_t name = firstDeclaredName(tokens_, i);
    if (name + 1 < tokens_.size() && tokens_[name + 1].text == "(") return true;
    // A constructor.
    if (!tokens_[i].isWord() || startsOtherStatement(tokens_[i])) continue;
    std::size_t open = i + 1;
    while (open + 2 < tokens_.size() && tokens_[open].text == "::") open += 2;
    if (open >= tokens_.size() || tokens_[open].text != "(") continue;
    const std::size_t next = closingBracket(tokens_, open) + 1;
    if (next < tokens_.size() && tokens_[next].is({"{", ":", "="})) return true;
  }
  return false;
}

bool Code::isSimpleStatement() const {
  if (tokens_.empty() || declares() || mentions({"if"})) return false;
  const auto ends = [](const CodeToken& token) { return token.depth == 0 && token.is({";", "}"}); };
  return std::ranges::count_if(tokens_, ends) == 1 && ends(tokens_.back());
}

bool Code::isPrimaryExpression() const {
  if (!tokens_.empty() && tokens_[0].text == "(") return closingBracket(tokens_, 0) + 1 == tokens_.size();
  return std::ranges::all_of(tokens_, [](const CodeToken& token) {
    if (token.depth > 0) return true;
    if (token.kind != CodeToken::Kind::Punctuation) return !startsOtherStatement(token);
    return token.is({"(", ")", "[", "]", "{", "}", ".", "->", "::"});
  });
}

}  // namespace weft
