#include "transform/java/Fitting.h"

#include <fmt/core.h>

#include <bit>
#include <map>
#include <span>

#include "transform/code/Evaluation.h"

namespace weft::java {
namespace {

/// The character that `text` starts with, and its length in bytes; 0 for ASCII and for what is no UTF-8.
std::pair<char32_t, std::size_t> wideCharacterAt(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text[0])));
  if (length < 2 || length > 4 || length > text.size()) return {};
  char32_t value = static_cast<unsigned char>(text[0]) & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    value = value << 6 | (byte & 0x3F);
  }
  return {value, length};
}

struct InsertedLocal {
  Handle anchor;
  Placing placing;
  /// The node at whose end it is gone.
  Handle scope;
  std::string name;
};

/// By their file and the name that the strategy gave them.
using InsertedLocals = std::map<std::pair<const SourceFile*, std::string>, std::vector<InsertedLocal>>;

InsertedLocals& insertedLocalsOf(Program& program) {
  static thread_local std::map<const Program*, std::weak_ptr<InsertedLocals>> known;
  if (const auto locals = known[&program].lock()) return *locals;
  const auto locals = std::make_shared<InsertedLocals>();
  known[&program] = locals;
  // So they live as long as the program's handles do.
  program.atFinish([locals] { locals->clear(); });
  return *locals;
}

/// Twice the offset, so that the code after one node comes before the code ahead of the next.
std::size_t positionOf(Range anchor, Placing placing) {
  return placing == Placing::Before    ? 2 * std::size_t{anchor.begin}
         : placing == Placing::AtStart ? 2 * std::size_t{anchor.begin} + 1
                                       : 2 * std::size_t{anchor.end} - (placing == Placing::After ? 1 : 2);
}

const Node* scopeOfCodeAt(const Node& node, Placing placing) {
  if (placing == Placing::AtStart || placing == Placing::AtEnd) return &node;
  const Node* statement = node.isExpression() ? statementMadeOf(node) : &node;
  if (!statement) return &node;
  while (statement->parent->kind == Kind::Label ||
         (statement->parent->kind == Kind::Case && !statement->parent->is(Flag::Arrow)))
    statement = statement->parent;
  return statement->parent->kind == Kind::Block ? statement->parent : statement;
}

/// From where to where it is in scope; empty if it is gone.
std::pair<std::size_t, std::size_t> reachOf(const InsertedLocal& local) {
  if (local.anchor.state().removedBy || local.scope.state().removedBy) return {};
  return {positionOf(local.anchor.state().range, local.placing),
          2 * std::size_t{local.scope.state().range.end}};
}

}  // namespace

Code inEncodingOf(const Program& program, const Tree& tree, const Code& code) {
  if (!isJava(tree)) return code;
  const std::vector<std::string>& flags = program.fileOf(tree).command().flags;
  const auto flag = std::ranges::find(flags, "-encoding");
  if (flag == flags.end() || flag[1].starts_with("UTF") || flag[1].starts_with("utf")) return code;
  std::string escaped;
  for (std::string_view rest = code.text(); !rest.empty();) {
    const auto [value, length] = wideCharacterAt(rest);
    const unsigned number = value;
    escaped += length == 0 ? std::string(1, rest[0])
               : number < 0x10000
                   ? fmt::format("\\u{:04x}", number)
                   : fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (number >> 10), 0xDC00 + (number & 0x3FF));
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

Code fittedAt(Program& program, const Node& given, Placing placing, const Code& code) {
  const Node& node = given.kind == Kind::Variable ? *given.parent : given;
  if (!isJava(node) || (!node.isStatement() && !node.isExpression()) || program.isTryingOut())
    return inEncodingOf(program, *node.tree, code);
  InsertedLocals& all = insertedLocalsOf(program);
  const SourceFile* file = &program.fileOf(node);
  const Node& scope = *scopeOfCodeAt(node, placing);
  const std::size_t position = positionOf(node.range, placing), end = 2 * std::size_t{scope.range.end};
  for (const std::string_view declared : code.declaredNames()) {
    std::vector<InsertedLocal>& others = all[{file, std::string(declared)}];
    const bool clashes = std::ranges::any_of(others, [&](const InsertedLocal& other) {
      return other.name == declared && reachOf(other).first < end && position < reachOf(other).second;
    });
    others.push_back({program.handleOf(node), placing, program.handleOf(scope),
                      clashes ? program.freshName(fmt::format("{}_{}", declared, others.size() + 1))
                              : std::string(declared)});
  }
  std::string text = code.text();
  const std::vector<CodeToken>& tokens = code.tokens();
  for (std::size_t at = tokens.size(); at-- > 0;) {
    const bool isMember =
        (at > 0 && tokens[at - 1].is({".", "::"})) || (at + 1 < tokens.size() && tokens[at + 1].text == "(");
    const auto named =
        tokens[at].isWord() && !isMember ? all.find({file, std::string(tokens[at].text)}) : all.end();
    const InsertedLocal* nearest = nullptr;
    for (const InsertedLocal& local : named == all.end() ? std::span<const InsertedLocal>()
                                                         : std::span<const InsertedLocal>(named->second))
      if (const auto [from, to] = reachOf(local);
          from <= position && position < to && (!nearest || from >= reachOf(*nearest).first))
        nearest = &local;
    if (nearest) text.replace(tokens[at].range.begin, tokens[at].range.size(), nearest->name);
  }
  return inEncodingOf(program, *node.tree, text == code.text() ? code : Code(text));
}

}  // namespace weft::java
